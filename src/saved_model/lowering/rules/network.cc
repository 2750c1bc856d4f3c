// Activations, losses, convolution and pooling.
#include "ops/windows.h"
#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

// TF's ops take only the last axis.
Output lower_softmax(const Site& n) {
  const int64_t axis = n.integer("axis");
  if (axis < 0 ? axis == -1 : axis == n.rank(0) - 1) return same_op(n);
  const AttrValues keep{{"keep_dims", true}};
  const Output shifted = n[0] - op("Max", {n[0], axis}, keep), powers = op("Exp", {shifted});
  const Output total = op("Sum", {powers, axis}, keep);
  return n.name() == "Softmax" ? op("RealDiv", {powers, total}) : shifted - op("Log", {total});
}

Output lower_sigmoid_cross_entropy(const Site& n) {
  const Output labels = n[0], logits = n[1];
  return op("Relu", {logits}) - logits * labels + op("Log1p", {op("Exp", {0 - op("Abs", {logits})})});
}

Outputs lower_softmax_cross_entropy(const Site& n) {
  const Output matrix = reshape(n[1], op("Pack", {Outputs{size_of(n[0]), size_of(n[1], -1)}}));
  const Outputs results = multi_op(n.name(), {matrix, flatten(n[0])});
  return {reshape(results[0], shape_of(n[0])), reshape(results[1], shape_of(n[1]))};
}

AttrValues stride_attrs(const Site& n) {
  const Ints& steps = n.integers("steps");
  return {{"strides", Ints{1, steps[0], steps[1], 1}}, {"padding", n.flag("same") ? "SAME" : "VALID"}};
}

// TF's own depthwise ops refuse some strides and dilations. So depthwise filters become the diagonals of full ones.
Output same_channel(const Site& n) {
  const Output channels = indices_below(size_of(n[1], 2));
  return cast(op("Equal", {expand_dims(channels, 1), channels}), n.dtype());
}

Output full_filters(const Site& n) { return is_depthwise(n.node) ? n[1] * same_channel(n) : n[1]; }

Output lower_convolution(const Site& n) {
  AttrValues attrs = stride_attrs(n);
  attrs["dilations"] = Ints{1, n.integers("steps")[2], n.integers("steps")[3], 1};
  return op("Conv2D", {n[0], full_filters(n)}, attrs);
}

// On a CPU, TF's gradients have no dilation. So they get the filters with zeros between their taps.
struct DilatedFilters {
  explicit DilatedFilters(const Site& n)
      : steps{n.integers("steps")[2], n.integers("steps")[3], 1, 1},
        shape((shape_of(full_filters(n), DType::kInt32) - 1) * steps + 1) {}

  Ints origin = Ints(4, 0);
  Ints steps;
  Output shape;
};

Output lower_input_gradient(const Site& n) {
  const auto [origin, steps, shape] = DilatedFilters(n);
  const Output filters = op("StridedSliceGrad", {shape, origin, shape, steps, full_filters(n)});
  return op(n.name(), {shape_of(n[0], DType::kInt32), filters, n[2]}, stride_attrs(n));
}

Output lower_filter_gradient(const Site& n) {
  const auto [origin, steps, shape] = DilatedFilters(n);
  const Output full = op("StridedSlice", {op(n.name(), {n[0], shape, n[2]}, stride_attrs(n)), origin, shape, steps});
  return is_depthwise(n.node) ? op("Sum", {full * same_channel(n), 3}, {{"keep_dims", true}}) : full;
}

AttrValues pool_attrs(const Site& n) {
  AttrValues attrs = stride_attrs(n);
  attrs["ksize"] = Ints{1, n.shape("ksize")[0], n.shape("ksize")[1], 1};
  return attrs;
}

// Only a gradient uses the second result, so the slower op is left out of most graphs.
Outputs lower_max_pool(const Site& n) {
  AttrValues attrs = pool_attrs(n);
  const Output largest = op("MaxPool", {n[0]}, attrs);
  attrs["include_batch_in_index"] = true;
  // That op refuses an empty batch, so it gets one more image.
  const Output images = op("PadV2", {n[0], reshape(longs(Ints{0, 1, 0, 0, 0, 0, 0, 0}), Ints{4, 2}), 0});
  return {largest, part(multi_op("MaxPoolWithArgmax", {images}, attrs)[1], 0, -1)};
}

}  // namespace

Rules network_rules() {
  return {
      {"Relu Elu Sigmoid Softplus Tanh ReluGrad", same_op},
      {"BiasAdd", [](const Site& n) { return n.rank(0) >= 2 && n.rank(0) <= 4 ? same_op(n) : n[0] + n[1]; }},
      {"Softmax LogSoftmax", lower_softmax},
      {"SigmoidCrossEntropy", lower_sigmoid_cross_entropy},
      {"SparseSoftmaxCrossEntropyWithLogits", lower_softmax_cross_entropy},
      {"Conv2D", lower_convolution},
      {"Conv2DBackpropInput", lower_input_gradient},
      {"Conv2DBackpropFilter", lower_filter_gradient},
      {"MaxPool", lower_max_pool},
      {"AvgPool", [](const Site& n) { return op("AvgPool", {n[0]}, pool_attrs(n)); }},
      {"AvgPoolGrad",
       [](const Site& n) { return op("AvgPoolGrad", {shape_of(n[1], DType::kInt32), n[0]}, pool_attrs(n)); }},
  };
}

}  // namespace reckon::tf
