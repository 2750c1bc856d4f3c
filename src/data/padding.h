#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/record.h"
#include "reckon/data/options.h"

namespace reckon {

/// How padded_batch pads one dense tensor.
struct PaddedPart {
  std::string name;  ///< For errors.
  Shape shape;       ///< An unknown size is the longest in each batch.
  Value filler;

  /// Stacks the tensor that each reader has come to, and moves the readers past it.
  void stack(const TensorType& type, std::span<Unpacker> readers, Value& out) const;
};

/// One for each tensor of the flattened structure; those of a ragged one mean nothing. Throws InvalidArgument.
std::vector<PaddedPart> paddings_for(const Nest& structure, const PaddedBatchOptions& options);

}  // namespace reckon
