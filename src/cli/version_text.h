#pragma once

#include <string>

namespace reckon::cli {

/// What --version prints. The first line is "reckon MAJOR.MINOR.PATCH".
std::string version_text();

}  // namespace reckon::cli
