// One named part of a predict request, and how its JSON becomes a tensor.
#pragma once

#include <optional>
#include <string_view>

#include "serve/inputs.h"

namespace reckon::serve {

/// An input of a signature, or the two of a ragged one.
struct Field {
  std::string_view name;
  const TensorInfo* info;  ///< Of a ragged one's values.
  bool takes_null;
  size_t place;  ///< Among the signature's inputs.
  std::optional<size_t> splits_place;
  std::optional<char> separator;  ///< If each of its strings is a cell that lists items.
  bool is_boolean = false;        ///< Its strings spell booleans, so true and 1 may stand for them.
};

/// These two fill the field's places in `inputs`: from its value in each instance, or from its one value in "inputs".
void read_field_by_rows(const Field& field, Rows rows, Values& inputs);
void read_field_as_column(const Field& field, const Json& column, Values& inputs);

}  // namespace reckon::serve
