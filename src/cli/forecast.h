#pragma once

#include "cli/arguments.h"

namespace reckon::cli {

int run_forecast(const Arguments& arguments);

}  // namespace reckon::cli
