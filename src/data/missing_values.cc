#include "data/missing_values.h"

#include <algorithm>

#include "formats/cells/missing_words.h"
#include "formats/cells/scanner.h"
#include "reckon/data/csv.h"

namespace reckon {

MissingValues::MissingValues(const std::vector<std::string>& na_values) : na_values_(na_values) {
  for (const std::string& cell : na_values) sizes_[static_cast<uint8_t>(cell[0])] |= size_bit(cell);
  if (std::ranges::all_of(CsvOptions().na_values, [&](const std::string& cell) { return contains(cell); })) {
    words_ = kMissingAmongNumbers;
  }
}

[[gnu::noinline]] bool MissingValues::is_listed(std::string_view cell) const {
  return std::ranges::find(na_values_, cell) != na_values_.end();
}

bool MissingValues::contains_among_numbers(std::string_view cell) const {
  if (contains(cell)) return true;
  if (cell.back() >= '1' && cell.back() <= '9') return false;
  return std::ranges::any_of(words_, [&](std::string_view word) { return equals_in_any_case(cell, word); });
}

}  // namespace reckon
