#pragma once

#include <string>

#include "cli/arguments.h"
#include "job/commands.h"

namespace reckon::cli {

/// Writes the page, and prints its path.
int write_report(const job::Request& request, const Arguments& arguments);

/// Tells on standard error which command would write it.
void point_to_report(const std::string& model_dir);

}  // namespace reckon::cli
