#pragma once

#include <optional>
#include <string_view>

namespace reckon {

struct BooleanWords {
  std::string_view no;
  std::string_view yes;
};

/// In lower case. The first pair is what a field of numbers takes too.
inline constexpr BooleanWords kBooleanWords[] = {{"false", "true"}, {"no", "yes"},      {"0", "1"},
                                                 {"n", "y"},        {"f", "t"},         {"off", "on"},
                                                 {"0.0", "1.0"},    {"0,0", "1,0"},     {"falsch", "wahr"},
                                                 {"nein", "ja"},    {"faux", "vrai"},   {"non", "oui"},
                                                 {"falso", "vero"}, {"no", "si"},       {"falso", "verdadero"},
                                                 {"nee", "ja"},     {"onwaar", "waar"}, {"falso", "verdadeiro"}};

/// Any of those words, in any case.
std::optional<bool> parse_boolean(std::string_view cell);

/// Only "true" and "false", in any case.
std::optional<bool> parse_true_or_false(std::string_view cell);

}  // namespace reckon
