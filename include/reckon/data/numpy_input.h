#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "reckon/data/dataset.h"

namespace reckon {

struct NumpyInputOptions {
  int64_t batch_size = 128;
  std::optional<int64_t> num_epochs = 1;  ///< Unset: for ever. A batch may span two epochs.
  bool shuffle = false;                   ///< All the rows, anew in each epoch.
};

/// An input function over tensors in memory, which stands for TF's pandas_input_fn too. `x` is a tensor or a map of
/// them, and so is `y` if there are labels. Throws InvalidArgument at once unless all have equally many rows.
///   estimator.train(numpy_input_fn({{"age", ages}}, incomes, {.num_epochs = 10, .shuffle = true}));
std::function<Dataset()> numpy_input_fn(const Nest& x, const Nest& y = {}, const NumpyInputOptions& options = {});

}  // namespace reckon
