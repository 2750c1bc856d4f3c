// Row i of the input pushes a random row out of the buffer, and which one depends only on the seed and on i. So the
// buffer need not be saved: reading the input again, from any point before its oldest row, rebuilds it.
#include <algorithm>

#include "base/random.h"
#include "data/memory_watch.h"
#include "data/stage.h"
#include "graph/eager_seed.h"

namespace reckon {
namespace {

struct ShuffleSettings {
  int64_t buffer_size;
  ShuffleOptions options;
  // Each eager iteration has a seed of its own, so an order that must stay the same needs one from here.
  uint64_t fixed_eager_seed = options.reshuffle_each_iteration ? 0 : draw_eager_seed();
};

class ShuffleCursor : public Cursor {
 public:
  ShuffleCursor(const Stage& input, const ShuffleSettings& settings)
      : types_(input.types()), settings_(settings), input_(input.open()) {}

  void rewind(const Pass& pass) override {
    pass_ = pass;
    choose_order();
    input_->rewind(pass.for_input());
    start_at(0);
  }

  bool next(Record& out) override {
    while (drained_ == 0 && read(out)) {
      if (read_ > settings_.buffer_size) return true;
    }
    return drain(out);
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kShuffleTag, settings_.buffer_size, signature(), marks_[0].row, read_, drained_});
    out.insert(out.end(), marks_[0].position.begin(), marks_[0].position.end());
  }

  void restore(PositionReader& position) override {
    position.expect(kShuffleTag);
    position.expect(settings_.buffer_size);
    expect_order(position.next());
    const int64_t marked = position.next(), rows_read = position.next(), rows_drained = position.next();
    input_->restore(position);
    start_at(marked);
    Record discarded;
    while (read_ < rows_read) {
      if (!read(discarded)) throw InputChanged();
    }
    while (drained_ < rows_drained) {
      if (!drain(discarded)) throw InputChanged();
    }
  }

 private:
  struct Held {
    std::string packed;
    int64_t row = 0;
  };
  // The input's position just before `row`.
  struct Mark {
    int64_t row = 0;
    Position position;
  };

  void choose_order() {
    const ShuffleOptions& options = settings_.options;
    const bool is_fixed = !options.reshuffle_each_iteration;
    const uint64_t fixed_seed = pass_.is_eager ? settings_.fixed_eager_seed : pass_.run_seed;
    const uint64_t seed = options.seed.value_or(is_fixed && !has_old_order_ ? fixed_seed : pass_.seed);
    random_ = RandomStream(seed).fork(is_fixed ? 0 : pass_.epoch);
  }

  // In older checkpoints a fixed order follows from the pass's seed, and a run that resumes from one keeps that.
  void expect_order(int64_t saved) {
    for (const bool is_old : {true, false}) {
      has_old_order_ = is_old;
      choose_order();
      if (signature() == saved) return;
    }
    throw InputChanged();
  }

  [[nodiscard]] int64_t signature() const { return static_cast<int64_t>(random_.bits(0)); }
  [[nodiscard]] int64_t filled() const { return std::min(read_, settings_.buffer_size); }

  void start_at(int64_t row) {
    read_ = row;
    drained_ = live_marks_ = 0;
    if (std::ssize(buffer_) < filled()) buffer_.resize(filled());
    for (Held& held : buffer_) held.row = row;
    mark();
  }

  // Adds a mark, and drops those that a later one makes needless. Dropped ones go to the end, to be reused.
  void mark() {
    if (live_marks_ == std::ssize(marks_)) marks_.emplace_back();
    Mark& added = marks_[live_marks_++];
    added.row = read_;
    added.position.clear();
    input_->save(added.position);

    int64_t oldest = read_;
    for (int64_t i = 0; i < filled(); ++i) oldest = std::min(oldest, buffer_[i].row);
    for (; live_marks_ > 1 && marks_[1].row <= oldest; --live_marks_) {
      std::rotate(marks_.begin(), marks_.begin() + 1, marks_.end());
    }
  }

  [[nodiscard]] size_t place_for(int64_t row) const {
    return row < settings_.buffer_size ? row : random_.below(row, settings_.buffer_size);
  }

  // Reads a row into the buffer. Once that is full, `out` is left with the row that it replaced.
  bool read(Record& out) {
    pass_.stop_if_cancelled();
    if (read_ - marks_[live_marks_ - 1].row >= settings_.buffer_size) mark();
    if (!input_->next(out)) return false;
    const size_t place = place_for(read_);
    request([&](int64_t ahead) { return place_for(read_ + ahead); });
    if (place == buffer_.size()) grow(out.packed(types_));
    buffer_[place].packed.swap(out.packed(types_));
    buffer_[place].row = read_++;
    return true;
  }

  // It is known which rows will leave next, so they can be on their way from memory: first an entry, then its bytes.
  template <class PlaceOf>
  void request(const PlaceOf& place_of) const {
    constexpr size_t kCacheLine = 64, kMostBytes = 1024;
    const size_t later = place_of(8), sooner = place_of(4);
    if (std::max(later, sooner) >= buffer_.size()) return;
    __builtin_prefetch(&buffer_[later]);
    const std::string& row = buffer_[sooner].packed;
    for (size_t at = 0; at < std::min(row.capacity(), kMostBytes); at += kCacheLine) {
      __builtin_prefetch(row.data() + at);
    }
  }

  void grow(const std::string& row) {
    if (!memory_.has_room_after(row)) {
      fail<ResourceExhausted>(
          "A shuffle buffer of {} rows does not fit in memory: its first {} take {}. Make it smaller.",
          settings_.buffer_size, buffer_.size(), format_bytes(static_cast<double>(memory_.bytes())));
    }
    // This string goes to the input for its next row, which is likely of the same size.
    buffer_.emplace_back().packed.reserve(std::min(row.capacity(), 2 * row.size()));
  }

  bool drain(Record& out) {
    const int64_t left = filled() - drained_;
    if (left == 0) return false;
    request([&](int64_t ahead) { return random_.below(read_ + drained_ + ahead, std::max<int64_t>(left - ahead, 1)); });
    std::swap(buffer_[random_.below(read_ + drained_++, left)], buffer_[left - 1]);
    out.fill_packed().swap(buffer_[left - 1].packed);
    return true;
  }

  const Types& types_;
  ShuffleSettings settings_;
  std::unique_ptr<Cursor> input_;
  Pass pass_;
  bool has_old_order_ = false;
  RandomStream random_{0};
  std::vector<Held> buffer_;
  MemoryWatch memory_;
  std::vector<Mark> marks_;
  int64_t live_marks_ = 0;
  int64_t read_ = 0;     // Rows taken from the input.
  int64_t drained_ = 0;  // Rows given out since the input ended.
};

}  // namespace

Dataset Dataset::shuffle(int64_t buffer_size, const ShuffleOptions& options) const {
  if (buffer_size < 1) fail("shuffle: buffer_size is {}; it must be at least 1.", buffer_size);
  return derive<ShuffleCursor>("shuffle", stage_, stage_->structure(), ShuffleSettings{buffer_size, options});
}

}  // namespace reckon
