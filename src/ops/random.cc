#include "reckon/ops/random.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fingerprint.h"
#include "base/thread_pool.h"
#include "ops/checks.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon {
namespace {

constexpr int64_t kElementsPerTask = 1 << 16;

// An op is known by its name, which stays the same when other parts of the graph change.
RandomStream stream_of(const KernelArgs& args) {
  const auto* own_seed = args.attrs().find<int64_t>("seed");
  if (!own_seed) return RandomStream(args.seed().session).fork(fingerprint64(args.node().name)).fork(args.seed().run);
  const bool is_eager = args.node().name.empty();
  return RandomStream(*own_seed).fork(is_eager ? 0 : args.seed().run);
}

// Element i is offset + scale · draw(stream, i).
template <class Draw>
void fill_random(KernelArgs& args, const Shape& shape, Draw draw) {
  const RandomStream stream = stream_of(args);
  const double offset = args.attrs().get<double>("offset"), scale = args.attrs().get<double>("scale");
  Value& out = args.output(0, shape);
  const auto fill = [&]<class T>(std::span<T> elements) {
    parallel_for((out.size() + kElementsPerTask - 1) / kElementsPerTask, [&](int64_t task) {
      const int64_t end = std::min(out.size(), (task + 1) * kElementsPerTask);
      for (int64_t i = task * kElementsPerTask; i < end; ++i) {
        elements[i] = static_cast<T>(offset + scale * draw(stream, i));
      }
    });
  };
  out.dtype() == DType::kFloat32 ? fill(out.mutable_data<float>()) : fill(out.mutable_data<double>());
}

template <class Draw>
OpDef random_op(std::string_view name, Draw draw) {
  return {
      .name = name,
      .effect = Effect::kRandom,
      .infer =
          [](const Node& node) {
            const TensorType type{node.attrs.get<DType>("dtype"), node.attrs.get<Shape>("shape")};
            if (!is_floating(type.dtype) || !type.shape.is_fully_defined()) {
              node.reject("it makes floats of a fully known shape, not {} {}.", type.dtype, type.shape);
            }
            return Types{type};
          },
      .kernel = [=](KernelArgs& args) { fill_random(args, args.attrs().get<Shape>("shape"), draw); },
  };
}

// Box and Muller's transform, of the two halves of one draw.
float standard_normal(const RandomStream& stream, uint64_t i) {
  const uint64_t bits = stream.bits(i);
  const float radius = std::sqrt(-2 * std::log((static_cast<float>(bits >> 32) + 0.5F) * 0x1p-32F));
  return radius * std::cos(static_cast<float>(bits & 0xFFFFFFFF) * 0x1p-31F * std::numbers::pi_v<float>);
}

// Rejection from the uniform distribution on [−2, 2] needs only one exponential a try, and embedding tables are large.
float normal_within_two(const RandomStream& stream, uint64_t i) {
  for (uint64_t bits = stream.bits(i);; bits = stream.bits(bits)) {
    const float x = (static_cast<float>(bits >> 41) + 0.5F) * 0x1p-21F - 2;
    if (static_cast<float>(bits & 0xFFFFFF) * 0x1p-24F < std::exp(-0.5F * x * x)) return x;
  }
}

const OpDef kRandomUniform =
    random_op("RandomUniform", [](const RandomStream& stream, uint64_t i) { return stream.uniform(i); });
const OpDef kRandomNormal = random_op("RandomStandardNormal", standard_normal);
const OpDef kTruncatedNormal = random_op("TruncatedNormal", normal_within_two);

// Of its input's shape: 0 with probability "rate", otherwise "scale".
const OpDef kDropoutMask{
    .name = "DropoutMask",
    .effect = Effect::kRandom,
    .infer = same_as_float_input,
    .kernel =
        [](KernelArgs& args) {
          const auto rate = static_cast<float>(args.attrs().get<double>("rate"));
          fill_random(args, args.input(0).shape(),
                      [=](const RandomStream& stream, uint64_t i) { return stream.uniform(i) < rate ? 0.0F : 1.0F; });
        },
    .gradient = zero_gradient,
};

Tensor make_random(const OpDef& op, const Shape& shape, DType dtype, double offset, double scale,
                   std::optional<uint64_t> seed) {
  if (!std::isfinite(offset) || !std::isfinite(scale) || scale < 0) {
    fail("{}: its range must be finite and not negative, and it is {} around {}.", op.name, scale, offset);
  }
  Attrs attrs{{"shape", shape}, {"dtype", dtype}, {"offset", offset}, {"scale", scale}};
  if (seed) attrs.set("seed", static_cast<int64_t>(*seed));
  return make_op(op, {}, std::move(attrs));
}

}  // namespace

Tensor random_uniform(const Shape& shape, const UniformOptions& options) {
  return make_random(kRandomUniform, shape, options.dtype, options.minval, options.maxval - options.minval,
                     options.seed);
}

Tensor random_normal(const Shape& shape, const NormalOptions& options) {
  return make_random(kRandomNormal, shape, options.dtype, options.mean, options.stddev, options.seed);
}

Tensor truncated_normal(const Shape& shape, const NormalOptions& options) {
  return make_random(kTruncatedNormal, shape, options.dtype, options.mean, options.stddev, options.seed);
}

Tensor dropout(const Tensor& x, double rate) {
  if (!(rate >= 0 && rate < 1)) fail("dropout is {}; it is the share to drop, and must be in [0, 1).", rate);
  return rate == 0 ? x : x * make_op(kDropoutMask, {x}, {{"rate", rate}, {"offset", 0.0}, {"scale", 1 / (1 - rate)}});
}

}  // namespace reckon
