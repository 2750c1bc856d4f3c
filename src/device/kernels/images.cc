// Twins of convolution and pooling. ATen lists an image's channels first, and is content for them to lie last.
#include <ATen/ops/arange.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/avg_pool2d_backward.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/convolution_backward.h>
#include <ATen/ops/max_pool2d_with_indices.h>

#include <algorithm>
#include <array>
#include <limits>

#include "device/call.h"
#include "ops/windows.h"

namespace reckon {
namespace {

at::Tensor channels_first(const at::Tensor& images) { return images.permute({0, 3, 1, 2}); }
at::Tensor channels_last(const at::Tensor& images) { return images.permute({0, 2, 3, 1}); }

using Pair = std::array<int64_t, 2>;

// ATen pads both sides alike, and "same" may need one more at the end. So the input is padded here, by all that is
// not `left_to_aten`.
struct AtenWindows {
  AtenWindows(const Node& node, const Shape& input, Size2 window, bool aten_pads) : own(node, input, window) {
    for (size_t i = 0; i < 2; ++i) {
      const WindowAxis& axis = i == 0 ? own.rows : own.columns;
      taps[i] = axis.taps;
      strides[i] = axis.stride;
      dilations[i] = axis.dilation;
      left_to_aten[i] = aten_pads ? axis.padding : 0;
      const int64_t reach = (axis.count - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1;
      before[i] = axis.padding - left_to_aten[i];
      after[i] = std::max<int64_t>(reach - axis.size - axis.padding - left_to_aten[i], 0);
    }
  }

  /// Takes channels last, and gives them first.
  [[nodiscard]] at::Tensor padded(const at::Tensor& images, double filler = 0) const {
    if (before == Pair{} && after == Pair{}) return channels_first(images);
    return channels_first(at::constant_pad_nd(images, {0, 0, before[1], after[1], before[0], after[0]}, filler));
  }

  [[nodiscard]] at::Tensor unpadded(const at::Tensor& images) const {
    return channels_last(images).narrow(1, before[0], own.rows.size).narrow(2, before[1], own.columns.size);
  }

  Windows own;
  Pair taps{}, strides{}, dilations{}, left_to_aten{}, before{}, after{};
};

AtenWindows convolution_windows(const DeviceCall& call) {
  return {call.node(), call.shape(0), {call.shape(1)[0], call.shape(1)[1]}, /*aten_pads=*/true};
}

int64_t groups_of(const DeviceCall& call) { return is_depthwise(call.node()) ? call.shape(1)[2] : 1; }

// To ATen, depthwise filters have one input channel and many results.
at::Tensor swapped_if_depthwise(const DeviceCall& call, const at::Tensor& filters) {
  return is_depthwise(call.node()) ? filters.transpose(2, 3) : filters;
}

at::Tensor filters_of(const DeviceCall& call) {
  return swapped_if_depthwise(call, call[1]).permute({3, 2, 0, 1}).contiguous(at::MemoryFormat::ChannelsLast);
}

at::Tensor convolved(DeviceCall& call) {
  const AtenWindows windows = convolution_windows(call);
  return channels_last(at::convolution(windows.padded(call[0]), filters_of(call), {}, windows.strides,
                                       windows.left_to_aten, windows.dilations, /*transposed=*/false, {0, 0},
                                       groups_of(call)));
}

template <bool kToInput>
at::Tensor convolved_back(DeviceCall& call) {
  const AtenWindows windows = convolution_windows(call);
  const auto [input, filters, bias] =
      at::convolution_backward(channels_first(call[2]), windows.padded(call[0]), filters_of(call), std::nullopt,
                               windows.strides, windows.left_to_aten, windows.dilations, /*transposed=*/false, {0, 0},
                               groups_of(call), {kToInput, !kToInput, false});
  return kToInput ? windows.unpadded(input) : swapped_if_depthwise(call, filters.permute({2, 3, 1, 0}));
}

AtenWindows pooling_windows(const DeviceCall& call, const Shape& input) {
  const auto& size = call.attrs().get<Shape>("ksize");
  return {call.node(), input, {size[0], size[1]}, /*aten_pads=*/false};
}

// ATen counts places within a padded plane, and we within the whole input.
at::Tensor largest_pooled(DeviceCall& call) {
  const AtenWindows windows = pooling_windows(call, call.shape(0));
  const Windows& own = windows.own;
  const at::Tensor images = windows.padded(call[0], -std::numeric_limits<double>::infinity());
  const auto [largest, in_plane] = at::max_pool2d_with_indices(images, windows.taps, windows.strides);
  at::Tensor places = channels_last(in_plane);
  if (images.sizes() != channels_first(call[0]).sizes()) {
    const at::Tensor y = places.div(images.size(3), "trunc").sub_(windows.before[0]).clamp_(0, own.rows.size - 1);
    const at::Tensor x = places.remainder(images.size(3)).sub_(windows.before[1]).clamp_(0, own.columns.size - 1);
    places = x.add(y, own.columns.size);
  }
  const auto count = [&](int64_t end) { return at::arange(end, call.options(DType::kInt64)); };
  const at::Tensor planes = count(own.channels).add(count(own.batch).view({-1, 1, 1, 1}), own.place(1, 0, 0));
  call.set(1, planes.add(places, own.channels));
  return channels_last(largest);
}

// The share of each window that is not padding.
at::Tensor filled_shares(const AtenWindows& windows, const at::Tensor& like) {
  const at::Tensor ones = like.new_ones({1, windows.own.rows.size, windows.own.columns.size, 1});
  return at::avg_pool2d(windows.padded(ones), windows.taps, windows.strides);
}

at::Tensor averaged(DeviceCall& call) {
  const AtenWindows windows = pooling_windows(call, call.shape(0));
  const at::Tensor means = at::avg_pool2d(windows.padded(call[0]), windows.taps, windows.strides);
  return channels_last(means.div_(filled_shares(windows, means)));
}

at::Tensor averaged_back(DeviceCall& call) {
  const AtenWindows windows = pooling_windows(call, call.shape(1));
  const at::Tensor upstream = channels_first(call[0]).div(filled_shares(windows, call[0]));
  return windows.unpadded(at::avg_pool2d_backward(upstream, windows.padded(call[1]), windows.taps, windows.strides, 0,
                                                  /*ceil_mode=*/false, /*count_include_pad=*/true, std::nullopt));
}

}  // namespace

DeviceKernels image_kernels() {
  return {
      {"Conv2D", "d", convolved, DeviceKernel::kHeavy},
      {"Conv2DBackpropInput", "d", convolved_back<true>, DeviceKernel::kHeavy},
      {"Conv2DBackpropFilter", "d", convolved_back<false>, DeviceKernel::kHeavy},
      {"MaxPool", "d", largest_pooled},
      {"AvgPool", "d", averaged},
      {"AvgPoolGrad", "d", averaged_back},
  };
}

}  // namespace reckon
