// What the ops that parse Examples and SequenceExamples share.
#pragma once

#include <string>

#include "graph/node.h"
#include "reckon/ops/parsing.h"

namespace reckon {

/// Checks that an Example can hold the feature `key`.
void expect_storable(std::string_view key, DType dtype);
/// Checks for a vector of examples, or a scalar; with the attribute "single", only for a scalar.
void expect_examples(const Node& node, const Shape& shape);
/// For errors: "example 3 of the batch".
std::string name_of_example(const Value& examples, int64_t row);

/// A feature of an Example, cut into steps.
Tensor parse_padded_feature(const Tensor& serialized, const std::string& key, const FixedLenSequenceFeature& feature,
                            bool is_single);

}  // namespace reckon
