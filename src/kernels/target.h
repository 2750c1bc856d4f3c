#pragma once

#include <string_view>

namespace reckon::kernels {

/// Highway's name for the instructions that the kernels use on this CPU, such as "AVX2". "AVX3" is AVX-512.
std::string_view dispatched_target();

}  // namespace reckon::kernels
