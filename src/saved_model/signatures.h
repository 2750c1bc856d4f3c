// The part of a graph that is exported, as its signatures hold it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "graph/node.h"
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

/// Such a signature is only in Reckon's own graph, and is not listed.
inline bool is_private_signature(std::string_view key) { return key.starts_with('.'); }

/// The tensors of a nest by the names that a signature gives them: a map's keys, joined by slashes, and `bare_name`
/// for what is not in a map.
NamedTensors name_tensors(const Nest& nest, const std::string& bare_name);
Tensors tensors_of(const NamedTensors& named);

/// `outputs` with their default, or one that gives `predictions` if there are none.
ExportOutputs complete_outputs(ExportOutputs outputs, const Nest& predictions);

/// A signature for each of `outputs` that these inputs allow, with `prefix` before its key. It holds a copy of the
/// nodes between the two, with placeholders for inputs. Throws Unimplemented for an op that cannot be exported.
Signatures make_signatures(const Nest& inputs, const ExportOutputs& outputs, const std::string& prefix = "");

/// Each after its inputs, and after the nodes of its branches or loop.
std::vector<NodePtr> nodes_of(const Signatures& signatures);

}  // namespace reckon
