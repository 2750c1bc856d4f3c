// Exports' own graphs, as serialized messages.
#pragma once

#include <map>

#include "fuzz/target.h"
#include "tensor/value.h"

namespace reckon::fuzz {

struct SampleGraphs {
  Inputs graphs;                           ///< Each is small, and each op that an export may hold is in one.
  std::map<std::string, Value> variables;  ///< Of all of them.
};
const SampleGraphs& sample_graphs();

/// What a sample takes for the input of this name, where each size that is open is 2.
std::string sample_text(std::string_view input, int64_t element);

/// With one thing changed: an op, an input, an attribute, a constant, a variable, a body or a signature.
std::string mutate_graph(std::string_view graph, uint32_t seed);

}  // namespace reckon::fuzz
