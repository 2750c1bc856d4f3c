#pragma once

#include <optional>

#include "report/analysis/hashing.h"
#include "report/analysis/subject.h"

namespace reckon::report {

/// Of the model's linear part, if it has one. A regressor's are in the label's units.
std::optional<Weights> largest_weights(const Subject& subject, const HashedValues& hashed);

/// Of the whole model, without what its optimizers keep.
int64_t count_parameters(const Subject& subject);

}  // namespace reckon::report
