#pragma once

#include "reckon/columns/feature_column.h"
#include "reckon/ops/parsing.h"

namespace reckon {

/// What `parse_example` needs to give the features that these columns read. A numeric column's is a FixedLenFeature
/// with its shape and default, as float32 or int64; all others are VarLenFeatures, and a cross's raw keys are strings.
/// Throws InvalidArgument if two columns read one feature differently.
ParseSpec make_parse_example_spec(const FeatureColumns& feature_columns);

}  // namespace reckon
