#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "graph/node.h"

namespace reckon {

/// A map from tensors, in one block of memory. Passes make many, over graphs that can be far larger than the cache.
/// Adding an entry may move the others.
template <class T>
class TensorMap {
 public:
  /// Null if there is no such entry.
  [[nodiscard]] const T* find(TensorId id) const {
    const Entry& entry = entries_[place_of(id)];
    return entry.node != nullptr ? &entry.value : nullptr;
  }

  /// Adds the entry if need be.
  T& operator[](TensorId id) {
    if (2 * size_ >= entries_.size()) grow();
    Entry& entry = entries_[place_of(id)];
    if (entry.node == nullptr) {
      entry.node = id.first;
      entry.index = id.second;
      ++size_;
    }
    return entry.value;
  }

 private:
  struct Entry {
    const Node* node = nullptr;
    int index = 0;
    T value{};
  };

  // Of its entry, or else of the free one that it would take.
  [[nodiscard]] size_t place_of(TensorId id) const {
    constexpr uint64_t kSpread = 0x9E3779B97F4A7C15;
    const uint64_t key = reinterpret_cast<uintptr_t>(id.first) * kSpread + id.second;
    const size_t mask = entries_.size() - 1;
    size_t place = ((key ^ (key >> 32)) * kSpread >> 32) & mask;
    while (entries_[place].node != nullptr && TensorId(entries_[place].node, entries_[place].index) != id) {
      place = (place + 1) & mask;
    }
    return place;
  }

  void grow() {
    for (Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
      if (entry.node != nullptr) entries_[place_of({entry.node, entry.index})] = std::move(entry);
    }
  }

  std::vector<Entry> entries_ = std::vector<Entry>(16);  // A power of two, and at most half full.
  size_t size_ = 0;
};

}  // namespace reckon
