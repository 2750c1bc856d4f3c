#include "reckon/saved_model/receiver.h"

#include "base/messages.h"
#include "reckon/ops/control.h"

namespace reckon {
namespace {

int64_t size_of_batch(std::optional<int64_t> default_batch_size) {
  if (default_batch_size.value_or(1) < 1) fail("default_batch_size must be positive, not {}.", *default_batch_size);
  return default_batch_size.value_or(Shape::kUnknown);
}

Tensor batch_placeholder(const TensorType& type, int64_t rows, const std::string& name) {
  if (!type.shape.has_rank()) return placeholder(type.dtype, type.shape, name);
  return placeholder(type.dtype, type.shape.rank() == 0 ? Shape{rows} : type.shape.with(0, rows), name);
}

Nest placeholders_like(const Nest& like, int64_t rows, const std::string& name) {
  if (like.kind() == Nest::Kind::kTensor) return batch_placeholder(like.tensor().type(), rows, name);
  if (like.kind() == Nest::Kind::kRagged) {
    return RaggedTensor{placeholder(like.ragged().values.dtype(), {Shape::kUnknown}, name + ".values"),
                        placeholder(DType::kInt64, {rows == Shape::kUnknown ? rows : rows + 1}, name + ".row_splits")};
  }
  if (like.kind() != Nest::Kind::kMap) fail("A raw receiver takes features alone: a tensor, or a map of them.");
  Nest made;
  for (const std::string& key : like.keys()) made.set(key, placeholders_like(like.at(key), rows, key));
  return made;
}

}  // namespace

ServingInputReceiverFn build_parsing_serving_input_receiver_fn(ParseSpec feature_spec,
                                                               std::optional<int64_t> default_batch_size) {
  return [spec = std::move(feature_spec), rows = size_of_batch(default_batch_size)] {
    const Tensor examples = placeholder(DType::kString, {rows}, "input_example_tensor");
    return ServingInputReceiver{parse_example(examples, spec), {{"examples", examples}}};
  };
}

ServingInputReceiverFn build_raw_serving_input_receiver_fn(std::map<std::string, TensorType> features,
                                                           std::optional<int64_t> default_batch_size) {
  return [types = std::move(features), rows = size_of_batch(default_batch_size)] {
    Nest made;
    for (const auto& [key, type] : types) made.set(key, batch_placeholder(type, rows, key));
    return ServingInputReceiver{made, made};
  };
}

ServingInputReceiverFn build_raw_serving_input_receiver_fn(const Nest& features,
                                                           std::optional<int64_t> default_batch_size) {
  return [features, rows = size_of_batch(default_batch_size)] {
    const Nest made = placeholders_like(features, rows, "input");
    return ServingInputReceiver{made, made};
  };
}

}  // namespace reckon
