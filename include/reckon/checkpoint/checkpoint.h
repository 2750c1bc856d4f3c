// Reading checkpoints, which are in TF's format. A `checkpoint` argument is a prefix such as "model/model.ckpt-100",
// or a model folder, for its newest one. They throw NotFound, or DataLoss for a damaged file.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "reckon/graph/tensor.h"

namespace reckon {

/// The prefix of the newest checkpoint in a model folder, if there is one.
std::optional<std::string> latest_checkpoint(const std::string& model_dir);

std::map<std::string, Shape> list_variables(const std::string& checkpoint);

Tensor load_variable(const std::string& checkpoint, const std::string& name);

}  // namespace reckon
