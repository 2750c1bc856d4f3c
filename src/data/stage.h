// What a Dataset is made of. A Stage describes one step of the pipeline and never changes; a Cursor walks through it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/spans.h"
#include "data/pass.h"
#include "data/record.h"
#include "data/structure.h"
#include "reckon/data/dataset.h"

namespace reckon {

/// Where a cursor is: a few numbers of its own, and then the position of the cursor that it reads from.
/// Positions are stored beside checkpoints, so their layouts and tags are part of that format.
using Position = std::vector<int64_t>;

enum PositionTag : int64_t {
  kSlicesTag = 1,
  kCsvTag,
  kShuffleTag,
  kRepeatTag,
  kRangeTag,  // Only read. It is kSelectionTag without the signature.
  kMapTag,
  kFilesTag,
  kCountingTag,
  kGeneratorTag,
  kUnbatchTag,
  kZipTag,
  kConcatenateTag,
  kInterleaveTag,
  kCacheTag,
  kSelectionTag,
  kShareTag,
};

/// A position is of another pipeline, or of files that have changed since.
struct InputChanged : std::exception {};

enum class Resume {
  kIfSame,           ///< Only in the very pipeline that saved the position.
  kIfSameButEpochs,  ///< Also with another number of epochs.
  kKeepingEpochs,    ///< And if more has changed, the current epoch starts again.
};

class Cursor;
class SharedEpochs;

class PositionReader {
 public:
  PositionReader(std::span<const int64_t> position, Resume how) : rest_(position), how_(how) {}

  [[nodiscard]] Resume how() const { return how_; }

  int64_t next() {
    if (rest_.empty()) throw InputChanged();
    return std::exchange(rest_, rest_.subspan(1)).front();
  }
  void expect(int64_t value) {
    if (next() != value) throw InputChanged();
  }
  /// Goes past the next number if it is `tag`.
  bool skip(PositionTag tag) { return !rest_.empty() && rest_.front() == tag && next() == tag; }
  int64_t next_below(int64_t limit) {
    const int64_t value = next();
    if (value < 0 || value >= limit) throw InputChanged();
    return value;
  }
  /// The inverse of `save_nested`.
  void restore_nested(Cursor& cursor);

 private:
  std::span<const int64_t> rest_;
  Resume how_;
};

class Cursor {
 public:
  virtual ~Cursor() = default;

  /// Starts a pass. It comes before anything else, and is cheap.
  virtual void rewind(const Pass& pass) = 0;
  /// False at the end, and from then on.
  virtual bool next(Record& out) = 0;
  /// Appends the position, which is small whatever the cursor holds.
  virtual void save(Position& out) const = 0;
  /// Right after `rewind`: goes to a position saved in the same pass. Throws InputChanged.
  virtual void restore(PositionReader& position) = 0;
  /// The cursor of `repeat_in_shares`, if this is one, or batches or maps the rows of one.
  virtual SharedEpochs* shared_epochs() { return nullptr; }
};

/// Appends a position that others will follow. It is led by its length, since a cursor that finds its input changed
/// may leave a part of it unread.
void save_nested(const Cursor& cursor, Position& out);

class Stage {
 public:
  /// `structure` holds stand-ins, which give each tensor's dtype and static shape.
  explicit Stage(Nest structure, Tensors deferred = {});
  virtual ~Stage() = default;

  [[nodiscard]] const Nest& structure() const { return structure_; }
  /// Of the flattened structure.
  [[nodiscard]] const Types& types() const { return types_; }
  /// The deferred arguments of this stage and of those before it, for which each pass must bring values.
  [[nodiscard]] const Tensors& deferred() const { return deferred_; }
  [[nodiscard]] uint64_t next_eager_epoch() const { return eager_epochs_++; }
  /// The rows of a whole batch, if the elements are batches of a size that was asked for.
  [[nodiscard]] virtual int64_t batch_size() const { return Shape::kUnknown; }
  /// In the pipeline, from 1 at the source.
  [[nodiscard]] virtual int place() const { return 1; }

  /// The cursor must not outlive the stage.
  [[nodiscard]] virtual std::unique_ptr<Cursor> open() const = 0;

 private:
  Nest structure_;
  Types types_;
  Tensors deferred_;
  mutable std::atomic<uint64_t> eager_epochs_ = 0;
};

using StagePtr = std::shared_ptr<const Stage>;

/// What the profiler knows a stage by.
timing::Activity stage_activity(std::string_view name, int place = 1);

/// A C that tells the profiler of each element.
template <class C>
class Timed final : public Cursor {
 public:
  template <class... Args>
  explicit Timed(const timing::Activity& activity, Args&&... args)
      : activity_(activity), cursor_(std::forward<Args>(args)...) {}

  void rewind(const Pass& pass) override { cursor_.rewind(pass); }
  bool next(Record& out) override {
    timing::Span span(activity_, /*count=*/0);
    if (!cursor_.next(out)) return false;
    span.set_count(1);
    return true;
  }
  void save(Position& out) const override { cursor_.save(out); }
  void restore(PositionReader& position) override { cursor_.restore(position); }
  SharedEpochs* shared_epochs() override { return cursor_.shared_epochs(); }

 private:
  timing::Activity activity_;
  C cursor_;
};

/// A dataset whose cursors are C(*input, settings). Without an input, they get their own stage in its place.
template <class C, class Settings>
Dataset derive(std::string_view name, const StagePtr& input, Nest structure, Settings settings, Tensors deferred = {}) {
  struct Derived : Stage {
    Derived(std::string_view title, Nest nest, Tensors arguments, StagePtr from, Settings how)
        : Stage(std::move(nest), std::move(arguments)),
          input(std::move(from)),
          settings(std::move(how)),
          activity(stage_activity(title, place_before() + 1)) {}
    [[nodiscard]] std::unique_ptr<Cursor> open() const override {
      return std::make_unique<Timed<C>>(activity, input ? *input : static_cast<const Stage&>(*this), settings);
    }
    [[nodiscard]] int place() const override { return activity.label().place; }
    [[nodiscard]] int place_before() const {
      if constexpr (requires { C::place_before(settings); }) return C::place_before(settings);
      return input ? input->place() : 0;
    }
    [[nodiscard]] int64_t batch_size() const override {
      if constexpr (requires { C::batch_size(settings); }) return C::batch_size(settings);
      return input ? input->batch_size() : Shape::kUnknown;
    }
    StagePtr input;
    Settings settings;
    timing::Activity activity;
  };
  if (input) deferred.insert(deferred.end(), input->deferred().begin(), input->deferred().end());
  return Dataset(
      std::make_shared<Derived>(name, std::move(structure), std::move(deferred), input, std::move(settings)));
}

template <class C, class Settings>
Dataset make_dataset(std::string_view name, Nest structure, Settings settings, Tensors deferred = {}) {
  return derive<C>(name, nullptr, std::move(structure), std::move(settings), std::move(deferred));
}

/// What to keep for the reader of a cursor that has just thrown. If a user's function has read another stream past its
/// end, that is an error, and not the end of this one.
std::exception_ptr current_cursor_error();

void expect_count_or_autotune(std::string_view option, int64_t count);

}  // namespace reckon
