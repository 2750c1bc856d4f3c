#pragma once

#include <span>

#include "kernels/matrix.h"

namespace reckon::kernels {

/// For each example, a list of table rows with a factor for each. Example i has the entries from row_splits[i] to
/// row_splits[i + 1], and row_splits[0] need not be 0. The caller has checked that the ids are inside the table.
struct Bags {
  std::span<const int64_t> ids;
  std::span<const int64_t> row_splits;
  std::span<const float> scales;
};

/// out[i] = Σⱼ scales[j] · table[ids[j]] over example i's entries; with `accumulate`, added to what `out` holds.
void sum_bags(ConstMatrix table, const Bags& bags, Matrix out, bool accumulate);

/// The transpose: table[ids[j]] += scales[j] · upstream[i], in the order of the entries.
void scatter_bags(ConstMatrix upstream, const Bags& bags, Matrix table);

}  // namespace reckon::kernels
