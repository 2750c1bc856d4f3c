#include "formats/cells/booleans.h"

#include <span>

#include "formats/cells/scanner.h"

namespace reckon {
namespace {

std::optional<bool> find_boolean(std::string_view cell, std::span<const BooleanWords> pairs) {
  for (const auto& [no, yes] : pairs) {
    if (equals_in_any_case(cell, no)) return false;
    if (equals_in_any_case(cell, yes)) return true;
  }
  return std::nullopt;
}

}  // namespace

std::optional<bool> parse_boolean(std::string_view cell) { return find_boolean(cell, kBooleanWords); }

std::optional<bool> parse_true_or_false(std::string_view cell) {
  return find_boolean(cell, std::span(kBooleanWords).first(1));
}

}  // namespace reckon
