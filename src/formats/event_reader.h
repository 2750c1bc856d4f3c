#pragma once

#include <string>
#include <vector>

#include "base/function_ref.h"
#include "reckon/formats/events.h"

namespace reckon {

/// Their paths, oldest first; none if the folder does not exist.
std::vector<std::string> event_files(const std::string& folder);

/// Visits each whole event of a file, which may be moved from. Throws DataLoss when it comes to a damaged one.
void read_events(const std::string& path, FunctionRef<void(Event&)> visit);

}  // namespace reckon
