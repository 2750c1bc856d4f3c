#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/messages.h"
#include "graph/attrs.h"
#include "graph/resource.h"
#include "reckon/graph/tensor.h"
#include "reckon/tensor/device.h"
#include "tensor/value.h"

namespace reckon {

struct OpDef;

/// One use of an op. A node owns its inputs, so a tensor keeps alive all that it was computed from. Nodes of a Graph
/// never change; passes change their own copies.
struct Node {
  const OpDef* op = nullptr;
  Tensors inputs;
  Attrs attrs;
  Resources resources;
  Tensors control_inputs;
  Types types;    ///< One for each result. There is always one, if only of kVoid.
  Values values;  ///< Only a constant has them. The result of an eager op is a constant.
  std::string name;
  std::optional<Device> device;  ///< Of the DeviceScope that it was made in.
  uint64_t graph_id = 0;         ///< 0 for a constant, which any graph may use.
  int64_t sequence = 0;          ///< Grows with each node made, so inputs come before their users.

  Node() = default;
  Node(const Node&) = default;
  Node& operator=(const Node&) = delete;
  ~Node();

  [[nodiscard]] bool is(const OpDef& def) const { return op == &def; }
  [[nodiscard]] DType dtype(size_t input) const { return inputs[input].dtype(); }
  [[nodiscard]] const Shape& shape(size_t input) const { return inputs[input].shape(); }

  /// Throws InvalidArgument, after the op's name.
  template <class... Args>
  [[noreturn]] void reject(fmt::format_string<Args...> pattern, Args&&... args) const {
    reject_with(fmt::vformat(pattern.str, fmt::make_format_args(args...)));
  }

 private:
  [[noreturn]] void reject_with(const std::string& reason) const;
};

using NodePtr = std::shared_ptr<Node>;

/// Identifies a tensor, for maps. (Tensor itself has no comparisons, since they would read as element-wise ones.)
using TensorId = std::pair<const Node*, int>;
inline TensorId id_of(const Tensor& tensor) { return {tensor.node().get(), tensor.index()}; }
std::vector<TensorId> ids_of(const Tensors& tensors);

Tensors outputs_of(const NodePtr& node);

NodePtr make_constant(Values values);
/// A constant: a tensor that has `value`.
Tensor to_tensor(Value value);
Tensors to_tensors(const Values& values);
/// Throws FailedPrecondition unless the tensor has one.
const Value& value_of(const Tensor& tensor);

/// A number that was written as a C++ literal becomes a scalar of `dtype`, if that can hold it. Any other tensor is
/// returned as it is.
Tensor adapt_literal(const Tensor& tensor, DType dtype);
bool is_literal(const Tensor& tensor);

}  // namespace reckon
