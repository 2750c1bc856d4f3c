// Tensors as the JSON that twins.py reads.
#pragma once

#include <array>
#include <cmath>
#include <cstdio>
#include <string>

#include "reckon/graph/nest.h"

namespace reckon::parity {

template <class Items, class Format>
std::string json_list(const Items& items, const Format& format) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ",") + format(item);
  return "[" + text + "]";
}

// Each byte becomes the character of its number.
inline std::string json_string(const std::string& bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes) {
    std::array<char, 8> escaped{};
    std::snprintf(escaped.data(), escaped.size(), "\\u%04x", byte);
    text += escaped.data();
  }
  return text + "\"";
}

inline std::string json_integer(int64_t number) { return std::to_string(number); }

// With Python's names for what JSON lacks.
inline std::string json_real(double number) {
  if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.17g", number);
  return digits.data();
}

inline std::string json_shape(const Shape& shape) {
  return shape.has_rank() ? json_list(shape.dims(), json_integer) : "null";
}

inline std::string json_tensor(const Tensor& tensor) {
  if (!tensor.defined() || tensor.dtype() == DType::kVoid) return "null";
  const std::string values = tensor.dtype() == DType::kString ? json_list(tensor.to_vector<std::string>(), json_string)
                             : is_floating(tensor.dtype())    ? json_list(tensor.to_vector<double>(), json_real)
                                                              : json_list(tensor.to_vector<int64_t>(), json_integer);
  return R"({"dtype":")" + std::string(format_as(tensor.dtype())) + R"(","shape":)" + json_shape(tensor.shape()) +
         R"(,"values":)" + values + "}";
}

// A map of tensors, as a list of pairs.
inline std::string json_named(const Nest& tensors) {
  return json_list(tensors.keys(), [&](const std::string& key) {
    return "[" + json_string(key) + "," + json_tensor(tensors.at(key)) + "]";
  });
}

}  // namespace reckon::parity
