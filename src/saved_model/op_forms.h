#pragma once

#include "graph/node.h"

namespace reckon {

/// Checks that a node from a file has its op's inputs, attributes and variables. A shape rule takes those on trust, as
/// the library's own function gives them. The op is a placeholder or one of `exportable_ops`, without its bodies.
/// Throws InvalidArgument, and Unimplemented for an attribute that the op does not have yet.
void check_form(const Node& node);

}  // namespace reckon
