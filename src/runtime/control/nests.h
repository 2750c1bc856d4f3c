// The checks and list handling that `cond` and `while_loop` share.
#pragma once

#include "graph/describe.h"
#include "graph/op.h"
#include "reckon/graph/nest.h"

namespace reckon {

/// Both throw InvalidArgument, naming `op`, unless the predicate is one bool.
void expect_predicate(const TensorType& predicate, std::string_view op);
bool is_true(const Value& predicate, std::string_view op);

/// Whether two nests differ only in their tensors.
bool have_same_structure(const Nest& a, const Nest& b);

Tensors joined(Tensors first, const Tensors& second);
Types types_of(const Tensors& tensors);
Tensors only_floats(Tensors tensors);
/// The inverse of `only_floats(like)`, with the gaps not defined.
Tensors spread_over_floats(const Tensors& values, const Tensors& like);
/// `GradArgs::needs` for `count` inputs, from `first` on.
std::vector<bool> needed_among(const GradArgs& args, size_t first, size_t count);
/// The gradient for each float result of a node, with zeros where none arrived.
Tensors float_upstream(const GradArgs& args);

}  // namespace reckon
