// Softmax, and the cross-entropies of logits.
#include <cmath>
#include <numeric>

#include "base/thread_pool.h"
#include "kernels/tiles.h"
#include "ops/aten_kernels.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon {
namespace {

int64_t softmax_axis(const Node& node) { return node.attrs.get<int64_t>("axis"); }

// For rows of a few classes, ATen's dispatch costs more than the arithmetic. The choice does not depend on the batch,
// so neither does a row's result.
bool try_short_softmax(KernelArgs& args, int axis) {
  constexpr int64_t kMostClasses = 8;
  const Value& x = args.input(0);
  const int64_t width = x.shape().back();
  if (x.dtype() != DType::kFloat32 || axis != x.shape().rank() - 1 || width > kMostClasses) return false;
  const auto out = args.output(0, x.shape()).mutable_data<float>();
  for (int64_t first = 0; first < x.size(); first += width) {
    const auto logits = x.data<float>().subspan(first, width);
    const auto shares = out.subspan(first, width);
    std::ranges::transform(logits, shares.begin(),
                           [most = std::ranges::max(logits)](float logit) { return std::exp(logit - most); });
    const float total = std::accumulate(shares.begin(), shares.end(), 0.0F);
    for (float& share : shares) share /= total;
  }
  return true;
}

OpDef softmax_op(std::string_view name, at::Tensor (*general)(Aten, int64_t), bool (*try_directly)(KernelArgs&, int),
                 GradientFn gradient) {
  return {
      .name = name,
      .infer =
          [](const Node& node) {
            if (node.shape(0).has_rank()) resolve_axis(node, softmax_axis(node), node.shape(0).rank());
            return same_as_float_input(node);
          },
      .kernel =
          [=](KernelArgs& args) {
            const int axis = resolve_axis(args.node(), softmax_axis(args.node()), args.input(0).shape().rank());
            if (try_directly == nullptr || !try_directly(args, axis)) {
              set_output(args, general(as_aten(args.input(0)), axis));
            }
          },
      .gradient = std::move(gradient),
  };
}

Tensor softmax_gradient(const Tensor& upstream, const Tensor& result, int64_t axis) {
  return (upstream - reduce_sum(upstream * result, {axis, /*keepdims=*/true})) * result;
}

const OpDef kSoftmax = softmax_op(
    "Softmax", [](Aten x, int64_t axis) { return x.softmax(axis); }, try_short_softmax,
    [](const GradArgs& args) {
      return Tensors{softmax_gradient(args.upstream(), args.output(), softmax_axis(args.node()))};
    });

const OpDef kLogSoftmax = softmax_op(
    "LogSoftmax", [](Aten x, int64_t axis) { return x.log_softmax(axis); }, nullptr,
    [](const GradArgs& args) {
      const Tensor total = reduce_sum(args.upstream(), {softmax_axis(args.node()), /*keepdims=*/true});
      return Tensors{args.upstream() - total * exp(args.output())};
    });

// max(x, 0) − x·z + log(1 + exp(−|x|)), which overflows for no x. One op, because the pieces' gradients are wrong at
// x = 0, where every linear model starts.
const OpDef kSigmoidCrossEntropy{
    .name = "SigmoidCrossEntropy",
    .infer =
        [](const Node& node) {
          expect_float(node, 0);
          expect_same_dtype(node, 0, 1);
          return Types{{node.dtype(0), merge_shapes(node, node.shape(0), node.shape(1))}};
        },
    .kernel =
        [loss = binary_kernel<Floats>([](auto z, auto x) {
           return (x < 0 ? 0 : x) - x * z + std::log1p(std::exp(-std::abs(x)));
         })](KernelArgs& args) {
          merge_shapes(args.node(), args.input(0).shape(), args.input(1).shape());
          loss(args);
        },
    .gradient =
        [](const GradArgs& args) {
          const Tensor &labels = args.input(0), &logits = args.input(1);
          return Tensors{-args.upstream() * logits, args.upstream() * (sigmoid(logits) - labels)};
        },
};

Shape examples_of(const Node& node, const Shape& labels, const Shape& logits) {
  const Shape rows = logits.slice(0, logits.rank() - 1);
  if (logits.rank() == 0 || !labels.is_compatible_with(rows)) {
    node.reject("it needs labels [batch...] and logits [batch..., classes], not {} and {}.", labels, logits);
  }
  return merge_shapes(node, labels, rows);
}

template <class T>
void softmax_cross_entropy(std::span<const int64_t> labels, const Value& logits, Value& losses, Value& slopes) {
  const int64_t classes = logits.shape().back();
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

// The same for rows that repay vectors and threads, such as those over a vocabulary.
void wide_softmax_cross_entropy(std::span<const int64_t> labels, const Value& logits, Value& losses, Value& slopes) {
  constexpr int64_t kLogitsPerTask = 1 << 14;
  const int64_t classes = logits.shape().back(), rows = std::ssize(labels), per_task = 1 + kLogitsPerTask / classes;
  parallel_for((rows + per_task - 1) / per_task, [&](int64_t task) {
    for (int64_t row = task * per_task; row < std::min(rows, (task + 1) * per_task); ++row) {
      float* slope = &slopes.mutable_data<float>()[row * classes];
      tile_kernel(kernels::TileOp::kLogSoftmax)(
          {.x = {&logits.data<float>()[row * classes]}, .out = slope, .rows = 1, .cols = classes});
      losses.mutable_data<float>()[row] = 0 - slope[labels[row]];
      tile_kernel(kernels::TileOp::kExp)({.x = {slope}, .out = slope, .rows = 1, .cols = classes});
      slope[labels[row]] -= 1;
    }
  });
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
          constexpr int64_t kFewClasses = 32;
          const auto compute = logits.dtype() != DType::kFloat32     ? softmax_cross_entropy<double>
                               : logits.shape().back() > kFewClasses ? wide_softmax_cross_entropy
                                                                     : softmax_cross_entropy<float>;
          compute(checked_ids(args.node(), args.input(0), logits.shape().back()), logits, losses,
                  args.output(1, logits.shape()));
        },
    .gradient =
        [](const GradArgs& args) {
          Tensors terms;
          if (args.upstream(0).defined()) terms.push_back(expand_dims(args.upstream(0), -1) * args.output(1));
          if (args.upstream(1).defined()) {
            terms.push_back(softmax_gradient(args.upstream(1), softmax(args.input(1)), -1));
          }
          return Tensors{{}, add_n(terms)};
        },
};

}  // namespace

