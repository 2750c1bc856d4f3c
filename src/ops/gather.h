#pragma once

#include "graph/node.h"

namespace reckon {

/// The attributes of GatherV2 and its gradient, checked and counted from the front.
struct GatherAxes {
  int batch_dims;
  int axis;
};

GatherAxes gather_axes(const Node& node, const Shape& params, const Shape& indices);

}  // namespace reckon
