// The ops of each file that an export may hold. It stores them by name, with their attributes, so those are a file
// format: an op may gain an optional attribute, but must go on meaning what it meant.
#pragma once

#include "graph/op.h"

namespace reckon {

OpList arithmetic_ops();
OpList bitwise_ops();
OpList broadcast_ops();
OpList cast_ops();
OpList concat_ops();
OpList control_ops();
OpList convolution_ops();
OpList crop_ops();
OpList debugging_ops();
OpList einsum_ops();
OpList encoding_ops();
OpList gather_ops();
OpList ids_ops();
OpList keyed_ops();
OpList linalg_ops();
OpList logic_ops();
OpList math_ops();
OpList matmul_ops();
OpList nn_ops();
OpList numerals_ops();
OpList parse_csv_ops();
OpList parse_example_ops();
OpList parse_raw_ops();
OpList parse_sequence_ops();
OpList pooling_ops();
OpList ragged_ops();
OpList random_ops();
OpList reduce_ops();
OpList reduction_ops();
OpList regex_ops();
OpList scan_ops();
OpList segments_ops();
OpList shape_ops();
OpList slicing_ops();
OpList softmax_ops();
OpList sorting_ops();
OpList sparse_ops();
OpList special_ops();
OpList stateless_ops();
OpList strings_ops();
OpList variable_ops();

}  // namespace reckon
