// The structure of an element: a nest of tensors of which only the types count.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/describe.h"
#include "graph/node.h"
#include "reckon/graph/nest.h"

namespace reckon {

/// A tensor that has only a type.
Tensor stand_in(const TensorType& type);
/// `structure` around stand-ins of other types.
Nest with_types(const Nest& structure, const Types& types);

enum class Part { kDense, kRaggedValues, kRowSplits };
/// What each tensor of the flattened nest is.
std::vector<Part> parts_of(const Nest& nest);

/// The same tuples, keys and dtypes.
bool is_same_but_for_shapes(const Nest& a, const Nest& b);

/// Throws InvalidArgument, naming `source`, unless `given` fits what the user has declared.
void expect_fit(const Nest& given, const Nest& signature, std::string_view source);
/// The same for a nest with values, in which plain numbers first take the declared dtypes. Returns its tensors.
Tensors conform(const Nest& given, const Nest& signature, std::string_view source);

}  // namespace reckon
