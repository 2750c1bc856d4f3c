#include <algorithm>
#include <mutex>

#include "base/thread_pool.h"
#include "data/stage.h"

namespace reckon {
namespace {

constexpr int64_t kMostPrefetched = 4096;
constexpr size_t kMostAutotuned = 256;
constexpr size_t kAutotunedBytes = size_t{16} << 20;

// An idle worker fills a queue. With none free, the reader makes each element itself, so it never waits for one.
class PrefetchCursor final : public Cursor, private Chore {
 public:
  PrefetchCursor(const Stage& input, int64_t size)
      : is_autotuned_(size == kAutotune),
        input_(input.open()),
        ring_(is_autotuned_ ? kMostAutotuned : std::min(size, kMostPrefetched)) {}
  ~PrefetchCursor() override { stop(); }

  void rewind(const Pass& pass) override {
    stop();
    cancellation_.is_set = false;
    cancellation_.outer = pass.cancellation;
    front_ = queued_ = 0;
    is_scheduled_ = has_ended_ = false;
    Pass own = pass;
    own.cancellation = &cancellation_;
    input_->rewind(own);
    note_start();
  }

  bool next(Record& out) override {
    std::unique_lock lock(mutex_);
    recorder_ = timing::Scope::recorder_for_helpers();
    if (queued_ == 0 && is_producing_) {
      const timing::Span span(timing::kWaitingForInput);
      produced_.wait(lock, [&] { return queued_ > 0 || !is_producing_; });
    }
    if (queued_ == 0) produce(lock);
    Entry& entry = ring_[front_];
    if (entry.is_end) return false;
    const std::exception_ptr error = entry.error;
    if (error) has_ended_ = false;
    std::swap(out, entry.record);
    delivered_.swap(entry.position);
    front_ = (front_ + 1) % depth_;
    --queued_;
    if (error) std::rethrow_exception(error);
    const bool needs_worker = !is_scheduled_ && !has_ended_ && 4 * queued_ <= 3 * depth_;
    is_scheduled_ = is_scheduled_ || needs_worker;
    lock.unlock();
    if (needs_worker) schedule();
    return true;
  }

  void save(Position& out) const override { out.insert(out.end(), delivered_.begin(), delivered_.end()); }

  void restore(PositionReader& position) override {
    input_->restore(position);
    note_start();
  }

 private:
  struct Entry {
    Record record;
    Position position;
    std::exception_ptr error;
    bool is_end = false;
  };

  void stop() {
    cancellation_.is_set = true;
    withdraw();
  }

  void note_start() {
    delivered_.clear();
    input_->save(delivered_);
  }

  bool work() noexcept override {
    std::unique_lock lock(mutex_);
    const timing::Scope recording(recorder_.lock(), timing::Scope::kHelps);
    is_scheduled_ = !is_producing_ && !has_ended_ && queued_ < depth_;
    if (is_scheduled_) produce(lock);
    return is_scheduled_;
  }

  // An end stays in the queue until the next pass. After an error, reading goes on only if the reader asks again.
  void produce(std::unique_lock<std::mutex>& lock) noexcept {
    Entry& entry = ring_[depth_ == 0 ? 0 : (front_ + queued_) % depth_];
    is_producing_ = true;
    lock.unlock();
    entry.error = nullptr;
    entry.is_end = false;
    try {
      entry.is_end = !input_->next(entry.record);
    } catch (...) {
      entry.error = std::current_exception();
    }
    entry.position.clear();
    input_->save(entry.position);
    lock.lock();
    is_producing_ = false;
    has_ended_ = entry.is_end || entry.error;
    if (depth_ == 0) depth_ = is_autotuned_ ? depth_for(entry.record) : ring_.size();
    ++queued_;
    produced_.notify();
  }

  [[nodiscard]] static size_t depth_for(const Record& first) {
    return std::clamp<size_t>(kAutotunedBytes / (first.rough_bytes() + 1), 2, kMostAutotuned);
  }

  const bool is_autotuned_;
  Cancellation cancellation_;
  const std::unique_ptr<Cursor> input_;  // Belongs to whoever set is_producing_.
  Position delivered_;

  std::mutex mutex_;  // Guards everything below.
  Signal produced_;
  std::vector<Entry> ring_;
  size_t depth_ = 0;  // How much of the ring is used. The first element settles it.
  size_t front_ = 0;
  size_t queued_ = 0;
  std::weak_ptr<timing::Recorder> recorder_;  // The reader's.
  bool is_producing_ = false;
  bool is_scheduled_ = false;
  bool has_ended_ = false;
};

}  // namespace

Dataset Dataset::prefetch(int64_t buffer_size) const {
  if (buffer_size == 0) return *this;
  expect_count_or_autotune("prefetch: buffer_size", buffer_size);
  return derive<PrefetchCursor>("prefetch", stage_, stage_->structure(), buffer_size);
}

}  // namespace reckon
