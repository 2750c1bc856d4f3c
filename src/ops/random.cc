#include "reckon/ops/random.h"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>
#include <numeric>

#include "base/fingerprint.h"
#include "base/thread_pool.h"
#include "graph/eager_seed.h"
#include "graph/graph_state.h"
#include "kernels/tiles.h"
#include "ops/checks.h"
#include "ops/draws.h"
#include "ops/families.h"
#include "ops/graph_seed.h"
#include "ops/sizes.h"
#include "ops/truncated_normal.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon {
namespace {

constexpr int64_t kDrawsPerTask = 1 << 16;
constexpr std::string_view kGraphSeeds = "random_seeds";  // A collection, whose last entry counts.

// Element i is offset + scale · draw(stream, i), unless `draw` fills a range of elements itself.
template <class Draw>
void fill_random(KernelArgs& args, const Shape& shape, double offset, double scale, Draw draw) {
  const RandomStream stream = stream_of(args);
  Value& out = args.output(0, as_declared(args.node(), shape));
  const auto fill = [&]<class T>(std::span<T> elements) {
    parallel_for((out.size() + kDrawsPerTask - 1) / kDrawsPerTask, [&](int64_t task) {
      const int64_t first = task * kDrawsPerTask, end = std::min(out.size(), first + kDrawsPerTask);
      if constexpr (std::invocable<Draw, RandomStream, uint64_t>) {
        for (int64_t i = first; i < end; ++i) elements[i] = static_cast<T>(offset + scale * draw(stream, i));
      } else {
        draw(stream, first, offset, scale, elements.subspan(first, end - first));
      }
    });
  };
  out.dtype() == DType::kFloat32 ? fill(out.mutable_data<float>()) : fill(out.mutable_data<double>());
}

Types infer_floats(const Node& node) {
  const DType dtype = node.attrs.get<DType>("dtype");
  if (!is_floating(dtype)) node.reject("it makes floats, not {}.", dtype);
  return {{dtype, node.attrs.get<Shape>("shape")}};
}

Types infer_integers(const Node& node) {
  const DType dtype = node.attrs.get<DType>("dtype");
  const double lowest = node.attrs.get<double>("offset"), count = node.attrs.get<double>("scale");
  if (!(is_integer(dtype) && lowest >= -0x1p63 && lowest < 0x1p63 && count >= 1 && count <= 0x1p53)) {
    node.reject("it cannot draw from {} numbers of {} that start at {}.", count, dtype, lowest);
  }
  return {{dtype, node.attrs.get<Shape>("shape")}};
}

// (sizes), with the attributes "offset" and "scale".
template <class Draw>
OpDef random_op(std::string_view name, Draw draw) {
  return {
      .name = name,
      .effect = Effect::kRandom,
      .infer = infer_floats,
      .kernel =
          [=](KernelArgs& args) {
            fill_random(args, sizes_in(args.node(), args.input(0)), args.attrs().get<double>("offset"),
                        args.attrs().get<double>("scale"), draw);
          },
  };
}

// Box and Muller's transform, of the two halves of one draw.
float standard_normal(const RandomStream& stream, uint64_t i) {
  const uint64_t bits = stream.bits(i);
  const float radius = std::sqrt(-2 * std::log((static_cast<float>(bits >> 32) + 0.5F) * 0x1p-32F));
  return radius * std::cos(static_cast<float>(bits & 0xFFFFFFFF) * 0x1p-31F * std::numbers::pi_v<float>);
}

const OpDef kRandomUniform =
    random_op("RandomUniform", [](const RandomStream& stream, uint64_t i) { return stream.uniform(i); });
const OpDef kRandomNormal = random_op("RandomStandardNormal", standard_normal);
const OpDef kTruncatedNormal = random_op(
    "TruncatedNormal", []<class T>(const RandomStream& stream, int64_t first, double offset, double scale,
                                   std::span<T> out) { draw_truncated_normal(stream, first, offset, scale, out); });

const OpDef kRandomUniformInt{
    .name = "RandomUniformInt",
    .effect = Effect::kRandom,
    .infer = infer_integers,
    .kernel =
        [](KernelArgs& args) {
          const RandomStream stream = stream_of(args);
          const auto lowest = static_cast<int64_t>(args.attrs().get<double>("offset"));
          const auto count = static_cast<uint64_t>(args.attrs().get<double>("scale"));
          Value& out = args.output(0, as_declared(args.node(), sizes_in(args.node(), args.input(0))));
          visit_type(out.dtype(), [&]<class T>(T) {
            uint64_t i = 0;
            for (T& element : out.mutable_data<T>()) element = static_cast<T>(lowest + stream.below(i++, count));
          });
        },
};

void fill_dropout_mask(KernelArgs& args, const Shape& shape, double rate) {
  const RandomStream stream = stream_of(args);
  const auto mask = args.output(0, as_declared(args.node(), shape)).mutable_data<float>();
  parallel_for((std::ssize(mask) + kDrawsPerTask - 1) / kDrawsPerTask, [&](int64_t task) {
    const int64_t first = task * kDrawsPerTask;
    kernels::draw_dropout_mask(stream, first, std::min(kDrawsPerTask, std::ssize(mask) - first),
                               static_cast<float>(rate), static_cast<float>(1 / (1 - rate)), &mask[first]);
  });
}

// (x, rate, [sizes]): 0 with probability `rate`, otherwise 1 / (1 − rate). Of these sizes, or else of x's shape.
const OpDef kDropoutMask{
    .name = "DropoutMask",
    .effect = Effect::kRandom,
    .infer =
        [](const Node& node) {
          expect_float(node, 0);
          return Types{{node.dtype(0), node.attrs.get<Shape>("shape")}};
        },
    .kernel =
        [](KernelArgs& args) {
          const double rate = checked_dropout_rate(args.input(1));
          const Shape shape = args.num_inputs() > 2 ? sizes_in(args.node(), args.input(2)) : args.input(0).shape();
          if (args.node().dtype(0) == DType::kFloat32) return fill_dropout_mask(args, shape, rate);
          fill_random(args, shape, 0, 1 / (1 - rate),
                      [limit = static_cast<float>(rate)](const RandomStream& stream, uint64_t i) {
                        return stream.uniform(i) < limit ? 0.0F : 1.0F;
                      });
        },
    .gradient = zero_gradient,
};

// (count): the numbers below it, in random order.
const OpDef kPermutation{
    .name = "RandomShuffle",
    .effect = Effect::kRandom,
    .infer = [](const Node& node) { return Types{{DType::kInt64, node.attrs.get<Shape>("shape")}}; },
    .kernel =
        [](KernelArgs& args) {
          const RandomStream stream = stream_of(args);
          expect_rank(args.node(), args.input(0).shape(), 0);
          const Shape shape = as_declared(args.node(), {args.input(0).number<int64_t>()});
          const auto order = args.output(0, shape).mutable_data<int64_t>();
          std::iota(order.begin(), order.end(), 0);
          for (size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[stream.below(i, i + 1)]);
        },
};

void expect_room(const Node& node, const Shape& whole, const Shape& block) {
  if (!whole.has_rank() || !block.has_rank()) return;
  const auto fits = [](int64_t size, int64_t part) { return size == Shape::kUnknown || part <= size; };
  if (!std::ranges::equal(whole.dims(), block.dims(), fits)) {
    node.reject("a block of size {} does not fit within shape {}.", block, whole);
  }
}

// (x, sizes): where in `x` a block of these sizes starts.
const OpDef kRandomCorner{
    .name = "RandomCrop",
    .effect = Effect::kRandom,
    .infer =
        [](const Node& node) {
          expect_room(node, node.shape(0), node.attrs.get<Shape>("shape"));
          return Types{{DType::kInt64, node.shape(1)}};
        },
    .kernel =
        [](KernelArgs& args) {
          const RandomStream stream = stream_of(args);
          const Shape whole = args.input(0).shape(), block = sizes_in(args.node(), args.input(1));
          expect_room(args.node(), whole, block);
          const auto corner = args.output(0, {block.rank()}).mutable_data<int64_t>();
          for (int axis = 0; axis < block.rank(); ++axis) {
            corner[axis] = static_cast<int64_t>(stream.below(axis, whole[axis] - block[axis] + 1));
          }
        },
};

Tensor make_seeded(const OpDef& op, Tensors inputs, Attrs attrs, std::optional<uint64_t> seed) {
  if (seed) attrs.set("seed", static_cast<int64_t>(*seed));
  if (const auto shared = graph_seed()) attrs.set("graph_seed", *shared);
  return make_op(op, std::move(inputs), std::move(attrs));
}

Tensor make_random(const OpDef& op, const Sizes& shape, DType dtype, double offset, double scale,
                   std::optional<uint64_t> seed) {
  if (!std::isfinite(offset) || !std::isfinite(scale) || scale < 0) {
    fail("{}: its range must be finite and not negative, and it is {} around {}.", op.name, scale, offset);
  }
  return make_seeded(op, {closed_sizes(op.name, shape)},
                     {{"shape", shape.known()}, {"dtype", dtype}, {"offset", offset}, {"scale", scale}}, seed);
}

void expect_integer_range(const UniformOptions& options) {
  const auto fits = [&](double number) { return adapt_literal(number, options.dtype).dtype() == options.dtype; };
  if (!(options.minval < options.maxval && fits(options.minval) && fits(options.maxval - 1) &&
        options.maxval - options.minval <= 0x1p53)) {
    fail("random_uniform: [{}, {}) must be a range of {} that holds from 1 to 2^53 numbers.", options.minval,
         options.maxval, options.dtype);
  }
}

}  // namespace

