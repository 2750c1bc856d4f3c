#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "formats/table/stored_row.h"

namespace arrow {
class Array;
}

namespace reckon {

/// Turns the values of one of Arrow's arrays into cells.
struct Speller {
  /// Adds the value at an index, or the items of the list there. Unset if the array's type makes no cells.
  std::function<void(int64_t, StoredCell&)> spell;
  bool is_typed = true;
  bool is_list = false;
};

Speller speller_for(const std::shared_ptr<arrow::Array>& array);

}  // namespace reckon
