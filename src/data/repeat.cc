// The stages that only count: repeat, take, skip and shard.
#include "data/repeat.h"

#include "base/fingerprint.h"

namespace reckon {
namespace {

struct Selection {
  int64_t begin;
  int64_t end;
  int64_t stride = 1;
  // Without the end, which may move as a number of epochs may.
  int64_t signature = static_cast<int64_t>(fingerprint_cat64(begin, stride));
};

class RangeCursor : public Cursor {
 public:
  RangeCursor(const Stage& input, const Selection& range) : range_(range), input_(input.open()) {}

  void rewind(const Pass& pass) override {
    pass_ = pass;
    read_ = 0;
    input_->rewind(pass);
  }

  bool next(Record& out) override {
    while (read_ < range_.end && input_->next(out)) {
      const int64_t past = read_++ - range_.begin;
      if (past >= 0 && past % range_.stride == 0) return true;
      pass_.stop_if_cancelled();
    }
    return false;
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kSelectionTag, range_.signature, read_});
    input_->save(out);
  }

  void restore(PositionReader& position) override {
    const int64_t tag = position.next();
    if (tag != kRangeTag && (tag != kSelectionTag || position.next() != range_.signature)) throw InputChanged();
    read_ = position.next();
    input_->restore(position);
  }

 private:
  Selection range_;
  std::unique_ptr<Cursor> input_;
  Pass pass_;
  int64_t read_ = 0;
};

int64_t checked_count(std::string_view stage, int64_t count) {
  if (count < -1) fail("{}: the count is {}; it cannot be negative, but for -1, which sets no limit.", stage, count);
  return count == -1 ? kEndless : count;
}

}  // namespace

void RepeatCursor::rewind(const Pass& pass) {
  pass_ = pass;
  start_epoch(0);
}

void RepeatCursor::save(Position& out) const {
  out.insert(out.end(), {kRepeatTag, epochs_, epoch_, has_yielded_ ? 1 : 0});
  input_->save(out);
}

void RepeatCursor::restore(PositionReader& position) {
  position.expect(kRepeatTag);
  saved_epochs_ = position.next();
  if (saved_epochs_ != epochs_ && position.how() == Resume::kIfSame) throw InputChanged();
  start_epoch(position.next());
  has_yielded_ = position.next() != 0;
  try {
    input_->restore(position);
  } catch (const InputChanged&) {
    if (position.how() != Resume::kKeepingEpochs) throw;
    if (has_yielded_ && epoch_ < epochs_ && pass_.share.index == 0) {
      notice("The input has changed since the checkpoint, so epoch {} starts again from its beginning.", epoch_ + 1);
    }
    start_epoch(epoch_);
  }
}

void RepeatCursor::start_epoch(int64_t epoch) {
  epoch_ = epoch;
  has_yielded_ = false;
  Pass pass = pass_;
  pass.epoch = RandomStream(pass_.epoch).bits(epoch);
  input_->rewind(pass);
}

Dataset Dataset::repeat(std::optional<int64_t> count) const {
  return derive<RepeatCursor>("repeat", stage_, stage_->structure(), checked_count("repeat", count.value_or(kEndless)));
}

Dataset Dataset::take(int64_t count) const {
  return derive<RangeCursor>("take", stage_, stage_->structure(), Selection{0, checked_count("take", count)});
}

Dataset Dataset::skip(int64_t count) const {
  return derive<RangeCursor>("skip", stage_, stage_->structure(), Selection{checked_count("skip", count), kEndless});
}

Dataset Dataset::shard(int64_t num_shards, int64_t index) const {
  if (index < 0 || index >= num_shards) {
    fail("shard: the index is {} and num_shards is {}; the index must be from 0 to one below that.", index, num_shards);
  }
  return derive<RangeCursor>("shard", stage_, stage_->structure(), Selection{index, kEndless, num_shards});
}

}  // namespace reckon
