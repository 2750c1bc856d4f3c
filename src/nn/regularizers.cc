#include "reckon/nn/regularizers.h"

#include <cmath>

#include "base/messages.h"
#include "nn/placement.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

Regularizer penalize(double scale, Tensor (*measure)(const Tensor&)) {
  if (!(scale >= 0 && std::isfinite(scale))) {
    fail("A regularizer's scale is {}; it must be finite and not negative.", scale);
  }
  return [=](const Tensor& weights) { return scale * reduce_sum(measure(weights)); };
}

}  // namespace

Regularizer l1_regularizer(double scale) { return penalize(scale, abs); }

Regularizer l2_regularizer(double scale) { return penalize(scale, square); }

Tensor losses::get_regularization_loss(std::string_view scope) { return total_penalty(all_variables(scope)); }

}  // namespace reckon
