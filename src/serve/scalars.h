// A single JSON value, as an element of a tensor or of an Example's feature.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "formats/base64.h"
#include "formats/cells/booleans.h"
#include "formats/numbers.h"
#include "serve/json.h"
#include "tensor/value.h"

namespace reckon::serve {

/// Nothing if it is of another kind, or if T cannot hold it: only rounding a float is no loss.
template <class T>
std::optional<T> scalar_of(const Json& json) {
  if constexpr (std::same_as<T, bool>) {
    if (json.is(Json::Kind::kBool)) return json.text() == "true";
  } else if constexpr (std::floating_point<T>) {
    if (!json.is_number()) return std::nullopt;
    std::optional<T> number;
    if constexpr (std::same_as<T, float>) {
      number = parse_float(json.text());
    } else {
      number = parse_double(json.text());
    }
    if (number && (!std::isinf(*number) || json.text().find("Inf") != std::string_view::npos)) return number;
  } else if (json.is_number()) {
    const std::optional<int64_t> number = parse_integer(json.text());
    if (number && std::in_range<T>(*number)) return static_cast<T>(*number);
  }
  return std::nullopt;
}

/// The bytes of a string, or of a b64 object, which are decoded into `scratch`.
inline std::optional<std::string_view> bytes_of(const Json& json, std::string& scratch) {
  if (json.is(Json::Kind::kString)) return json.text();
  std::optional<std::string> decoded = json.is_base64() ? bytes_of_base64(json.find("b64")->text()) : std::nullopt;
  if (!decoded) return std::nullopt;
  return scratch = std::move(*decoded);
}

/// Whether it is true, false, 1 or 0, and no string.
inline bool spells_boolean(const Json& json) {
  return json.is(Json::Kind::kBool) || (json.is_number() && parse_boolean(json.text()).has_value());
}

/// Why `json` is no element of that type: "must be a number, not null".
inline std::string misfit(const Json& json, DType dtype) {
  if (dtype == DType::kString && json.is_base64()) return "is not valid base64";
  const std::string wanted = dtype == DType::kString ? "a string"
                             : dtype == DType::kBool ? "true or false"
                             : is_integer(dtype)     ? "a whole number that fits " + std::string(format_as(dtype))
                             : json.is_number()      ? "a number that fits " + std::string(format_as(dtype))
                                                     : "a number";
  return "must be " + wanted + ", not " + json.describe();
}

}  // namespace reckon::serve
