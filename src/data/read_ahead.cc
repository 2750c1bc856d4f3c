#include "data/read_ahead.h"

#include <algorithm>

#include "base/fingerprint.h"
#include "data/late.h"
#include "tensor/finite.h"

namespace reckon {
namespace {

// With small batches the queue must be long to cover the pause in which a shuffle buffer fills for the next epoch.
constexpr size_t kMostQueued = 512;
constexpr size_t kQueuedBytes = size_t{12} << 20;

}  // namespace

std::unique_ptr<ResourceState> DatasetResource::make_state(uint64_t session_seed) const {
  const uint64_t seed = RandomStream(seed_.value_or(session_seed)).bits(fingerprint64(name()));
  return std::make_unique<ReadAhead>(stage_, seed, session_seed, seed_);
}

ReadAhead::ReadAhead(StagePtr stage, uint64_t seed, uint64_t session_seed, std::optional<uint64_t> graph_seed)
    : stage_(std::move(stage)),
      cursor_(stage_->open()),
      graph_seed_(graph_seed),
      session_seed_(session_seed),
      ring_(kMostQueued) {
  reseed(seed);
}

void ReadAhead::stop_worker() {
  cancellation_.is_set = true;
  withdraw();
}

// Only `next` calls a worker, so once that has stopped nobody else is here.
void ReadAhead::reseed(uint64_t seed) {
  stop_worker();
  cancellation_.is_set = false;
  for (; queued_ > 0; --queued_) ring_[(front_ + queued_ - 1) % kMostQueued].reset();
  is_scheduled_ = has_ended_ = has_failed_ = false;
  seed_ = seed;
  cursor_->rewind({.seed = seed_,
                   .run_seed = graph_seed_.value_or(session_seed_),
                   .cancellation = &cancellation_,
                   .share = share_});
  save_position(delivered_);
}

void ReadAhead::take_share(const InputShare& share, int64_t epoch) {
  share_ = share;
  reseed(seed_);
  if (epoch == 0) return;
  epochs_->skip_to(epoch);
  save_position(delivered_);
}

std::optional<OpenEpoch> ReadAhead::find_open_epoch(const Position& position, Resume how) {
  const std::optional<OpenEpoch> open = resume(position, how) ? epochs_->find_open_epoch() : std::nullopt;
  reseed(seed_);
  return open;
}

void ReadAhead::shuffle_as_in(uint64_t session_seed) {
  session_seed_ = session_seed;
  reseed(seed_);
}

bool ReadAhead::resume(const Position& position, Resume how) {
  const uint64_t own_seed = seed_;
  try {
    PositionReader reader(position, how);
    reseed(reader.next());
    cursor_->restore(reader);
    save_position(delivered_);
    return true;
  } catch (const InputChanged&) {
    reseed(own_seed);
    return false;
  }
}

void ReadAhead::save_position(Position& out) const {
  out.assign(1, static_cast<int64_t>(seed_));
  cursor_->save(out);
}

void ReadAhead::fill(Entry& entry, const std::shared_ptr<const Preparation>& preparation) noexcept {
  entry.prepared_by = nullptr;
  try {
    entry.is_end = !cursor_->next(entry.record);
    save_position(entry.position);
    if (entry.is_end) return;
    const Values& element = entry.record.values(stage_->types());
    entry.non_finite.clear();
    for (size_t i = 0; i < element.size(); ++i) {
      if (!is_finite(element[i])) entry.non_finite.push_back(i);
    }
  } catch (...) {
    entry.error = current_cursor_error();
    return;
  }
  try {
    if (preparation) preparation->run(entry.record.fill_values(), entry.prepared);
    entry.prepared_by = preparation;
  } catch (...) {
    entry.prepared_by = nullptr;  // If a run really needs this preparation, it will meet the error itself.
  }
}

void ReadAhead::produce(std::unique_lock<std::mutex>& lock, const std::shared_ptr<const Preparation>& preparation) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Entry>());
  std::unique_ptr<Entry> entry = std::move(spare_.back());
  spare_.pop_back();
  is_producing_ = true;
  lock.unlock();
  fill(*entry, preparation);
  const size_t element_bytes = rough_bytes(entry->record.fill_values());
  lock.lock();
  is_producing_ = false;
  has_ended_ = entry->is_end || entry->error;
  depth_ = std::clamp<size_t>(kQueuedBytes / (element_bytes + prepared_bytes_ + 1), 2, kMostQueued);
  ring_[(front_ + queued_++) % kMostQueued] = std::move(entry);
  produced_.notify();
}

bool ReadAhead::work() noexcept {
  std::unique_lock lock(mutex_);
  const timing::Scope recording(recorder_.lock(), timing::Scope::kHelps);
  is_scheduled_ = !is_producing_ && !has_ended_ && queued_ < depth_;
  if (is_scheduled_) produce(lock, std::shared_ptr(queued_ > depth_ / 4 ? usual_preparation_ : nullptr));
  return is_scheduled_;
}

// The last entry, an end or an error, stays at the front for good.
ReadAhead::Entry& ReadAhead::await_front(std::unique_lock<std::mutex>& lock) {
  if (queued_ == 0 && is_producing_) {
    const timing::Span span(timing::kWaitingForInput);
    produced_.wait(lock, [&] { return queued_ > 0 || !is_producing_; });
  }
  if (queued_ == 0) produce(lock, nullptr);
  Entry& entry = *ring_[front_];
  if (entry.error) std::rethrow_exception(entry.error);
  return entry;
}

std::map<size_t, int64_t> ReadAhead::non_finite_tensors() const {
  std::map<size_t, int64_t> ago;
  for (const auto& [tensor, delivery] : last_non_finite_) ago[tensor] = deliveries_ - delivery;
  return ago;
}

bool ReadAhead::has_next() {
  std::unique_lock lock(mutex_);
  return !await_front(lock).is_end;
}

void ReadAhead::next(const std::shared_ptr<const Preparation>& preparation, Values& out) {
  has_failed_ = true;
  std::unique_lock lock(mutex_);
  recorder_ = timing::Scope::recorder_for_helpers();
  if (const Entry& front = await_front(lock); front.is_end) {
    has_failed_ = false;
    delivered_ = front.position;
    throw EndOfInput();
  }
  std::unique_ptr<Entry> entry = std::move(ring_[front_]);
  front_ = (front_ + 1) % kMostQueued;
  --queued_;
  // Plans that run now and then, such as the one that also writes summaries, prepare their elements themselves.
  if (std::exchange(last_asked_, preparation.get()) == preparation.get()) usual_preparation_ = preparation;
  const bool needs_worker = !is_scheduled_ && !has_ended_ && 4 * queued_ <= 3 * depth_ && !is_on_demand(*stage_);
  is_scheduled_ = is_scheduled_ || needs_worker;
  lock.unlock();
  if (needs_worker) schedule();

  Values& element = entry->record.fill_values();
  if (entry->prepared_by == preparation || !preparation) {
    out.swap(preparation ? entry->prepared : element);
  } else {
    preparation->run(element, out);
  }
  delivered_.swap(entry->position);
  ++deliveries_;
  for (const size_t tensor : entry->non_finite) last_non_finite_[tensor] = deliveries_;
  has_failed_ = false;
  const size_t prepared_bytes = preparation ? rough_bytes(out) : 0;
  lock.lock();
  prepared_bytes_ = prepared_bytes;
  // The queue may have grown long before it was known how large a prepared element is.
  if (queued_ + spare_.size() <= depth_) spare_.push_back(std::move(entry));
}

}  // namespace reckon
