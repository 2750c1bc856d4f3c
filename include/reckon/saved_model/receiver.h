// What an export takes. A receiver function stands where an input function does in training: it makes placeholders,
// and from them the features of the model function.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "reckon/graph/nest.h"
#include "reckon/ops/parsing.h"

namespace reckon {

struct ServingInputReceiver {
  Nest features;  ///< The model function gets them as they are, so a single tensor stays one.
  /// The placeholders that a caller feeds: a map of them, or one, which is named "input". A ragged one is fed as
  /// "NAME.values" and "NAME.row_splits".
  Nest receiver_tensors;
  /// Other sets of tensors that a caller may feed instead. Each gives the signatures again, as "NAME:KEY".
  std::map<std::string, Nest> receiver_tensors_alternatives;
};

/// Runs once for each export, inside a new graph.
using ServingInputReceiverFn = std::function<ServingInputReceiver()>;

/// Takes a vector of serialized Examples, named "examples", and parses them. Unset `default_batch_size`: any.
///   build_parsing_serving_input_receiver_fn(make_parse_example_spec(columns))
ServingInputReceiverFn build_parsing_serving_input_receiver_fn(
    ParseSpec feature_spec, std::optional<int64_t> default_batch_size = std::nullopt);

/// Takes the features themselves. The first size of each shape is that of the batch, and is replaced.
///   build_raw_serving_input_receiver_fn({{"x", {DType::kFloat32, {-1, 4}}}})
ServingInputReceiverFn build_raw_serving_input_receiver_fn(std::map<std::string, TensorType> features,
                                                           std::optional<int64_t> default_batch_size = std::nullopt);
/// The same for features like these, such as a batch of the input: a map of tensors or ragged tensors, or one tensor.
ServingInputReceiverFn build_raw_serving_input_receiver_fn(const Nest& features,
                                                           std::optional<int64_t> default_batch_size = std::nullopt);

}  // namespace reckon
