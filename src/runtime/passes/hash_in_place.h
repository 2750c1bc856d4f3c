#pragma once

#include "runtime/program.h"

namespace reckon {

/// Where strings lose their missing values only to be hashed, this hashes them where they lie and copies none.
void hash_in_place(Program& program);

}  // namespace reckon
