// The rows of ragged tensors as lists, in ops that can be exported.
#pragma once

#include <string>

#include "reckon/graph/tensor.h"

namespace reckon::job {

Tensor lengths_of(const RaggedTensor& lists);
/// For each item, the number of its list.
Tensor rows_of_items(const Tensor& row_splits);

/// The items for which `mask` is true.
RaggedTensor keep_items(const RaggedTensor& lists, const Tensor& mask);

/// Lists of these `lengths`. An empty one is filled from the vector `filler`, whose last element repeats, and a length
/// of 0 empties any. Another difference is an error that names `field`, and ends with "and needs" and `need`.
RaggedTensor fit_lengths(const RaggedTensor& lists, const Tensor& lengths, const Tensor& filler,
                         const std::string& field, const std::string& need);

/// A vector with the item of each list, or the scalar `absent`. A longer list is an error that names `field`.
Tensor only_items(const RaggedTensor& lists, const Tensor& absent, const std::string& field);

}  // namespace reckon::job
