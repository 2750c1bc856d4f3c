// Twins of the ops that go along axes.
#include <limits>

#include "device/call.h"
#include "ops/broadcast.h"
#include "ops/reduction.h"

namespace reckon {
namespace {

std::vector<int64_t> reduced_dims(const DeviceCall& call) {
  const int rank = call.shape(0).rank();
  const AxisSet axes = reduced_axes(call.node(), rank);
  std::vector<int64_t> dims;
  for (int axis = 0; axis < rank; ++axis) {
    if (axes[axis]) dims.push_back(axis);
  }
  return dims;
}

int64_t along(const DeviceCall& call) { return call.attrs().get<int64_t>("axis"); }

at::Tensor summed_like(DeviceCall& call) {
  expect_broadcasts_to(call.node(), call.shape(1), call.shape(0));
  return call[0].sum_to_size(sizes_of(call.shape(1)));
}

// NaN beats nothing.
at::Tensor with_nan_as(const at::Tensor& x, double infinity) {
  return x.is_floating_point() ? x.masked_fill(x.isnan(), infinity) : x;
}

at::Tensor running_sums(DeviceCall& call) {
  const int64_t axis = along(call);
  const auto in_order = [&](const at::Tensor& x) { return call.attrs().get<bool>("reverse") ? x.flip(axis) : x; };
  at::Tensor sums = in_order(call[0]).cumsum(axis);
  if (call.attrs().get<bool>("exclusive")) {
    sums = sums.roll(1, axis);
    sums.select(axis, 0).zero_();
  }
  return in_order(sums);
}

at::Tensor sparse_cross_entropy(DeviceCall& call) {
  const at::Tensor labels = call.indices(0, call.shape(1).back()).unsqueeze(-1), logs = call[1].log_softmax(-1);
  call.set(1, logs.exp().scatter_add_(-1, labels, logs.new_full(labels.sizes(), -1)));
  return logs.gather(-1, labels).neg_();
}

}  // namespace

DeviceKernels reduction_kernels() {
  using Call = DeviceCall&;
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return {
      {"Sum", "d", [](Call x) { return x[0].sum(reduced_dims(x)); }},
      {"Max", "d", [](Call x) { return x[0].amax(reduced_dims(x)); }},
      {"Min", "d", [](Call x) { return x[0].amin(reduced_dims(x)); }},
      {"Any", "d", [](Call x) { return x[0].amax(reduced_dims(x)); }},
      {"All", "d", [](Call x) { return x[0].amin(reduced_dims(x)); }},
      {"SumLike", "ds", summed_like},
      {"BiasAddGrad", "d", [](Call x) { return x[0].view({-1, x.shape(0).back()}).sum(0); }},
      {"ArgMax", "d", [](Call x) { return with_nan_as(x[0], -kInfinity).argmax(along(x)); }},
      {"ArgMin", "d", [](Call x) { return with_nan_as(x[0], kInfinity).argmin(along(x)); }},
      {"Cumsum", "d", running_sums},
      {"Softmax", "d", [](Call x) { return x[0].softmax(along(x)); }},
      {"LogSoftmax", "d", [](Call x) { return x[0].log_softmax(along(x)); }},
      {"SparseSoftmaxCrossEntropyWithLogits", "id", sparse_cross_entropy},
  };
}

}  // namespace reckon
