// Activations, biases and statistics.
#include "reckon/ops/nn.h"

#include <ATen/ops/softplus.h>

#include <cmath>
#include <numbers>

#include "ops/aten_kernels.h"
#include "ops/broadcast.h"
#include "ops/defs.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

Tensors relu_gradient(const Tensor& upstream, const Tensor& result) { return {make_op(kReluGrad, {upstream, result})}; }

const OpDef kSigmoid{
    .name = "Sigmoid",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.sigmoid(); }, [](float x) { return 1 / (1 + std::exp(-x)); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * args.output() * (1 - args.output())}; },
};

const OpDef kTanh{
    .name = "Tanh",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.tanh(); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * (1 - square(args.output()))}; },
};

const OpDef kElu{
    .name = "Elu",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.where(x.gt(0), x.expm1()); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * minimum(args.output() + 1, 1)}; },
};

const OpDef kSoftplus{
    .name = "Softplus",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return at::softplus(x); }),
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream() * sigmoid(args.input(0))}; },
};

void expect_bias(const Node& node, const Shape& x, const Shape& bias) {
  if (x.rank() == 0 || !bias.is_compatible_with({x.back()})) {
    node.reject("the bias must be a vector as long as the last axis of {}, not of shape {}.", x, bias);
  }
}

}  // namespace

const OpDef kRelu{
    .name = "Relu",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.relu(); }, [](float x) { return x < 0 ? 0 : x; }),
    .gradient = [](const GradArgs& args) { return relu_gradient(args.upstream(), args.output()); },
};

const OpDef kReluGrad{
    .name = "ReluGrad",
    .infer = broadcast_numbers,
    .kernel = binary_kernel<Floats>([](auto g, auto y) { return y > 0 ? g : 0; }),
    .gradient = [](const GradArgs& args) { return relu_gradient(args.upstream(), args.input(1)); },
};

const OpDef kBiasAdd{
    .name = "BiasAdd",
    .infer =
        [](const Node& node) {
          expect_same_dtype(node, 0, 1);
          expect_bias(node, node.shape(0), node.shape(1));
          return same_as_float_input(node);
        },
    .kernel =
        [add = binary_kernel<Floats>(std::plus())](KernelArgs& args) {
          expect_bias(args.node(), args.input(0).shape(), args.input(1).shape());
          add(args);
        },
    .gradient = [](const GradArgs& args) { return Tensors{args.upstream(), bias_gradient(args.upstream())}; },
};

Tensor relu(const Tensor& x) { return make_op(kRelu, {x}); }
Tensor relu6(const Tensor& x) { return minimum(6, relu(x)); }
Tensor leaky_relu(const Tensor& x) { return maximum(0.2 * x, x); }
Tensor elu(const Tensor& x) { return make_op(kElu, {x}); }
Tensor gelu(const Tensor& x) { return 0.5 * x * (1 + erf(x / std::numbers::sqrt2)); }
Tensor swish(const Tensor& x) { return x * sigmoid(x); }
Tensor softplus(const Tensor& x) { return make_op(kSoftplus, {x}); }
Tensor softsign(const Tensor& x) { return x / (1 + abs(x)); }
Tensor sigmoid(const Tensor& x) { return make_op(kSigmoid, {x}); }
Tensor tanh(const Tensor& x) { return make_op(kTanh, {x}); }

Tensor selu(const Tensor& x) {
  constexpr double kScale = 1.0507009873554805, kAlpha = 1.6732632423543772;
  return kScale * where(less(x, 0), kAlpha * elu(x), x);
}

Tensor bias_add(const Tensor& x, const Tensor& bias, DataFormat data_format) {
  if (data_format == DataFormat::kChannelsLast || known_rank("bias_add", x) <= 2) return make_op(kBiasAdd, {x, bias});
  if (!bias.shape().is_compatible_with({x.shape()[1]})) {
    fail("bias_add: the bias must be a vector as long as axis 1 of {}, not of shape {}.", x.shape(), bias.shape());
  }
  Tensors sizes(x.shape().rank() - 1, 1);
  sizes[0] = dimension(x, 1);
  return x + reshape(bias, sizes);
}

MeanAndVariance moments(const Tensor& x, const Axes& axes, const MomentsOptions& options) {
  const Tensor mean = reduce_mean(x, {axes, /*keepdims=*/true});
  const Tensor variance = reduce_mean(squared_difference(x, mean), {axes, options.keepdims});
  return {reshape_like(mean, variance), variance};
}

Tensor l2_loss(const Tensor& x) { return reduce_sum(square(x)) / 2; }

OpList nn_ops() { return {&kSigmoid, &kTanh, &kElu, &kSoftplus, &kRelu, &kReluGrad, &kBiasAdd}; }

}  // namespace reckon
