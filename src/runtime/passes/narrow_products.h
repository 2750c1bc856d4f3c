#pragma once

#include "runtime/program.h"

namespace reckon {

/// The gradient for a first layer's input is a product, of which only the embeddings' columns are read. This computes
/// just the range of columns that is.
void narrow_products(Program& program);

}  // namespace reckon
