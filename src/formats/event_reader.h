#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "reckon/formats/events.h"

namespace reckon {

/// Their paths, oldest first; none if the folder does not exist.
std::vector<std::string> event_files(const std::string& folder);

/// Whether a file that begins with this record is an event file.
bool is_event(std::string_view first_record);

/// Visits each whole event of a file, which may be moved from. Throws DataLoss when it comes to a damaged one.
/// An event file is read while it grows, so it may end inside a record. That place is returned.
std::optional<std::string> read_events(const std::string& path, FunctionRef<void(Event&)> visit);

}  // namespace reckon
