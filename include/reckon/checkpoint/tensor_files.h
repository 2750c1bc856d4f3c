// Checkpoints as plain files. These leave their folder's list of checkpoints alone, which a Saver keeps.
#pragma once

#include <map>
#include <string>

#include "reckon/graph/tensor.h"

namespace reckon {

/// Writes tensors that have values, so that a CheckpointReader of `prefix` finds them. Makes the folder if need be.
void write_checkpoint(const std::string& prefix, const std::map<std::string, Tensor>& tensors);

/// Deletes the files of one checkpoint.
void remove_checkpoint(const std::string& prefix);

}  // namespace reckon
