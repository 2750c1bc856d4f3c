// People spell a field's name loosely: case and padding do not count, and a run of spaces, '_' and '-' are alike.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace reckon {

/// The same for names that are alike.
std::string folded_name(std::string_view name);

bool names_alike(std::string_view a, std::string_view b);

/// Tells at once whether a name is like any of many.
class NameSet {
 public:
  explicit NameSet(std::span<const std::string> names);
  [[nodiscard]] bool contains(std::string_view name) const;

 private:
  std::unordered_set<std::string> folded_;
};

/// How many of `names` are among `cells`.
size_t count_names(std::span<const std::string> names, std::span<const std::string> cells);

/// `names` in the order in which `cells` spell them. Empty unless they spell each once, and nothing else.
std::vector<std::string> order_names(std::span<const std::string> names, std::span<const std::string> cells);

}  // namespace reckon
