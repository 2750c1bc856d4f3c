// The vocabulary files of `file_format: escaped`. Each line is a term, in which \\ is a backslash and \xHH any byte.
// So one of ordinary terms is also an ordinary vocabulary file.
#pragma once

#include <string>
#include <string_view>

#include "job/setting.h"

namespace reckon::job {

inline constexpr const char* kEscapedTerms = "escaped";

/// The file's contents, which are UTF-8 whatever the terms are.
std::string escape_terms(const Names& terms);

Names read_escaped_terms(const std::string& path);

/// Where in a model folder a vocabulary file of any format is kept. The name is a fingerprint of the contents.
std::string kept_vocabulary_path(std::string_view contents);
/// Throws DataLoss if `path` is such a file, and no longer has the contents that it is named by.
void check_kept_vocabulary(const std::string& path);

}  // namespace reckon::job
