#pragma once

#include "distribute/ps/exchange_ops.h"
#include "runtime/program.h"

namespace reckon::distribute {

/// Makes the markers of a synchronous step meet those of the other trainers, in an order that is the same for all.
/// `step` is the fetches that all trainers have. A marker that only one trainer's hook needs stays the identity.
void meet_on_server(Program& program, Remote& remote, const Tensors& step);

}  // namespace reckon::distribute
