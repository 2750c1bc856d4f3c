#include "distribute/ps/patience.h"

#include "base/messages.h"

namespace reckon::distribute {

void Patience::wait_for(const Setback& setback, std::string_view cause) {
  constexpr double kSecondsBeforeNotice = 1.5;
  constexpr double kSecondsBetweenNotices = 30;
  const auto now = std::chrono::steady_clock::now();
  const std::string& whom = setback.text;
  const std::string why = cause.empty() ? "" : fmt::format(" {}.", cause);
  if (!wait_ || wait_->whom != whom) wait_ = {whom, now, std::nullopt};
  const double silence = setback.seconds == Setback::kUntimed ? Seconds(now - wait_->since).count() : setback.seconds;
  if (silence > timeout_.count()) {
    forget();
    fail<PeerLost>(
        "Gave up waiting for {} after {:g} s.{} Check that it is running and can be reached, and start this task "
        "again. "
        "To wait longer, raise timeout_secs.",
        whom, timeout_.count(), why);
  }
  const double pause = wait_->told_at || setback.is_busy ? kSecondsBetweenNotices : kSecondsBeforeNotice;
  if (silence < wait_->told_at.value_or(0) + pause) return;
  notice("Waiting for {}, for up to {:.0f} s more.{}", whom, timeout_.count() - silence, why);
  wait_->told_at = silence;
}

void Patience::stop_waiting() {
  if (wait_ && wait_->told_at) notice("Done waiting for {}.", wait_->whom);
  forget();
}

}  // namespace reckon::distribute
