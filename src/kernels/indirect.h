// A matrix product whose left operand is never laid out, as the windows of a convolution need not be.
#pragma once

#include <span>

#include "kernels/matrix.h"

namespace reckon::kernels {

/// out[places[i] + j] = Σₖ a[rows[i] + terms[k]] · b[k][j], for a `b` of at most `indirect_panel_width()` columns.
struct IndirectProduct {
  const float* a = nullptr;
  std::span<const int64_t> rows;
  std::span<const int64_t> terms;
  ConstMatrix b;
  float* out = nullptr;
  const int64_t* places = nullptr;
  bool resume = false;  ///< The sums start from what `out` holds.
};

int64_t indirect_panel_width();

/// Runs on one thread, and sums each element's terms one after the other.
void multiply_indirectly(const IndirectProduct& product);

/// Copies `from` to the rows of `to` that start at `first`, and zeroes the others.
void copy_with_margins(ConstMatrix from, int64_t first, Matrix to);

/// Cuts `from` into panels, which lie one after the other, each with rows of `indirect_panel_width()`.
void copy_to_panels(ConstMatrix from, float* to);

}  // namespace reckon::kernels
