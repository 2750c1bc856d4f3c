#pragma once

#include <limits>

#include "data/stage.h"

namespace reckon {

inline constexpr int64_t kEndless = std::numeric_limits<int64_t>::max();

class RepeatCursor : public Cursor {
 public:
  RepeatCursor(const Stage& input, int64_t epochs) : epochs_(epochs), input_(input.open()) {}

  void rewind(const Pass& pass) override;
  bool next(Record& out) override {
    while (epoch_ < epochs_) {
      if (input_->next(out)) return has_yielded_ = true;
      if (!has_yielded_) break;  // An empty input would be repeated for ever.
      start_epoch(epoch_ + 1);
    }
    return false;
  }
  void save(Position& out) const override;
  void restore(PositionReader& position) override;

 protected:
  void start_epoch(int64_t epoch);

  int64_t epochs_;
  int64_t saved_epochs_ = 0;  // Of the pipeline that saved the position that was last restored.
  std::unique_ptr<Cursor> input_;
  Pass pass_;
  int64_t epoch_ = 0;
  bool has_yielded_ = false;
};

}  // namespace reckon
