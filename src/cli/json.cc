#include "cli/json.h"

#include <fmt/compile.h>

#include <cmath>

namespace reckon::cli {

void append_json_number(std::string& out, float number) {
  if (std::isfinite(number)) {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), number);
  } else {
    out += "null";
  }
}

}  // namespace reckon::cli
