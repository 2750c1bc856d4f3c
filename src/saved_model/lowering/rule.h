// What a lowering is: a function from one of Reckon's nodes to TF's tensors for its results. Each family of ops has a
// file with a table of them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "graph/op.h"
#include "saved_model/lowering/idioms.h"

namespace reckon::tf {

class Handles;

/// A rule's view of its node.
struct Site {
  const Node& node;
  Outputs inputs;
  const Handles& handles;

  Output operator[](size_t input) const { return inputs[input]; }
  [[nodiscard]] std::string_view name() const { return node.op->name; }
  /// Of the first result.
  [[nodiscard]] DType dtype() const { return node.types[0].dtype; }
  /// Shape::kUnknown if it is not known.
  [[nodiscard]] int rank(size_t input) const { return node.shape(input).rank(); }

  [[nodiscard]] bool flag(std::string_view attr) const { return node.attrs.get<bool>(attr); }
  [[nodiscard]] int64_t integer(std::string_view attr) const { return node.attrs.get<int64_t>(attr); }
  [[nodiscard]] double real(std::string_view attr) const { return node.attrs.get<double>(attr); }
  [[nodiscard]] const Ints& integers(std::string_view attr) const { return node.attrs.get<Ints>(attr); }
  [[nodiscard]] const Shape& shape(std::string_view attr) const { return node.attrs.get<Shape>(attr); }
  [[nodiscard]] const std::string& text(std::string_view attr) const { return node.attrs.get<std::string>(attr); }
};

/// One of its functions is set.
struct Rule {
  Rule(std::string_view op_names, Output (*lower)(const Site&)) : ops(op_names), one(lower) {}
  Rule(std::string_view op_names, Outputs (*lower)(const Site&)) : ops(op_names), several(lower) {}

  std::string_view ops;  ///< Their names, between spaces.
  Output (*one)(const Site&) = nullptr;
  Outputs (*several)(const Site&) = nullptr;
};

using Rules = std::vector<Rule>;

Rules array_rules();
Rules column_rules();
Rules control_rules();
Rules math_rules();
Rules network_rules();
Rules numeric_rules();
Rules parsing_rules();
Rules random_rules();
Rules reduction_rules();
Rules string_rules();

/// Null if the op has none.
const Rule* find_rule(std::string_view op);

/// The rule of an op that TF has under the same name, with the same inputs and no attributes.
Output same_op(const Site& n);

/// Lowers nodes into the graph or function that is being built, each of them once.
class Translator {
 public:
  explicit Translator(const Handles& handles) : handles_(handles) {}

  void bind(const Tensor& placeholder, Output value) { lowered_[placeholder.node().get()] = {value}; }
  Outputs translate(const Tensors& roots);

 private:
  [[nodiscard]] Outputs counterparts(const Tensors& tensors) const;

  const Handles& handles_;
  std::map<const Node*, Outputs> lowered_;
};

}  // namespace reckon::tf
