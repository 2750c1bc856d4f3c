// How the library words and delivers errors and notices.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reckon/base/errors.h"
#include "reckon/base/logging.h"

namespace reckon {

template <class E = InvalidArgument, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> pattern, Args&&... args) {
  throw E(fmt::vformat(pattern.str, fmt::make_format_args(args...)));
}

template <class... Args>
void notice(fmt::format_string<Args...> pattern, Args&&... args) {
  log_message(Severity::kNotice, fmt::vformat(pattern.str, fmt::make_format_args(args...)));
}

template <class... Args>
void warn(fmt::format_string<Args...> pattern, Args&&... args) {
  log_message(Severity::kWarning, fmt::vformat(pattern.str, fmt::make_format_args(args...)));
}

/// The user's text in double quotes, safe for a terminal: control bytes are escaped, and long text is cut.
std::string quote(std::string_view value);

/// "a, b, c", cut after `limit` names.
std::string list_names(std::span<const std::string> names, size_t limit = 12);

/// "Did you mean "x"?" if one of `known` is close to `name`; otherwise a sentence that lists them.
std::string suggest(std::string_view name, std::span<const std::string> known);

/// The keys of a map, to suggest from.
template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

/// "1.5 GB".
std::string format_bytes(double bytes);

}  // namespace reckon
