#include "checkpoint/name_pattern.h"

#include <re2/re2.h>

#include <memory>
#include <regex>

#include "base/messages.h"

namespace reckon {
namespace {

using Matcher = std::function<bool(const std::string&)>;

constexpr size_t kLongestPattern = 1000;

[[noreturn]] void refuse(const std::string& pattern, std::string_view reason) {
  fail("The pattern {} is not a regular expression: {}. For any text, write \".*\".", quote(pattern), reason);
}

// RE2 has no look-ahead, which is how people say "all but the last layer".
Matcher backtracking_matcher(const std::string& pattern) {
  try {
    return [regex = std::regex(pattern)](const std::string& text) {
      return std::regex_search(text, regex, std::regex_constants::match_continuous);
    };
  } catch (const std::regex_error& error) {
    refuse(pattern, error.what());
  }
}

Matcher prefix_matcher(const std::string& pattern) {
  if (pattern.find("(?!") != std::string::npos || pattern.find("(?=") != std::string::npos) {
    return backtracking_matcher(pattern);
  }
  const auto regex = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!regex->ok()) refuse(pattern, regex->error());
  return [regex](const std::string& text) { return regex->Match(text, 0, text.size(), RE2::ANCHOR_START, nullptr, 0); };
}

}  // namespace

Matcher name_matcher(const std::string& pattern) {
  if (pattern.size() > kLongestPattern) {
    fail("The pattern {} has {} bytes, and the limit is {}. Use a list of patterns.", quote(pattern), pattern.size(),
         kLongestPattern);
  }
  return [pattern, matches = prefix_matcher(pattern)](const std::string& name) {
    return name == pattern || matches(name + ":0");
  };
}

}  // namespace reckon
