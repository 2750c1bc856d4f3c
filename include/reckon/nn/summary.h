// What training shows in TensorBoard. The tag is `name` within the current scope. A summary costs nothing except in
// the steps that write it.
#pragma once

#include <string_view>

#include "reckon/graph/tensor.h"

namespace reckon::summary {

void scalar(std::string_view name, const Tensor& value);
void histogram(std::string_view name, const Tensor& values);

}  // namespace reckon::summary
