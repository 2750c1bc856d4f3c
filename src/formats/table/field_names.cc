#include "formats/table/field_names.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "formats/utf8.h"

namespace reckon {
namespace {

// The capitals of Latin-1, Greek and Cyrillic, which all take two bytes.
char32_t small_letter(char32_t point) {
  if (point >= U'Ѐ' && point <= U'Џ') return point + 0x50;
  const bool is_capital = (point >= U'À' && point <= U'Þ' && point != U'×') || (point >= U'Α' && point <= U'Ω') ||
                          (point >= U'А' && point <= U'Я');
  return is_capital ? point + 0x20 : point;
}

}  // namespace

std::string folded_name(std::string_view name) {
  std::string result;
  bool is_in_gap = true;
  for (; !name.empty(); name.remove_prefix(1)) {
    const bool is_wide = character_length(name) == 2;
    const char32_t point = is_wide ? small_letter((name[0] & 0x1F) << 6 | (name[1] & 0x3F)) : 0;
    const bool is_space = point == U'\u00A0' || std::isspace(static_cast<unsigned char>(name[0])) != 0;
    if (is_space) {
      if (!is_in_gap) result += '_';
    } else if (is_wide) {
      result += {static_cast<char>(0xC0 | point >> 6), static_cast<char>(0x80 | (point & 0x3F))};
    } else {
      result += name[0] == '-'                     ? '_'
                : name[0] >= 'A' && name[0] <= 'Z' ? static_cast<char>(name[0] + 'a' - 'A')
                                                   : name[0];
    }
    is_in_gap = is_space;
    if (is_wide) name.remove_prefix(1);
  }
  if (is_in_gap && !result.empty()) result.pop_back();
  return result;
}

bool names_alike(std::string_view a, std::string_view b) {
  // Each row is held against the header, and most differ from it at once.
  const auto is_plain = [](std::string_view name) { return !name.empty() && name[0] >= '0' && name[0] <= 'z'; };
  if (is_plain(a) && is_plain(b) && (a[0] | 0x20) != (b[0] | 0x20)) return false;
  return folded_name(a) == folded_name(b);
}

NameSet::NameSet(std::span<const std::string> names) {
  for (const std::string& name : names) folded_.insert(folded_name(name));
}

bool NameSet::contains(std::string_view name) const { return !name.empty() && folded_.contains(folded_name(name)); }

size_t count_names(std::span<const std::string> names, std::span<const std::string> cells) {
  if (names.empty()) return 0;
  const NameSet spelled(cells);
  return std::ranges::count_if(names, [&](const std::string& name) { return spelled.contains(name); });
}

std::vector<std::string> order_names(std::span<const std::string> names, std::span<const std::string> cells) {
  if (names.size() != cells.size()) return {};
  std::multimap<std::string, std::string> unused;
  for (const std::string& name : names) unused.emplace(folded_name(name), name);
  std::vector<std::string> ordered;
  for (const std::string& cell : cells) {
    const auto [first, last] = unused.equal_range(folded_name(cell));
    if (first == last) return {};
    const auto exact = std::find_if(first, last, [&](const auto& entry) { return entry.second == cell; });
    ordered.push_back(unused.extract(exact == last ? first : exact).mapped());
  }
  return ordered;
}

}  // namespace reckon
