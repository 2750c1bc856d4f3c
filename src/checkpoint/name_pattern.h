#pragma once

#include <functional>
#include <string>

namespace reckon {

/// Whether a variable's name matches `pattern` as it would in TF: from its start, and with ":0" after it. A name always
/// matches itself. Throws InvalidArgument unless the pattern is a regular expression of at most 1,000 bytes.
std::function<bool(const std::string& name)> name_matcher(const std::string& pattern);

}  // namespace reckon
