#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reckon {

/// Tells which cells mean "missing".
class MissingValues {
 public:
  /// Borrows `na_values`.
  explicit MissingValues(const std::vector<std::string>& na_values);

  [[nodiscard]] bool contains(std::string_view cell) const {
    return cell.empty() || ((sizes_[static_cast<uint8_t>(cell[0])] & size_bit(cell)) != 0 && is_listed(cell));
  }

  /// For a field of numbers, dates or booleans, where "None" or "-" cannot be a category.
  [[nodiscard]] bool contains_among_numbers(std::string_view cell) const;
  /// The words that this adds, in lower case; any case matches. None if `na_values` has dropped one of its defaults.
  [[nodiscard]] std::span<const std::string_view> words_among_numbers() const { return words_; }

 private:
  static uint32_t size_bit(std::string_view cell) { return 1U << (cell.size() % 32); }
  [[nodiscard]] bool is_listed(std::string_view cell) const;

  const std::vector<std::string>& na_values_;
  std::array<uint32_t, 256> sizes_{};  // Of those that start with each byte.
  std::span<const std::string_view> words_;
};

}  // namespace reckon
