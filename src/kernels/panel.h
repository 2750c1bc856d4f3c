// The inner loops of matmul. They run on one thread, and leave it to the caller to keep their operands in cache.
#pragma once

#include "kernels/matrix.h"
#include "kernels/nonzeros.h"

namespace reckon::kernels {

/// What happens to a sum before it is stored; see Product.
struct Epilogue {
  const float* bias = nullptr;
  bool relu = false;
  ConstMatrix mask;

  /// The epilogue for the part of the output that starts at this row and column.
  [[nodiscard]] Epilogue from(int64_t row, int64_t col) const {
    Epilogue part = *this;
    if (bias != nullptr) part.bias += col;
    if (mask.data != nullptr) part.mask = {mask.row(row) + col, mask.rows - row, mask.cols - col, mask.stride};
    return part;
  }
};

/// out = op(a) · b, for a `b` so narrow that several rows of `out` fit in registers.
struct PanelProduct {
  ConstMatrix a;
  bool transpose_a = false;
  ConstMatrix b;
  bool resume = false;  ///< The sums start from what `out` holds.
  Epilogue epilogue;
  Matrix out;
};

/// The most vectors in a row of a panel.
inline constexpr int64_t kPanelVectors = 3;

/// The number of floats in one of this CPU's vectors.
int64_t vector_lanes();

/// Sums each element's terms one after the other, so no way of cutting a product into panels changes its bits.
void multiply_panel(const PanelProduct& product);

/// The fewest and most vectors in a row of a panel for the next function. Fewer sums would wait for each other.
inline constexpr int64_t kFewestSparseVectors = 6, kMostSparseVectors = 12;

/// The same sums, from the entries of op(a) in place of `product.a`. Each multiply-add loads a vector of `b`, which
/// should therefore fit in the first-level cache.
void multiply_sparse_panel(const Nonzeros& a, const PanelProduct& product);

/// out = a · column, where `column` is contiguous and at least a vector long, and `out` is one wide.
void multiply_column(ConstMatrix a, const float* column, const Epilogue& epilogue, Matrix out);

}  // namespace reckon::kernels
