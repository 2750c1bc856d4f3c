// What a Dataset is made of. A Stage describes one step of the pipeline and never changes; a Cursor walks through it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/random.h"
#include "data/record.h"
#include "reckon/data/dataset.h"

namespace reckon {

/// Where a cursor is: a few numbers of its own, and then the position of the cursor that it reads from.
/// Positions are stored beside checkpoints, so their layouts and tags are part of that format.
using Position = std::vector<int64_t>;

enum PositionTag : int64_t { kSlicesTag = 1, kCsvTag, kShuffleTag, kRepeatTag, kRangeTag, kMapTag };

/// A position is of another pipeline, or of files that have changed since.
struct InputChanged : std::exception {};

enum class Resume {
  kIfSame,         ///< Only in the very pipeline that saved the position.
  kKeepingEpochs,  ///< Also with another number of epochs. If more has changed, the current epoch starts again.
};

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

 private:
  std::span<const int64_t> rest_;
  Resume how_;
};

/// Selects the random numbers of one pass over a dataset.
struct Pass {
  uint64_t seed = 0;
  uint64_t epoch = 0;

  /// What a stage that draws numbers passes on, so that the stages before it draw others.
  [[nodiscard]] Pass for_input() const { return {RandomStream(seed).bits(0), epoch}; }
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
};

class Stage {
 public:
  /// `structure` holds stand-ins, which give each tensor's dtype and static shape.
  explicit Stage(Nest structure);
  virtual ~Stage() = default;

  [[nodiscard]] const Nest& structure() const { return structure_; }
  /// Of the flattened structure.
  [[nodiscard]] const Types& types() const { return types_; }

  /// The cursor must not outlive the stage.
  [[nodiscard]] virtual std::unique_ptr<Cursor> open() const = 0;

 private:
  Nest structure_;
  Types types_;
};

using StagePtr = std::shared_ptr<const Stage>;

/// A tensor that has only a type.
Tensor stand_in(const TensorType& type);

enum class Part { kDense, kRaggedValues, kRowSplits };
/// What each tensor of the flattened nest is.
std::vector<Part> parts_of(const Nest& nest);

/// A dataset whose cursors are C(*input, settings).
template <class C, class Settings>
Dataset derive(const StagePtr& input, Nest structure, Settings settings) {
  struct Derived : Stage {
    Derived(Nest nest, StagePtr from, Settings how)
        : Stage(std::move(nest)), input(std::move(from)), settings(std::move(how)) {}
    [[nodiscard]] std::unique_ptr<Cursor> open() const override { return std::make_unique<C>(*input, settings); }
    StagePtr input;
    Settings settings;
  };
  return Dataset(std::make_shared<Derived>(std::move(structure), input, std::move(settings)));
}

}  // namespace reckon
