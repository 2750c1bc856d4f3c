// The vocabulary files of `file_format: escaped`. Each line is a term, in which \\ is a backslash and \xHH any byte.
// So one of ordinary terms is also an ordinary vocabulary file.
#pragma once

#include <string>

#include "job/setting.h"

namespace reckon::job {

inline constexpr const char* kEscapedTerms = "escaped";

/// The file's contents, which are UTF-8 whatever the terms are.
std::string escape_terms(const Names& terms);

Names read_escaped_terms(const std::string& path);

}  // namespace reckon::job
