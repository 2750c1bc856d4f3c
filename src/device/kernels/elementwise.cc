// Twins of the element-wise ops.
#include <ATen/ops/arange.h>
#include <ATen/ops/softplus.h>
#include <ATen/ops/threshold_backward.h>

#include <bit>
#include <cmath>
#include <limits>

#include "device/call.h"
#include "ops/draws.h"
#include "ops/sizes.h"

namespace reckon {
namespace {

// A float outside an integer's range becomes the lowest integer, as on the CPU.
at::Tensor converted(DeviceCall& call) {
  const DType to = call.attrs().get<DType>("dtype");
  at::Tensor x = call[0];
  if (!x.is_floating_point() || !is_integer(to)) return x;
  const auto [lowest, end] = visit_type(to, []<class T>(T) {
    return std::pair<double, double>(std::numeric_limits<T>::lowest(),
                                     static_cast<double>(std::numeric_limits<T>::max()) + 1);
  });
  return x.where(x.ge(lowest).logical_and(x.lt(end)), lowest);
}

at::Tensor summed(DeviceCall& call) {
  at::Tensor sum = call[0].add(call[1]);
  for (size_t i = 2; i < call.size(); ++i) sum.add_(call[i]);
  return sum;
}

// ATen's shifts keep the sign.
at::Tensor shifted_right(const at::Tensor& bits, int by) {
  return bits.bitwise_right_shift(by).bitwise_and_((int64_t{1} << (64 - by)) - 1);
}

// The 24 bits behind each of RandomStream::uniform's first numbers. The stream's last mixing step leaves them alone.
at::Tensor uniform_bits(const DeviceCall& call, int64_t count) {
  const auto wrapped = [](uint64_t number) { return std::bit_cast<int64_t>(number); };
  const at::Tensor x = at::arange(1, count + 1, call.options(DType::kInt64));
  x.mul_(wrapped(RandomStream::kStep)).add_(wrapped(stream_of(call.args()).key()));
  x.bitwise_xor_(shifted_right(x, 30)).mul_(wrapped(RandomStream::kFirstFactor));
  x.bitwise_xor_(shifted_right(x, 27)).mul_(wrapped(RandomStream::kSecondFactor));
  return shifted_right(x, 40);
}

at::Tensor dropout_mask(DeviceCall& call) {
  const double rate = checked_dropout_rate(call.host(1));
  const Shape shape = call.size() > 2 ? sizes_in(call.node(), call.host(2)) : call.shape(0);
  const auto least_kept = static_cast<int64_t>(std::ceil(static_cast<float>(rate) * 0x1p24F));
  const at::Tensor kept = uniform_bits(call, shape.num_elements()).ge(least_kept);
  return kept.to(aten_type(call.node().dtype(0))).mul_(1 / (1 - rate)).view(sizes_of(shape));
}

at::Tensor sigmoid_cross_entropy(DeviceCall& call) {
  const at::Tensor labels = call[0], logits = call[1];
  return logits.relu().addcmul_(logits, labels, -1).add_(logits.abs().neg_().exp_().log1p_());
}

}  // namespace

DeviceKernels elementwise_kernels() {
  using Call = DeviceCall&;
  // With integers, these must refuse some operands, which takes the host.
  constexpr auto kFloatsOnly = DeviceKernel::kFloatsOnly;
  return {
      {"AddV2", "d", [](Call x) { return x[0].add(x[1]); }},
      {"BiasAdd", "d", [](Call x) { return x[0].add(x[1]); }},
      {"AddN", "d", summed},
      {"Sub", "d", [](Call x) { return x[0].sub(x[1]); }},
      {"Mul", "d", [](Call x) { return x[0].mul(x[1]); }},
      {"RealDiv", "d", [](Call x) { return x[0].div(x[1]); }},
      {"DivNoNan", "d", [](Call x) { return x[0].div(x[1]).masked_fill_(x[1].eq(0), 0); }},
      {"FloorDiv", "d", [](Call x) { return x[0].div(x[1]).floor_(); }, kFloatsOnly},
      {"FloorMod", "d", [](Call x) { return x[0].remainder(x[1]); }, kFloatsOnly},
      {"Pow", "d", [](Call x) { return x[0].pow(x[1]); }, kFloatsOnly},
      {"Maximum", "d", [](Call x) { return x[0].maximum(x[1]); }},
      {"Minimum", "d", [](Call x) { return x[0].minimum(x[1]); }},

      {"Neg", "d", [](Call x) { return x[0].neg(); }},
      {"Abs", "d", [](Call x) { return x[0].abs(); }},
      {"Sign", "d", [](Call x) { return x[0].where(x[0].isnan(), x[0].sign()); }},
      {"Floor", "d", [](Call x) { return x[0].floor(); }},
      {"Ceil", "d", [](Call x) { return x[0].ceil(); }},
      {"Round", "d", [](Call x) { return x[0].round(); }},
      {"Square", "d", [](Call x) { return x[0].mul(x[0]); }},
      {"Sqrt", "d", [](Call x) { return x[0].sqrt(); }},
      {"Rsqrt", "d", [](Call x) { return x[0].rsqrt(); }},
      {"Exp", "d", [](Call x) { return x[0].exp(); }},
      {"Expm1", "d", [](Call x) { return x[0].expm1(); }},
      {"Log", "d", [](Call x) { return x[0].log(); }},
      {"Log1p", "d", [](Call x) { return x[0].log1p(); }},
      {"Sin", "d", [](Call x) { return x[0].sin(); }},
      {"Cos", "d", [](Call x) { return x[0].cos(); }},
      {"Erf", "d", [](Call x) { return x[0].erf(); }},
      {"Cast", "d", converted},

      {"Sigmoid", "d", [](Call x) { return x[0].sigmoid(); }},
      {"Tanh", "d", [](Call x) { return x[0].tanh(); }},
      {"Elu", "d", [](Call x) { return x[0].where(x[0].gt(0), x[0].expm1()); }},
      {"Softplus", "d", [](Call x) { return at::softplus(x[0]); }},
      {"Relu", "d", [](Call x) { return x[0].relu(); }},
      {"ReluGrad", "d", [](Call x) { return at::threshold_backward(x[0], x[1], 0); }},
      {"SigmoidCrossEntropy", "d", sigmoid_cross_entropy},
      {"DropoutMask", "sh", dropout_mask},

      {"Equal", "d", [](Call x) { return x[0].eq(x[1]); }},
      {"NotEqual", "d", [](Call x) { return x[0].ne(x[1]); }},
      {"Less", "d", [](Call x) { return x[0].lt(x[1]); }},
      {"LessEqual", "d", [](Call x) { return x[0].le(x[1]); }},
      {"LogicalAnd", "d", [](Call x) { return x[0].logical_and(x[1]); }},
      {"LogicalOr", "d", [](Call x) { return x[0].logical_or(x[1]); }},
      {"LogicalXor", "d", [](Call x) { return x[0].logical_xor(x[1]); }},
      {"LogicalNot", "d", [](Call x) { return x[0].logical_not(); }},
      {"SelectV2", "d", [](Call x) { return x[1].where(x[0], x[2]); }},
  };
}

}  // namespace reckon
