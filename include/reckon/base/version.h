#pragma once

#include <string_view>

namespace reckon {

/// Of the library that is linked, as MAJOR.MINOR.PATCH.
std::string_view version();

}  // namespace reckon