// An op is known by its name, which stays the same when other parts of the graph change.
RandomStream stream_of(const KernelArgs& args) {
  const auto* own_seed = args.attrs().find<int64_t>("seed");
  if (!own_seed) {
    const auto* graph_seed = args.attrs().find<int64_t>("graph_seed");
    const RandomStream root(graph_seed ? *graph_seed : args.seed().session);
    return root.fork(fingerprint64(args.node().name)).fork(args.seed().run);
  }
  const bool is_eager = args.node().name.empty();
  return RandomStream(*own_seed).fork(is_eager ? 0 : args.seed().run);
}

double checked_dropout_rate(const Value& rate) {
  const auto share = rate.size() == 1 ? rate.number<double>() : -1;
  if (!(share >= 0 && share < 1)) fail("dropout is {}; it is the share to drop, and must be in [0, 1).", rate);
  return share;
}

std::optional<int64_t> graph_seed() {
  for (const GraphState* graph = current_graph(); graph != nullptr; graph = graph->outer) {
    const auto seeds = graph->collections.find(kGraphSeeds);
    if (seeds != graph->collections.end() && !seeds->second.empty()) return seeds->second.back().item<int64_t>();
  }
  return std::nullopt;
}

void set_random_seed(uint64_t seed) {
  executing_eagerly() ? set_eager_seed(seed) : add_to_collection(kGraphSeeds, seed);
}

