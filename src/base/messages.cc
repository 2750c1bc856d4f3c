#include "base/messages.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <vector>

namespace reckon {
namespace {

constexpr size_t kLongestQuote = 80;

// Edits that turn `a` into `b`, ignoring case. Swapping two neighbours is one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) == std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<size_t> older(b.size() + 1), above(b.size() + 1), row(b.size() + 1);
  std::iota(above.begin(), above.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], older[j - 2] + 1);
    }
    older.swap(above);
    above.swap(row);
  }
  return above.back();
}

}  // namespace

std::string quote(std::string_view value) {
  return fmt::format("{:?}{}", value.substr(0, kLongestQuote), value.size() > kLongestQuote ? "..." : "");
}

std::string list_names(std::span<const std::string> names, size_t limit) {
  std::string list;
  for (const std::string& name : names.first(std::min(limit, names.size()))) {
    const std::string quoted = quote(name);
    if (!list.empty()) list += ", ";
    list += !name.empty() && quoted.size() == name.size() + 2 ? name : quoted;
  }
  if (names.size() > limit) list += fmt::format(" and {} more", names.size() - limit);
  return list;
}

std::string suggest(std::string_view name, std::span<const std::string> known) {
  if (known.empty()) return "There are none.";
  name = name.substr(0, kLongestQuote);
  const auto distance = [&](std::string_view other) { return edit_distance(name, other.substr(0, kLongestQuote)); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::max<size_t>(1, name.size() / 3)) return fmt::format("Did you mean {}?", quote(nearest));
  if (known.size() == 1) return fmt::format("There is only {}.", quote(nearest));
  return fmt::format("The nearest is {}; there are {}.", quote(nearest), list_names(known));
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, kUnits[unit]);
}

}  // namespace reckon
