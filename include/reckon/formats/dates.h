#pragma once

#include <string>

namespace reckon {

/// For a date in days since 1970-01-01 UTC: "2024-01-31", or to the nearest second "2024-01-31T08:30:00".
std::string format_date(double days);

}  // namespace reckon
