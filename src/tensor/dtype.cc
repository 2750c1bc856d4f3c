#include "reckon/tensor/dtype.h"

#include <array>
#include <ostream>

namespace reckon {

std::string_view format_as(DType dtype) {
  constexpr std::array kNames{"void", "bool", "uint8", "int32", "int64", "float32", "float64", "string"};
  return kNames.at(static_cast<size_t>(dtype));
}

std::ostream& operator<<(std::ostream& out, DType dtype) { return out << format_as(dtype); }

}  // namespace reckon
