#include "data/shares.h"

#include "data/repeat.h"

namespace reckon {
namespace {

class ShareCursor final : public RepeatCursor, public SharedEpochs {
 public:
  ShareCursor(const Stage& input, int64_t epochs) : RepeatCursor(input, epochs), own_epochs_(epochs) {}

  void rewind(const Pass& pass) override {
    pass_ = pass;
    pass_.table_share = pass.share;
    epochs_ = own_epochs_;
    is_inherited_ = false;
    start_epoch(0);
  }

  bool next(Record& out) override {
    if (pass_.share.count == 1) return RepeatCursor::next(out);
    if (pass_.share.in_step) return deal(out, [this](Record& row) { return RepeatCursor::next(row); });
    if (is_inherited_ && epoch_ < epochs_) {
      if (deal(out, [this](Record& row) { return input_->next(row); })) return true;
      is_inherited_ = false;
      start_epoch(epoch_ + 1);
    }
    return RepeatCursor::next(out);
  }

  // Until a share has read rows of its own, its position is one that any other could go on from.
  void save(Position& out) const override {
    if (has_own_rows() && has_yielded_ && !is_inherited_) {
      out.insert(out.end(), {kShareTag, pass_.share.index, pass_.share.count});
    }
    RepeatCursor::save(out);
  }

  void restore(PositionReader& position) override {
    const bool is_own = position.skip(kShareTag);
    if (is_own) {
      if (!has_own_rows()) throw InputChanged();
      position.expect(pass_.share.index);
      position.expect(pass_.share.count);
    }
    pass_.table_share.in_step = !is_own;
    RepeatCursor::restore(position);
    pass_.table_share = pass_.share;
    if (is_own || !has_own_rows()) return;
    is_inherited_ = has_yielded_;
    if (!is_inherited_) start_epoch(epoch_);
  }

  SharedEpochs* shared_epochs() override { return this; }

  // It goes by the number of epochs at the time, because that cut the last round short.
  std::optional<OpenEpoch> find_open_epoch() override {
    epochs_ = saved_epochs_;
    const OpenEpoch saved{epoch_, has_yielded_};
    bool has_row = true;
    if (has_own_rows()) {
      has_row = next(passed_);
    } else {
      for (int64_t i = 0; has_row && i <= pass_.share.index; ++i) has_row = RepeatCursor::next(passed_);
    }
    if (!has_row && epoch_ < epochs_) return std::nullopt;
    return epoch_ == saved.number ? saved : OpenEpoch{epoch_};
  }

  void skip_to(int64_t epoch) override { start_epoch(epoch); }

 private:
  [[nodiscard]] bool has_own_rows() const { return pass_.share.count > 1 && !pass_.share.in_step; }

  // Reads a whole round, so that all shares stop at the same row.
  template <class Read>
  bool deal(Record& out, Read read) {
    const InputShare& share = pass_.share;
    int64_t dealt = 0;
    while (dealt < share.count && read(dealt == share.index ? out : passed_)) ++dealt;
    return dealt > share.index;
  }

  const int64_t own_epochs_;
  bool is_inherited_ = false;  // This epoch was begun by a single trainer, or by several in step.
  Record passed_;
};

}  // namespace

Dataset repeat_in_shares(const Dataset& rows, std::optional<int64_t> epochs) {
  return derive<ShareCursor>("repeat", rows.stage(), rows.stage()->structure(), epochs.value_or(kEndless));
}

}  // namespace reckon
