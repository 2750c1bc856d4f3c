#include "graph/describe.h"

#include <fmt/format.h>

namespace reckon {

std::string describe(const Nest& structure) {
  if (structure.is_none()) return "nothing";
  if (structure.kind() == Nest::Kind::kRagged) return fmt::format("ragged {}", structure.ragged().values.dtype());
  if (structure.kind() == Nest::Kind::kTensor) {
    return fmt::format("{} {}", structure.tensor().dtype(), structure.tensor().shape());
  }
  const bool is_map = structure.kind() == Nest::Kind::kMap;
  std::string text = is_map ? "{" : "(";
  for (size_t i = 0; i < structure.items().size(); ++i) {
    if (i > 0) text += ", ";
    if (is_map) text += structure.keys()[i] + ": ";
    text += describe(structure.items()[i]);
  }
  return text + (is_map ? "}" : ")");
}

}  // namespace reckon
