#include "nn/alignment.h"

#include "base/messages.h"
#include "ops/defs.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

bool adds_axis_of_one(const Shape& longer, const Shape& shorter) {
  return shorter.has_rank() && longer.rank() == shorter.rank() + 1 &&
         longer.is_compatible_with(shorter.concatenate({1}));
}

}  // namespace

Tensor align_labels(const Tensor& labels, const Tensor& outputs) {
  const Shape &given = labels.shape(), &wanted = outputs.shape();
  if (!given.is_compatible_with(wanted) && !adds_axis_of_one(given, wanted) && !adds_axis_of_one(wanted, given)) {
    fail("Labels of shape {} do not go with outputs of shape {}. Reshape the labels, or change the number of outputs.",
         given, wanted);
  }
  return reshape_like(labels, outputs);
}

Tensor align_example_weights(const Tensor& weights, const Tensor& values) {
  if (!weights.defined()) return ones_like(values);
  Tensor aligned = cast(weights, values.dtype());
  if (adds_axis_of_one(aligned.shape(), values.shape())) return reshape_like(aligned, values);
  while (aligned.shape().rank() > 0 && aligned.shape().rank() < values.shape().rank()) {
    aligned = expand_dims(aligned, -1);
  }
  return broadcast_like(aligned, values);
}

}  // namespace reckon