Tensor softmax(const Tensor& logits) { return softmax_along(logits, -1); }
Tensor log_softmax(const Tensor& logits) { return log_softmax_along(logits, -1); }
Tensor softmax_along(const Tensor& logits, int64_t axis) { return make_op(kSoftmax, {logits}, {{"axis", axis}}); }
Tensor log_softmax_along(const Tensor& logits, int64_t axis) {
  return make_op(kLogSoftmax, {logits}, {{"axis", axis}});
}

Tensor sigmoid_cross_entropy_with_logits(const Tensor& labels, const Tensor& logits) {
  return make_op(kSigmoidCrossEntropy, {labels, logits});
}

Tensor softmax_cross_entropy_with_logits(const Tensor& labels, const Tensor& logits) {
  if (!labels.shape().is_compatible_with(logits.shape())) {
    fail(
        "softmax_cross_entropy_with_logits: the labels must have the shape of the logits, {}, not {}. For class ids "
        "there is sparse_softmax_cross_entropy_with_logits.",
        logits.shape(), labels.shape());
  }
  return -reduce_sum(cast(labels, logits.dtype()) * log_softmax(logits), {.axis = -1});
}

Tensor sparse_softmax_cross_entropy_with_logits(const Tensor& labels, const Tensor& logits) {
  return make_op(kSoftmaxCrossEntropy, {as_indices(labels), logits});
}

OpList softmax_ops() { return {&kSoftmax, &kLogSoftmax, &kSigmoidCrossEntropy, &kSoftmaxCrossEntropy}; }

}  // namespace reckon