Tensor random_uniform(const Sizes& shape, const UniformOptions& options) {
  if (is_integer(options.dtype)) expect_integer_range(options);
  return make_random(is_integer(options.dtype) ? kRandomUniformInt : kRandomUniform, shape, options.dtype,
                     options.minval, options.maxval - options.minval, options.seed);
}

Tensor random_normal(const Sizes& shape, const NormalOptions& options) {
  return make_random(kRandomNormal, shape, options.dtype, options.mean, options.stddev, options.seed);
}

Tensor truncated_normal(const Sizes& shape, const NormalOptions& options) {
  return make_random(kTruncatedNormal, shape, options.dtype, options.mean, options.stddev, options.seed);
}

Tensor random_shuffle(const Tensor& x, const RandomOptions& options) {
  if (x.shape().rank() == 0) return x;
  return gather(x, make_seeded(kPermutation, {dimension(x, 0)}, {{"shape", Shape{x.shape()[0]}}}, options.seed));
}

Tensor random_crop(const Tensor& x, const Sizes& size, const RandomOptions& options) {
  const Tensors inputs{x, closed_sizes("random_crop", size)};
  return slice(x, make_seeded(kRandomCorner, inputs, {{"shape", size.known()}}, options.seed), size);
}

Tensor dropout(const Tensor& x, const Tensor& rate, const DropoutOptions& options) {
  if (!is_number(rate.dtype()) || rate.shape().rank() > 0) {
    fail("dropout: the rate must be a scalar number, not {} {}.", rate.dtype(), rate.shape());
  }
  Tensors inputs{x, adapt_literal(rate, DType::kFloat64)};
  if (rate.has_value() && checked_dropout_rate(value_of(inputs[1])) == 0) return x;
  const bool is_shared = options.noise_shape.known().rank() != 0;
  if (is_shared) inputs.push_back(closed_sizes("dropout", options.noise_shape));
  const Shape& shape = is_shared ? options.noise_shape.known() : x.shape();
  const Tensor mask = make_seeded(kDropoutMask, std::move(inputs), {{"shape", shape}}, options.seed);
  return x * (is_shared ? broadcast_like(mask, x) : mask);
}

OpList random_ops() {
  return {&kRandomUniform, &kRandomNormal, &kTruncatedNormal, &kRandomUniformInt,
          &kDropoutMask,   &kPermutation,  &kRandomCorner};
}

}  // namespace reckon
