#include "distribute/ps/patience.h"

#include "base/messages.h"

namespace reckon::distribute {

void Patience::wait_for(const std::string& whom, double silence, bool is_busy) {
  constexpr double kSecondsBeforeNotice = 1.5;
  constexpr double kSecondsBetweenNotices = 30;
  const auto now = std::chrono::steady_clock::now();
  if (!wait_ || wait_->whom != whom) wait_ = {whom, now, std::nullopt};
  if (silence < 0) silence = Seconds(now - wait_->since).count();
  if (silence > timeout_.count()) {
    forget();
    fail<PeerLost>(
        "Gave up waiting for {} after {:g} s. Check that it is running and can be reached, and start this task again. "
        "To wait longer, raise timeout_secs.",
        whom, timeout_.count());
  }
  const double pause = wait_->told_at || is_busy ? kSecondsBetweenNotices : kSecondsBeforeNotice;
  if (silence < wait_->told_at.value_or(0) + pause) return;
  notice("Waiting for {}, for up to {:.0f} s more.", whom, timeout_.count() - silence);
  wait_->told_at = silence;
}

void Patience::stop_waiting() {
  if (wait_ && wait_->told_at) notice("Done waiting for {}.", wait_->whom);
  forget();
}

}  // namespace reckon::distribute
