#pragma once

#include <cstdint>

namespace reckon {

/// What a field of a table holds, where that is neither a number nor a plain string.
enum class CellType : uint8_t {
  /// true and false, yes and no, y and n, on and off, 1 and 0 and the like, in any case. As a number it is 1 or 0, and
  /// as a string "true" or "false".
  kBoolean,
  /// As a number it is the days since 1970-01-01 UTC, with the time as a fraction that an integer drops. As a string it
  /// is "2024-01-31", or "2024-01-31T08:30:00" if it is not at midnight.
  kDate,
  /// A list of strings: its words, in lower case.
  kText,
};

/// How to read 01/02/03.
enum class DateOrder : uint8_t { kDayFirst, kMonthFirst, kYearFirst };

}  // namespace reckon
