#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

namespace reckon {

enum class DType : uint8_t {
  kVoid,  ///< Of an op that is run for its effect, such as a training step.
  kBool,
  kUInt8,
  kInt32,
  kInt64,
  kFloat32,
  kFloat64,
  kString,  ///< Bytes, in no particular encoding.
};

/// TF's name for the type: "float32".
std::string_view format_as(DType dtype);
std::ostream& operator<<(std::ostream& out, DType dtype);

constexpr bool is_floating(DType dtype) { return dtype == DType::kFloat32 || dtype == DType::kFloat64; }
constexpr bool is_integer(DType dtype) { return dtype >= DType::kUInt8 && dtype <= DType::kInt64; }
constexpr bool is_number(DType dtype) { return is_floating(dtype) || is_integer(dtype); }

/// The DType of a C++ type; kVoid if it has none.
template <class T>
inline constexpr DType kDTypeOf = std::same_as<T, bool>          ? DType::kBool
                                  : std::same_as<T, uint8_t>     ? DType::kUInt8
                                  : std::same_as<T, int32_t>     ? DType::kInt32
                                  : std::same_as<T, int64_t>     ? DType::kInt64
                                  : std::same_as<T, float>       ? DType::kFloat32
                                  : std::same_as<T, double>      ? DType::kFloat64
                                  : std::same_as<T, std::string> ? DType::kString
                                                                 : DType::kVoid;

/// A C++ type that a tensor can hold.
template <class T>
concept Element = kDTypeOf<T> != DType::kVoid;

}  // namespace reckon
