// What math.h has for sums, for products and extremes.
#pragma once

#include "reckon/ops/math.h"

namespace reckon {

/// Like `unsorted_segment_sum`. An empty segment has the dtype's lowest or highest finite number, and equal winners
/// share the gradient.
Tensor unsorted_segment_max(const Tensor& data, const Tensor& segment_ids, const Tensor& num_segments);
Tensor unsorted_segment_min(const Tensor& data, const Tensor& segment_ids, const Tensor& num_segments);
/// An empty segment has 1.
Tensor unsorted_segment_prod(const Tensor& data, const Tensor& segment_ids, const Tensor& num_segments);

/// As in TF 2.15, the gradient for an element that is 0 is 0.
Tensor cumprod(const Tensor& x, const CumsumOptions& options = {});

}  // namespace reckon
