// What a binding for another language needs beyond the rest: arrays in and out with one copy at most, scopes that do
// not follow C++'s blocks, and a look at the graph. A C++ program has no use for it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reckon/graph/graph.h"
#include "reckon/ops/variable.h"
#include "reckon/runtime/session.h"

namespace reckon::binding {

/// Constants, from their elements in row-major order.
Tensor from_bytes(DType dtype, const Shape& shape, std::span<const std::byte> elements);
Tensor from_strings(const Shape& shape, std::span<const std::string_view> elements);

/// The elements of a tensor that has a value, valid while it lives.
std::span<const std::byte> bytes_of(const Tensor& tensor);
std::vector<std::string_view> strings_of(const Tensor& tensor);
/// Whether nothing else refers to those elements, so that the holder of `tensor` may change them.
bool is_sole_owner(const Tensor& tensor);

/// A constant, if `tensor` is sure to have that value in every run that does not feed what it depends on. Otherwise not
/// defined. The shape of a tensor counts as a constant once it is fully known.
Tensor static_value(const Tensor& tensor);

/// Of the op that made the tensor.
std::string_view op_type(const Tensor& tensor);
Tensors op_inputs(const Tensor& tensor);
Tensors op_outputs(const Tensor& tensor);
/// The first result of each of the graph's ops, in the order in which they were made.
Tensors operations(const Graph& graph);
/// Makes the ops that lead to `results` again, in the graph that is being built, with `to` in the place of `from`.
/// Placeholders are shared, not made again.
Tensors recompute(const Tensors& results, const Tensors& from, const Tensors& to);
/// True also of a constant.
bool belongs_to(const Tensor& tensor, const Graph& graph);

/// A place for the binding's own state, which lives as long as the graph. A branch, a loop's body and a dataset's
/// function share that of the graph around them.
std::shared_ptr<void>& attachment(const Graph& graph);
/// The graph that is being built, or the outermost one around it.
Graph outermost_graph();

/// What the names of new nodes start with: nothing, or something that ends in a slash. Both need a graph.
std::string name_prefix();
void set_name_prefix(std::string prefix);

/// A variable with this full name, whatever VariableScope is open.
Variable make_variable(const Tensor& initial_value, const VariableOptions& options);
/// The variables of the graph that is being built, in the order of their creation, without the `first` ones.
Variables variables_from(size_t first);
/// Not defined for a variable that was made eagerly.
Tensor initial_value(const Variable& variable);
/// Gives each its initial value, in order, whether or not it has a value already.
void reinitialize(Session& session, const Variables& variables);

}  // namespace reckon::binding
