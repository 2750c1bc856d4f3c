// Winograd's F(2×2, 3×3), after Lavin and Gray: a cell of 2 by 2 results takes 16 products for each pair of channels,
// where the definition takes 36. Its transforms only add and halve, so it rounds about as the definition does.
#pragma once

#include "kernels/sweep.h"

namespace reckon::kernels {

/// Whether the windows are 3 by 3 and a pixel apart, with enough channels to repay the transforms. The batch plays no
/// part, so an image has the same result in any.
bool suits_winograd(const SweepSizes& sizes);

void convolve_by_winograd(const SweepSizes& sizes, const float* source, const SweepFilters& filters, float* target);

/// The gradient of the filters, from that of the target.
void correlate_by_winograd(const SweepSizes& sizes, const float* source, const float* target, float* filters);

}  // namespace reckon::kernels
