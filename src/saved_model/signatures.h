// The part of a graph that is exported, as its signatures hold it.
#pragma once

#include <map>
#include <string>

#include "reckon/saved_model/export_output.h"
#include "reckon/saved_model/signature.h"

namespace reckon {

using NamedTensors = std::map<std::string, Tensor>;

struct Signature {
  std::string method_name;
  NamedTensors inputs;
  NamedTensors outputs;
};

/// They may share nodes, or come from several graphs, in which variables of one name are one variable.
using Signatures = std::map<std::string, Signature>;

}  // namespace reckon
