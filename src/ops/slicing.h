// Where the ops of slicing.cc find their elements.
#pragma once

#include "graph/node.h"
#include "ops/strided.h"

namespace reckon {

/// A result's shape, and where in the input its elements are. The view means nothing while sizes are unknown.
struct Walk {
  Shape shape;
  StridedView view;

  void add_axis(int64_t size, int64_t step) {
    shape.push_back(size);
    view.steps[shape.rank() - 1] = step;
  }
};

/// The walks of Transpose, ReverseV2 and StridedSlice over an input of this shape.
Walk transposed(const Node& node, const Shape& shape);
Walk reversed(const Node& node, const Shape& shape);
Walk sliced(const Node& node, const Shape& shape);

}  // namespace reckon
