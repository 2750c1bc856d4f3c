// Activations, biases and cross-entropies.
#include "reckon/ops/nn.h"

#include <ATen/ops/softplus.h>

#include <cmath>
#include <numbers>

#include "ops/aten_kernels.h"
#include "ops/defs.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

Types two_floats_of_one_shape(const Node& node) {
  expect_float(node, 0);
  expect_same_dtype(node, 0, 1);
  return {{node.dtype(0), merge_shapes(node, node.shape(0), node.shape(1))}};
}

Kernel without_broadcasting(Kernel kernel) {
  return [kernel = std::move(kernel)](KernelArgs& args) {
    merge_shapes(args.node(), args.input(0).shape(), args.input(1).shape());
    kernel(args);
  };
}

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

Tensor softmax_gradient(const Tensor& upstream, const Tensor& result) {
  return (upstream - reduce_sum(upstream * result, {.axis = {-1}, .keepdims = true})) * result;
}

const OpDef kSoftmax{
    .name = "Softmax",
    .infer = same_as_float_input,
    .kernel = unary_kernel([](Aten x) { return x.softmax(-1); }),
    .gradient = [](const GradArgs& args) { return Tensors{softmax_gradient(args.upstream(), args.output())}; },
};

// max(x, 0) − x·z + log(1 + exp(−|x|)), which overflows for no x. One op, because the pieces' gradients are wrong at
// x = 0, where every linear model starts.
const OpDef kSigmoidCrossEntropy{
    .name = "SigmoidCrossEntropy",
    .infer = two_floats_of_one_shape,
    .kernel = without_broadcasting(
        binary_kernel([](Aten z, Aten x) { return x.relu().sub(x.mul(z)).add(x.abs().neg().exp().log1p()); },
                      [](float z, float x) { return std::max(x, 0.0F) - x * z + std::log1p(std::exp(-std::abs(x))); })),
    .gradient =
        [](const GradArgs& args) {
          const Tensor &labels = args.input(0), &logits = args.input(1);
          return Tensors{-args.upstream() * logits, args.upstream() * (sigmoid(logits) - labels)};
        },
};

Shape examples_of(const Node& node, const Shape& labels, const Shape& logits) {
  if (!logits.is_compatible_with({labels[0], Shape::kUnknown}) || !labels.is_compatible_with({Shape::kUnknown})) {
    node.reject("it needs labels [batch] and logits [batch, classes], not {} and {}.", labels, logits);
  }
  return {std::max(labels[0], logits[0])};
}

template <class T>
void softmax_cross_entropy(std::span<const int64_t> labels, const Value& logits, Value& losses, Value& slopes) {
  const int64_t classes = logits.shape()[1];
  for (size_t row = 0; row < labels.size(); ++row) {
    const auto x = logits.data<T>().subspan(row * classes, classes);
    const auto slope = slopes.mutable_data<T>().subspan(row * classes, classes);
    const T largest = std::ranges::max(x);
    T total = 0;
    for (int64_t i = 0; i < classes; ++i) total += slope[i] = std::exp(x[i] - largest);
    for (T& share : slope) share /= total;
    slope[labels[row]] -= 1;
    losses.mutable_data<T>()[row] = std::log(total) - (x[labels[row]] - largest);
  }
}

// The second result is the first one's gradient, softmax(logits) − one_hot(labels), which comes almost free.
const OpDef kSoftmaxCrossEntropy{
    .name = "SparseSoftmaxCrossEntropyWithLogits",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kInt64);
          expect_float(node, 1);
          return Types{{node.dtype(1), examples_of(node, node.shape(0), node.shape(1))},
                       {node.dtype(1), node.shape(1)}};
        },
    .kernel =
        [](KernelArgs& args) {
          const Value& logits = args.input(1);
          Value& losses = args.output(0, examples_of(args.node(), args.input(0).shape(), logits.shape()));
          const auto compute =
              logits.dtype() == DType::kFloat32 ? softmax_cross_entropy<float> : softmax_cross_entropy<double>;
          compute(checked_ids(args.node(), args.input(0), logits.shape()[1]), logits, losses,
                  args.output(1, logits.shape()));
        },
    .gradient =
        [](const GradArgs& args) {
          Tensors terms;
          if (args.upstream(0).defined()) terms.push_back(expand_dims(args.upstream(0), 1) * args.output(1));
          if (args.upstream(1).defined()) {
            terms.push_back(softmax_gradient(args.upstream(1), softmax(args.input(1))));
          }
          return Tensors{{}, add_n(terms)};
        },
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
    .infer = two_floats_of_one_shape,
    .kernel = binary_kernel([](Aten g, Aten y) { return g.where(y.gt(0), 0); },
                            [](float g, float y) { return y > 0 ? g : 0; }),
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
        [add = binary_kernel([](Aten x, Aten bias) { return x.add(bias); }, std::plus())](KernelArgs& args) {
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
Tensor softsign(const Tensor& x) { return x / (1 + maximum(x, -x)); }
Tensor sigmoid(const Tensor& x) { return make_op(kSigmoid, {x}); }
Tensor tanh(const Tensor& x) { return make_op(kTanh, {x}); }
Tensor softmax(const Tensor& logits) { return make_op(kSoftmax, {logits}); }
Tensor bias_add(const Tensor& x, const Tensor& bias) { return make_op(kBiasAdd, {x, bias}); }

Tensor selu(const Tensor& x) {
  constexpr double kScale = 1.0507009873554805, kAlpha = 1.6732632423543772;
  return kScale * where(less(x, 0), kAlpha * elu(x), x);
}

Tensor sigmoid_cross_entropy_with_logits(const Tensor& labels, const Tensor& logits) {
  return make_op(kSigmoidCrossEntropy, {labels, logits});
}

Tensor sparse_softmax_cross_entropy_with_logits(const Tensor& labels, const Tensor& logits) {
  return make_op(kSoftmaxCrossEntropy, {is_integer(labels.dtype()) ? cast(labels, DType::kInt64) : labels, logits});
}

}  // namespace reckon
