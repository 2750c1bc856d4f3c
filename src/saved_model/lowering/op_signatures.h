// The TensorFlow ops that an export may hold, and what a graph has to say of each.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/graph_def.h"

namespace reckon::tf {

/// An input or a result, or a list of them.
struct Port {
  std::string name;  ///< Only a result's matters.
  std::string type;  ///< The attribute that holds it, unless it is `fixed`.
  std::optional<Type> fixed;
  std::string count;      ///< For a list of one type, the attribute that holds its length.
  bool is_mixed = false;  ///< A list, whose attribute holds a type for each.
};

struct OpSignature {
  std::vector<Port> inputs;
  std::vector<Port> results;
};

/// Throws std::logic_error unless there is such an op, with that many inputs.
const OpSignature& signature_of(std::string_view op, size_t inputs);

}  // namespace reckon::tf
