#pragma once

#include "distribute/ps/exchange_ops.h"
#include "runtime/program.h"

namespace reckon::distribute {

/// Replaces the program's uses of the servers' variables with as few exchanges as their order allows. A usual step has
/// two: one that pulls the weights and the rows that its batch touches, and one that pushes the gradients.
/// `rows` is the number in the batch if the program is a step of training, and otherwise not defined.
void exchange_with_servers(Program& program, Remote& remote, const Tensor& rows);

}  // namespace reckon::distribute
