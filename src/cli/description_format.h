#pragma once

#include <string>

#include "inspect/description.h"

namespace reckon::cli {

/// A line for each plain fact, and then a table for each list. It is safe for a terminal.
std::string format_text(const inspect::Description& description);
/// One object on one line. A shape is an array, with -1 for an unknown size, or null if even its rank is unknown.
std::string format_json(const inspect::Description& description);

}  // namespace reckon::cli
