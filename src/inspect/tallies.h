#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "base/messages.h"

namespace reckon::inspect {

/// A T for each name that a file has, up to a limit, since a file may have new names without end.
template <class T>
class Tallies {
 public:
  /// Null past the limit, after one notice. A T never moves.
  T* find_or_add(std::string_view name) {
    if (const auto found = tallies_.find(name); found != tallies_.end()) return &found->second;
    if (tallies_.size() < kMostNames && name.size() <= room_ && !is_full_) {
      room_ -= name.size();
      return &tallies_[std::string(name)];
    }
    if (!std::exchange(is_full_, true)) {
      notice("Left out {} and any other new name after it. The limit is {} names, of 16 MiB in all.", quote(name),
             kMostNames);
    }
    return nullptr;
  }

  [[nodiscard]] bool empty() const { return tallies_.empty(); }
  [[nodiscard]] auto begin() const { return tallies_.begin(); }
  [[nodiscard]] auto end() const { return tallies_.end(); }

 private:
  static constexpr size_t kMostNames = 100'000;

  std::map<std::string, T, std::less<>> tallies_;
  size_t room_ = size_t{16} << 20;
  bool is_full_ = false;
};

}  // namespace reckon::inspect
