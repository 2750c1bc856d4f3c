#pragma once

#include <string>

#include "formats/json_string.h"

namespace reckon::cli {

/// The fewest digits that read back as `number`; null if it is not finite.
void append_json_number(std::string& out, float number);

}  // namespace reckon::cli
