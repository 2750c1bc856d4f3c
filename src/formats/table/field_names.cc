#include "formats/table/field_names.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace reckon {
namespace {

char fold(char letter) {
  if (letter == ' ' || letter == '-') return '_';
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::string_view trimmed(std::string_view name) {
  while (name.starts_with(' ')) name.remove_prefix(1);
  while (name.ends_with(' ')) name.remove_suffix(1);
  return name;
}

std::string folded(std::string_view name) {
  std::string result(trimmed(name));
  std::ranges::transform(result, result.begin(), fold);
  return result;
}

}  // namespace

bool names_alike(std::string_view a, std::string_view b) {
  return std::ranges::equal(trimmed(a), trimmed(b), {}, fold, fold);
}

size_t count_names(std::span<const std::string> names, std::span<const std::string> cells) {
  if (names.empty()) return 0;
  std::unordered_set<std::string> spelled;
  for (const std::string& cell : cells) spelled.insert(folded(cell));
  return std::ranges::count_if(names,
                               [&](const auto& name) { return !name.empty() && spelled.contains(folded(name)); });
}

std::vector<std::string> order_names(std::span<const std::string> names, std::span<const std::string> cells) {
  if (names.size() != cells.size()) return {};
  std::multimap<std::string, std::string> unused;
  for (const std::string& name : names) unused.emplace(folded(name), name);
  std::vector<std::string> ordered;
  for (const std::string& cell : cells) {
    const auto [first, last] = unused.equal_range(folded(cell));
    if (first == last) return {};
    const auto exact = std::find_if(first, last, [&](const auto& entry) { return entry.second == cell; });
    ordered.push_back(unused.extract(exact == last ? first : exact).mapped());
  }
  return ordered;
}

}  // namespace reckon
