#pragma once

#include <optional>

#include "formats/cells/scanner.h"

namespace reckon {

/// Since midnight UTC, so a zone may make it negative or longer than a day.
struct TimeOfDay {
  int minutes = 0;
  double seconds = 0;
};

/// The time that follows a date: "T08:30:00.5+01:00", "T083000Z", " 8:30 PM EST", " at 8pm".
std::optional<TimeOfDay> take_time(CellScanner& in);

}  // namespace reckon
