#pragma once

#include <string_view>

#include "reckon/graph/tensor.h"

namespace reckon {

/// One row for each string of a scalar or vector: its pieces between `separator`s, without the empty ones.
RaggedTensor string_split(const Tensor& strings, std::string_view separator = " ");

}  // namespace reckon
