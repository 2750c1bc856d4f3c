// Dropout, flattening, and a layer from a function.
#include "nn/layers/common.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon::layers {

Lambda::Lambda(Activation body, std::string name, std::string kind)
    : Lambda([body = std::move(body)](const Tensor& inputs, bool) { return body(inputs); }, std::move(name),
             std::move(kind)) {}

Tensor dropout(const Tensor& inputs, const DropoutOptions& options) {
  if (!may_be_training("dropout", options.training)) return inputs;
  return reckon::dropout(inputs,
                         options.training.has_value() ? options.rate : where(options.training, options.rate, 0));
}

Dropout::Dropout(const Tensor& rate)
    : Lambda([=](const Tensor& inputs, bool training) { return dropout(inputs, {rate, training}); }, "", "dropout") {}

Tensor flatten(const Tensor& inputs, DataFormat data_format) {
  const int rank = inputs.shape().rank();
  if (rank < 1) fail("flatten needs a shape [batch, ...] of a known rank, not {}.", inputs.shape());
  Tensor ordered = inputs;
  if (data_format == DataFormat::kChannelsFirst && rank > 2) {
    std::vector<int64_t> order{0};
    for (int axis = 2; axis < rank; ++axis) order.push_back(axis);
    order.push_back(1);
    ordered = transpose(inputs, order);
  }
  const int64_t width = inputs.shape().slice(1).num_elements();
  if (width > 0) return reshape(ordered, {inputs.shape()[0], width});
  Tensor rest = int64_t{1};
  for (int axis = 1; axis < rank; ++axis) rest = rest * dimension(inputs, axis);
  return reshape(ordered, {dimension(inputs, 0), rest});
}

Flatten::Flatten(DataFormat data_format)
    : Lambda([=](const Tensor& inputs) { return flatten(inputs, data_format); }, "", "flatten") {}

}  // namespace reckon::layers
