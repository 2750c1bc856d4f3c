#pragma once

#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/thread_pool.h"
#include "data/shares.h"
#include "data/stage.h"
#include "ops/input.h"

namespace reckon {

/// The resource behind Dataset::get_next. Its state is a ReadAhead.
class DatasetResource : public Resource {
 public:
  /// `seed` takes the place of the session's.
  DatasetResource(std::string name, StagePtr stage, std::optional<uint64_t> seed)
      : Resource(std::move(name)), stage_(std::move(stage)), seed_(seed) {}
  [[nodiscard]] std::unique_ptr<ResourceState> make_state(uint64_t session_seed) const override;
  [[nodiscard]] int64_t batch_size() const { return stage_->batch_size(); }

 private:
  StagePtr stage_;
  std::optional<uint64_t> seed_;
};

/// A dataset as a session reads it. An idle worker fills a queue with elements, and prepares them unless the queue is
/// running low, in which case the step's thread has time for that. With no worker free, the step's thread does it all.
/// Either way the elements, and any error among them, arrive in the same order.
///
/// One thread at a time may call the public methods.
class ReadAhead final : public InputStream, private Chore {
 public:
  /// `graph_seed`, if set, is the run's seed whatever the session's is.
  ReadAhead(StagePtr stage, uint64_t seed, uint64_t session_seed, std::optional<uint64_t> graph_seed);
  ~ReadAhead() override { stop_worker(); }

  /// Starts over with other random numbers. Like the next four, it drops whatever has been read ahead.
  void reseed(uint64_t seed);
  /// Gives the fixed shuffles the order that they have in a session with that seed.
  void shuffle_as_in(uint64_t session_seed);
  /// Goes on from `position`. Returns false, and stays at the start, if that does not fit.
  bool resume(const Position& position, Resume how);
  /// Starts over, as another share. An `epoch` is only for an input that is split.
  void take_share(const InputShare& share, int64_t epoch = 0);
  /// For an input that is split: how far its share had got at `position`, unless that does not fit or the share has no
  /// rows. Then it starts over.
  std::optional<OpenEpoch> find_open_epoch(const Position& position, Resume how);

  /// Whether each share has other rows.
  [[nodiscard]] bool is_split() const { return epochs_ != nullptr; }
  [[nodiscard]] const InputShare& share() const { return share_; }

  /// Whether there is a next element. Throws if reading it fails.
  bool has_next();
  void next(const std::shared_ptr<const Preparation>& preparation, Values& out) override;

  /// Just after the last element that `next` delivered, however far reading has got.
  [[nodiscard]] const Position& position() const { return delivered_; }
  /// Whether `next` has thrown because an element could not be read or prepared.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  [[nodiscard]] const Nest& structure() const { return stage_->structure(); }
  /// Those of the flattened structure in which `next` has delivered NaN or infinity, and how many elements ago it last
  /// did so.
  [[nodiscard]] std::map<size_t, int64_t> non_finite_tensors() const;

 private:
  struct Entry {
    Record record;
    Values prepared;
    std::shared_ptr<const Preparation> prepared_by;
    Position position;
    std::vector<size_t> non_finite;
    std::exception_ptr error;
    bool is_end = false;
  };

  bool work() noexcept override;
  void stop_worker();
  void produce(std::unique_lock<std::mutex>& lock, const std::shared_ptr<const Preparation>& preparation);
  void fill(Entry& entry, const std::shared_ptr<const Preparation>& preparation) noexcept;
  Entry& await_front(std::unique_lock<std::mutex>& lock);
  void save_position(Position& out) const;

  const StagePtr stage_;
  Cancellation cancellation_;
  const std::unique_ptr<Cursor> cursor_;  // Belongs to whoever set is_producing_.
  SharedEpochs* const epochs_ = cursor_->shared_epochs();
  const std::optional<uint64_t> graph_seed_;
  uint64_t session_seed_;
  uint64_t seed_ = 0;
  InputShare share_;
  Position delivered_;
  bool has_failed_ = false;
  int64_t deliveries_ = 0;
  std::map<size_t, int64_t> last_non_finite_;
  const Preparation* last_asked_ = nullptr;

  std::mutex mutex_;  // Guards everything below.
  Signal produced_;
  std::vector<std::unique_ptr<Entry>> ring_;
  size_t front_ = 0;
  size_t queued_ = 0;
  size_t depth_ = 2;
  size_t prepared_bytes_ = 0;
  std::vector<std::unique_ptr<Entry>> spare_;
  std::shared_ptr<const Preparation> usual_preparation_;
  std::weak_ptr<timing::Recorder> recorder_;  // The reader's.
  bool is_producing_ = false;
  bool is_scheduled_ = false;
  bool has_ended_ = false;
};

}  // namespace reckon
