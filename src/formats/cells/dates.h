// Dates as people write them. A date's value is its days since 1970-01-01 UTC, with the time as a fraction.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "reckon/formats/cells.h"
#include "reckon/formats/dates.h"

namespace reckon {

inline constexpr double kSecondsInDay = 86'400;

struct WrittenDate {
  /// What it means in each DateOrder. All are the same for 2024-01-31 or 31 Jan 2024, and none is set for other text.
  std::array<std::optional<double>, 3> days;
  /// What is between its numbers, if their order matters.
  char separator = 0;
};

/// Takes 2024-01-31, 2024/1/31, 20240131, 2024-01, 31.01.2024, 1/31/24, 01/2024, 31-Jan-24, "Wed, January 31st, 2024"
/// and "Jan 2024", perhaps with a time such as T08:30:00.5+01:00 or " 8:30 PM". Years of two digits are 1950 to 2049.
WrittenDate parse_date(std::string_view cell);

}  // namespace reckon
