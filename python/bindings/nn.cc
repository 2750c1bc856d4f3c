// The ops of neural networks, and the arithmetic of layers and initializers.
#include "reckon/ops/nn.h"

#include "casters.h"
#include "reckon/nn/initializers.h"
#include "reckon/nn/layers.h"
#include "reckon/nn/normalization.h"
#include "reckon/ops/convolution_variants.h"

namespace reckon::python {
namespace {

using HeightAndWidth = std::pair<int64_t, int64_t>;
using OptionalSeed = std::optional<uint64_t>;

Size2 size2(HeightAndWidth size) { return {size.first, size.second}; }

void bind_windows(nb::module_& m) {
  nb::enum_<Padding>(m, "Padding").value("VALID", Padding::kValid).value("SAME", Padding::kSame);
  nb::enum_<DataFormat>(m, "DataFormat")
      .value("CHANNELS_LAST", DataFormat::kChannelsLast)
      .value("CHANNELS_FIRST", DataFormat::kChannelsFirst);
  nb::class_<Conv2dOpOptions>(m, "Conv2dOpOptions")
      .def("__init__",
           [](Conv2dOpOptions* self, HeightAndWidth strides, Padding padding, DataFormat format, HeightAndWidth rates) {
             new (self) Conv2dOpOptions{size2(strides), padding, format, size2(rates)};
           });
  m.def("conv2d", conv2d);
  m.def("conv2d_transpose", conv2d_transpose);
  m.def("depthwise_conv2d", depthwise_conv2d);
  for (const auto& [name, pool] : {std::pair("max_pool2d", max_pool2d), std::pair("avg_pool2d", avg_pool2d)}) {
    m.def(name, [pool](const Tensor& input, HeightAndWidth ksize, HeightAndWidth strides, Padding padding,
                       DataFormat format) { return pool(input, size2(ksize), size2(strides), {padding, format}); });
  }
}

void bind_activations(nb::module_& m) {
  const std::initializer_list<std::pair<const char*, Tensor (*)(const Tensor&)>> unary{
      {"relu", relu},       {"relu6", relu6}, {"elu", elu},           {"selu", selu},
      {"gelu", gelu},       {"swish", swish}, {"softplus", softplus}, {"softsign", softsign},
      {"sigmoid", sigmoid}, {"tanh", tanh},   {"softmax", softmax},   {"log_softmax", log_softmax},
      {"l2_loss", l2_loss},
  };
  for (const auto& [name, function] : unary) m.def(name, function);
  m.def("softmax_along", softmax_along);
  m.def("log_softmax_along", log_softmax_along);
  m.def("sigmoid_cross_entropy_with_logits", sigmoid_cross_entropy_with_logits);
  m.def("softmax_cross_entropy_with_logits", softmax_cross_entropy_with_logits);
  m.def("sparse_softmax_cross_entropy_with_logits", sparse_softmax_cross_entropy_with_logits);
}

void bind_layer_arithmetic(nb::module_& m) {
  m.def("bias_add", bias_add);
  m.def("zero_fraction", zero_fraction);
  m.def("embedding_lookup", embedding_lookup, "params"_a, "ids"_a, "max_norm"_a.none());
  m.def("flatten", layers::flatten);
  m.def("dropout", [](const Tensor& x, const Tensor& rate, const std::optional<Sizes>& noise_shape, OptionalSeed seed) {
    return dropout(x, rate, {noise_shape.value_or(Sizes()), seed});
  });
  m.def("moments", [](const Tensor& x, const std::vector<int64_t>& axes, bool keepdims) {
    const auto [mean, variance] = moments(x, axes, {keepdims});
    return std::pair(mean, variance);
  });
  m.def("standardize", [](const Tensor& x, const std::vector<int64_t>& axes, double epsilon) {
    return standardize(x, axes, epsilon);
  });
  m.def(
      "batch_normalize",
      [](const Tensor& inputs, const Tensor& gamma, const Tensor& beta, const Variable& mean, const Variable& variance,
         int64_t axis, double momentum, double epsilon, const Tensor& training, bool fused) {
        const auto [outputs, updates] =
            batch_normalize(inputs, {gamma, beta, mean, variance}, {axis, momentum, epsilon, training, fused});
        return std::pair(outputs, updates);
      },
      nb::sig("def batch_normalize(inputs: Tensor, gamma: Tensor | None, beta: Tensor | None, mean: Variable, "
              "variance: Variable, axis: int, momentum: float, epsilon: float, training: Tensor, fused: bool, /) -> "
              "tuple[Tensor, list[Tensor]]"));
}

void bind_initializers(nb::module_& m) {
  nb::enum_<Fan>(m, "Fan").value("FAN_IN", Fan::kIn).value("FAN_OUT", Fan::kOut).value("FAN_AVG", Fan::kAverage);
  nb::enum_<Distribution>(m, "Distribution")
      .value("TRUNCATED_NORMAL", Distribution::kTruncatedNormal)
      .value("UNTRUNCATED_NORMAL", Distribution::kUntruncatedNormal)
      .value("UNIFORM", Distribution::kUniform);
  m.def("variance_scaling_initializer",
        [](const Shape& shape, DType dtype, double scale, Fan mode, Distribution distribution, OptionalSeed seed) {
          return variance_scaling_initializer({scale, mode, distribution, seed})(shape, dtype);
        });
}

}  // namespace

void bind_nn(nb::module_& m) {
  bind_windows(m);
  bind_activations(m);
  bind_layer_arithmetic(m);
  bind_initializers(m);
}

}  // namespace reckon::python
