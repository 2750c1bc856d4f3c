// What the ops on strings share.
#pragma once

#include <string>
#include <string_view>

#include "ops/checks.h"

namespace reckon {

inline constexpr std::string_view kWhiteSpace = " \t\n\v\f\r";

inline std::string_view without_white_space(std::string_view text) {
  const size_t first = text.find_first_not_of(kWhiteSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kWhiteSpace) + 1 - first);
}

/// The shape rule of an op that gives an element of `dtype` for each string.
inline InferFn strings_to(DType dtype) {
  return [dtype](const Node& node) {
    if (node.dtype(0) != DType::kString) node.reject("it needs strings, not {}. Use as_string().", node.dtype(0));
    return Types{{dtype, node.shape(0)}};
  };
}

/// Fills the result with f(string, buffer) for each string. `f` may build its answer in the buffer, which is kept.
template <class F>
void map_strings(KernelArgs& args, const F& f) {
  const Value& strings = args.input(0);
  Value& out = args.output(0, strings.shape());
  auto& buffer = args.scratch<std::string>();
  for (int64_t i = 0; i < strings.size(); ++i) out.append_string(f(strings.string(i), buffer));
}

/// Fills the result with f(string) for each string.
template <class F>
void measure_strings(KernelArgs& args, const F& f) {
  const Value& strings = args.input(0);
  const auto out = args.output(0, strings.shape()).mutable_data<decltype(f(std::string_view()))>();
  for (int64_t i = 0; i < strings.size(); ++i) out[i] = f(strings.string(i));
}

}  // namespace reckon
