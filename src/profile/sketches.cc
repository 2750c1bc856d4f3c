#include "profile/sketches.h"

#include <utility>

namespace reckon::profile {
namespace {

// With fewer, sampling the stream would add more error than halving the levels does.
constexpr size_t kQuantileLevels = 10;
constexpr RandomStream kQuantileDraws(0);

constexpr uint64_t kCameOnce = 1;
constexpr uint64_t kCameTwice = 2;
constexpr uint64_t kCameBits = kCameOnce | kCameTwice;

Counted<double> first_of(double number, size_t) { return {number + 0.0}; }

Counted<std::string> first_of(std::string_view term, size_t longest) {
  if (term.size() <= longest) return {std::string(term)};
  while (longest > 0 && (term[longest] & 0xC0) == 0x80) --longest;
  return {.value = std::string(term.substr(0, longest)), .is_cut = true};
}

}  // namespace

// Karnin, Lang and Liberty's sketch, with levels of one width. When the top one fills, the lowest gives way to taking
// one number at random from each stride of the stream.
void Quantiles::add(double number) {
  min_ = std::min(min_, number);
  max_ = std::max(max_, number);
  if (count_++ < next_taken_) return;
  if (levels_.empty()) levels_.emplace_back();
  levels_[0].push_back(number);
  for (size_t level = 0; levels_[level].size() > width_; ++level) halve(level);
  if (levels_.size() > kQuantileLevels) {
    levels_.erase(levels_.begin());  // It has just been emptied.
    stride_ *= 2;
  }
  next_taken_ = (count_ + stride_ - 1) / stride_ * stride_;
  if (stride_ > 1) next_taken_ += static_cast<int64_t>(kQuantileDraws.below(draws_++, stride_));
}

void Quantiles::halve(size_t level) {
  if (level + 1 == levels_.size()) levels_.emplace_back();
  std::vector<double>&numbers = levels_[level], &above = levels_[level + 1];
  if (level == 0) std::ranges::sort(numbers);
  std::vector<double> kept;
  kept.reserve(numbers.size() / 2 + 1);
  for (size_t i = kQuantileDraws.below(draws_++, 2); i < numbers.size(); i += 2) kept.push_back(numbers[i]);
  std::vector<double> merged(above.size() + kept.size());
  std::ranges::merge(above, kept, merged.begin());
  above = std::move(merged);
  numbers.clear();
  if (level > 0) numbers.shrink_to_fit();
}

std::vector<double> Quantiles::cuts(int64_t parts) const {
  std::vector<std::pair<double, int64_t>> weighted;
  int64_t total = 0;
  for (size_t level = 0; level < levels_.size(); ++level) {
    for (const double number : levels_[level]) total += weighted.emplace_back(number, int64_t{1} << level).second;
  }
  if (weighted.empty()) return {};
  std::ranges::sort(weighted);

  std::vector<double> cuts{min_};
  int64_t passed = 0;
  for (const auto& [number, weight] : weighted) {
    passed += weight;
    while (std::ssize(cuts) < parts && std::ssize(cuts) * total / parts < passed) cuts.push_back(number);
  }
  cuts.push_back(max_);
  return cuts;
}

template <class Value, class View>
size_t Counts<Value, View>::slot_of(uint64_t hash) const {
  for (size_t i = hash;; ++i) {
    const size_t slot = i & (slots_.size() - 1);
    if (slots_[slot] == 0 || entries_[slots_[slot] - 1].hash == hash) return slot;
  }
}

template <class Value, class View>
void Counts<Value, View>::add(View value, uint64_t hash, int64_t times) {
  total_ += times;
  if (2 * entries_.size() >= slots_.size()) index(std::max<size_t>(8, 2 * slots_.size()));
  uint32_t* slot = &slots_[slot_of(hash)];
  if (*slot == 0) {
    if (entries_.size() >= capacity_) {
      drop_rare_half();
      slot = &slots_[slot_of(hash)];
    }
    entries_.push_back({hash, error_, first_of(value, longest_)});
    *slot = entries_.size();
  }
  entries_[*slot - 1].counted.count += times;
}

// Half of the values came at least `error_` times each, counting what they may have missed. That bounds it.
template <class Value, class View>
void Counts<Value, View>::drop_rare_half() {
  const auto most = [](const Entry& entry) { return entry.counted.count + entry.missed; };
  std::vector<int64_t> counts(entries_.size());
  std::ranges::transform(entries_, counts.begin(), most);
  const auto middle = counts.begin() + std::ssize(counts) / 2;
  std::ranges::nth_element(counts, middle);
  error_ = *middle;
  std::erase_if(entries_, [&](const Entry& entry) { return most(entry) <= error_; });
  index(slots_.size());
}

template <class Value, class View>
void Counts<Value, View>::index(size_t slots) {
  slots_.assign(slots, 0);
  for (size_t i = 0; i < entries_.size(); ++i) slots_[slot_of(entries_[i].hash)] = i + 1;
}

template <class Value, class View>
std::vector<Counted<Value>> Counts<Value, View>::commonest(size_t limit) const {
  std::vector<Counted<Value>> all(entries_.size());
  std::ranges::transform(entries_, all.begin(), &Entry::counted);
  std::ranges::stable_sort(all, [](const Counted<Value>& a, const Counted<Value>& b) {
    return a.count != b.count ? a.count > b.count : a.value < b.value;
  });
  all.resize(std::min(limit, all.size()));
  return all;
}

template class Counts<std::string, std::string_view>;
template class Counts<double, double>;

uint64_t& DistinctCount::slot_of(uint64_t hash) {
  for (size_t i = hash >> 2;; ++i) {
    uint64_t& slot = slots_[i & (slots_.size() - 1)];
    if (slot == 0 || (slot ^ hash) <= kCameBits) return slot;
  }
}

void DistinctCount::insert(uint64_t hash) {
  if (3 * size_ >= 2 * slots_.size()) refill(std::max<size_t>(8, 2 * slots_.size()));
  uint64_t& slot = slot_of(hash);
  if (slot != 0) {
    slot |= kCameTwice;
    return;
  }
  slot = (hash & ~kCameBits) | kCameOnce;
  for (++size_; size_ > capacity_; refill(slots_.size())) limit_ = (limit_ - limit_ / 4) | kCameBits;
}

void DistinctCount::refill(size_t slots) {
  size_ = 0;
  for (const uint64_t slot : std::exchange(slots_, std::vector<uint64_t>(slots))) {
    if (slot == 0 || slot > limit_) continue;
    slot_of(slot) = slot;
    ++size_;
  }
}

int64_t DistinctCount::repeated() const {
  return scaled(std::ranges::count_if(slots_, [](uint64_t slot) { return (slot & kCameTwice) != 0; }));
}

int64_t DistinctCount::scaled(size_t kept) const {
  return std::llround(static_cast<double>(kept) * 0x1p64 / static_cast<double>(limit_));
}

}  // namespace reckon::profile
