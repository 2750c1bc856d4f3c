#pragma once

#include "reckon/models/models.h"

namespace reckon {

/// Binary for two classes, with one logit; otherwise multi-class.
AnyHead make_head(const ClassifierOptions& options);
AnyHead make_head(const RegressorOptions& options);

}  // namespace reckon
