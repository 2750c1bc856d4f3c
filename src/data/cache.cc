// The cached elements depend only on the seed of the pass that read them. So a position is that seed and a count, and
// resuming fills the cache again with the same elements, even if they were shuffled or made by random ops.
#include <mutex>

#include "data/memory_watch.h"
#include "data/stage.h"

namespace reckon {
namespace {

struct Contents {
  uint64_t seed = 0;
  Position start;  // The input's, which tells whether it is the same input.
  std::vector<std::string> rows;
};

// What all the iterations of one cached dataset share.
class Shelf {
 public:
  [[nodiscard]] std::shared_ptr<const Contents> get() const {
    const std::lock_guard lock(mutex_);
    return whole_;
  }

  void offer(const std::shared_ptr<const Contents>& contents) {
    const std::lock_guard lock(mutex_);
    if (!whole_) whole_ = contents;
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Contents> whole_;
};

class CacheCursor : public Cursor {
 public:
  CacheCursor(const Stage& input, std::shared_ptr<Shelf> shelf)
      : types_(input.types()),
        is_deferred_(!input.deferred().empty()),
        shelf_(std::move(shelf)),
        input_(input.open()) {}

  void rewind(const Pass& pass) override {
    // Deferred arguments with other values make other elements.
    if (is_deferred_ && pass.bindings != pass_.bindings) {
      shelf_ = std::make_shared<Shelf>();
      contents_ = nullptr;
    }
    pass_ = pass;
    given_ = 0;
    if (filling_ || !contents_) contents_ = shelf_->get();
    filling_ = nullptr;
    if (!contents_) start_filling(pass.seed);
  }

  bool next(Record& out) override {
    if (filling_) return fill(out);
    if (given_ == std::ssize(contents_->rows)) return false;
    out.fill_packed() = contents_->rows[given_++];
    return true;
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kCacheTag, static_cast<int64_t>(contents_->seed), given_});
    out.insert(out.end(), contents_->start.begin(), contents_->start.end());
  }

  void restore(PositionReader& position) override {
    position.expect(kCacheTag);
    const uint64_t seed = position.next();
    const int64_t given = position.next();
    if (contents_->seed != seed) start_filling(seed);
    for (const int64_t expected : contents_->start) position.expect(expected);
    for (Record discarded; given_ < given;) {
      if (!next(discarded)) throw InputChanged();
    }
  }

 private:
  void start_filling(uint64_t seed) {
    contents_ = filling_ = std::make_shared<Contents>(Contents{.seed = seed});
    memory_ = {};
    Pass first = pass_;
    first.seed = seed;
    first.epoch = 0;
    input_->rewind(first);
    input_->save(filling_->start);
  }

  bool fill(Record& out) {
    if (!input_->next(out)) {
      shelf_->offer(std::exchange(filling_, nullptr));
      return false;
    }
    if (!memory_.has_room_after(filling_->rows.emplace_back(out.packed(types_)))) {
      fail<ResourceExhausted>(
          "cache: the dataset does not fit in memory; its first {} elements take {}. Remove cache(), or put it before "
          "repeat().",
          given_, format_bytes(static_cast<double>(memory_.bytes())));
    }
    ++given_;
    return true;
  }

  const Types& types_;
  const bool is_deferred_;
  std::shared_ptr<Shelf> shelf_;
  std::unique_ptr<Cursor> input_;
  Pass pass_;
  std::shared_ptr<const Contents> contents_;
  std::shared_ptr<Contents> filling_;  // The same, until it is whole.
  MemoryWatch memory_;
  int64_t given_ = 0;
};

}  // namespace

Dataset Dataset::cache(const std::string& filename) const {
  if (!filename.empty()) {
    fail<Unimplemented>(
        "cache cannot keep its elements in a file, such as {}. Leave out the name to keep them in memory, or write "
        "them "
        "with a TFRecordWriter.",
        quote(filename));
  }
  return derive<CacheCursor>("cache", stage_, stage_->structure(), std::make_shared<Shelf>());
}

}  // namespace reckon
