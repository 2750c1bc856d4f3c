#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <utility>

#include "reckon/graph/nest.h"

namespace reckon {

/// An input iterator over nests that are made on demand, until `next` gives none. Compare it with
/// std::default_sentinel, as a range-based `for` does.
class NestIterator {
 public:
  using value_type = Nest;
  using difference_type = std::ptrdiff_t;

  explicit NestIterator(std::function<std::optional<Nest>()> next) : next_(std::move(next)), current_(next_()) {}

  const Nest& operator*() const { return *current_; }
  const Nest* operator->() const { return &*current_; }
  NestIterator& operator++() {
    current_ = next_();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t) const { return !current_.has_value(); }

 private:
  std::function<std::optional<Nest>()> next_;
  std::optional<Nest> current_;
};

}  // namespace reckon
