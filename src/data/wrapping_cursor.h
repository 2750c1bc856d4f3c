// Bases for cursors that read one other.
#pragma once

#include "data/stage.h"

namespace reckon {

/// One that holds nothing between elements, so that its position is its input's.
class ForwardingCursor : public Cursor {
 public:
  explicit ForwardingCursor(const Stage& input) : types_(input.types()), input_(input.open()) {}

  void rewind(const Pass& pass) override { input_->rewind(pass_ = pass); }
  bool next(Record& out) override { return input_->next(out); }
  void save(Position& out) const override { input_->save(out); }
  void restore(PositionReader& position) override { input_->restore(position); }

 protected:
  const Types& types_;
  std::unique_ptr<Cursor> input_;
  Pass pass_;
};

/// One whose state follows from all that it has read. Like a generator's, its position is a count of elements, which
/// are made again.
class ReplayingCursor : public Cursor {
 public:
  explicit ReplayingCursor(const Stage& input) : types_(input.types()), input_(input.open()) {}

  void rewind(const Pass& pass) final {
    pass_ = pass;
    given_ = read_ = 0;
    input_->rewind(pass.for_input());
    input_start_.clear();
    input_->save(input_start_);
    start();
  }

  bool next(Record& out) final {
    if (!produce(out)) return false;
    ++given_;
    return true;
  }

  void save(Position& out) const final {
    out.insert(out.end(), {kGeneratorTag, given_});
    out.insert(out.end(), input_start_.begin(), input_start_.end());
  }

  void restore(PositionReader& position) final {
    position.expect(kGeneratorTag);
    const int64_t given = position.next();
    for (const int64_t expected : input_start_) position.expect(expected);
    for (Record discarded; given_ < given;) {
      if (!next(discarded)) throw InputChanged();
    }
  }

 protected:
  virtual void start() = 0;
  virtual bool produce(Record& out) = 0;

  bool read(Record& out) {
    pass_.stop_if_cancelled();
    if (!input_->next(out)) return false;
    ++read_;
    return true;
  }
  [[nodiscard]] int64_t elements_read() const { return read_; }

  const Types& types_;
  Pass pass_;

 private:
  std::unique_ptr<Cursor> input_;
  Position input_start_;  // Tells whether it is the same input.
  int64_t given_ = 0;
  int64_t read_ = 0;
};

}  // namespace reckon
