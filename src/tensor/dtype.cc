#include "reckon/tensor/dtype.h"

#include <array>

namespace reckon {

std::string_view format_as(DType dtype) {
  constexpr std::array kNames{"void", "bool", "uint8", "int32", "int64", "float32", "float64", "string"};
  return kNames.at(static_cast<size_t>(dtype));
}

}  // namespace reckon
