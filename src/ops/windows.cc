#include "ops/windows.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "ops/checks.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

constexpr int64_t kLongestStep = 1 << 24;
constexpr int64_t kWindowsPerPart = 256;

WindowAxis lay_out(const Node& node, const Shape& input, int axis, int64_t taps) {
  const auto& steps = node.attrs.get<std::vector<int64_t>>("steps");
  if (steps.size() != 4) node.reject("it needs two strides and two dilations, not {} numbers.", steps.size());
  WindowAxis result{input[axis], taps, steps[axis - 1], steps[axis + 1]};
  for (const int64_t number : {taps == Shape::kUnknown ? 1 : taps, result.stride, result.dilation}) {
    if (number < 1 || number > kLongestStep) {
      node.reject("window sizes, strides and dilations must be from 1 to {}, not {}.", kLongestStep, number);
    }
  }
  if (result.size == Shape::kUnknown) return result;

  const int64_t reach = (taps - 1) * result.dilation + 1;
  if (node.attrs.get<bool>("same")) {
    result.count = (result.size + result.stride - 1) / result.stride;
    result.padding = std::max<int64_t>((result.count - 1) * result.stride + reach - result.size, 0) / 2;
  } else if (taps != Shape::kUnknown) {
    if (reach > result.size) {
      node.reject(
          "a window that spans {} does not fit an input that spans {}. Use Padding::kSame, or a smaller window.", reach,
          result.size);
    }
    result.count = (result.size - reach) / result.stride + 1;
  }
  return result;
}

}  // namespace

Windows::Windows(const Node& node, const Shape& input, Size2 taps)
    : batch(input[0]),
      channels(input[3]),
      rows(lay_out(node, input, 1, taps.height)),
      columns(lay_out(node, input, 2, taps.width)) {}

void Windows::for_each_part(FunctionRef<void(int64_t, int64_t)> task) const {
  if (per_image() == 0) return;
  const int64_t images = std::max<int64_t>(kWindowsPerPart / per_image(), 1);
  parallel_for((batch + images - 1) / images, [&](int64_t part) {
    task(part * images * per_image(), std::min(batch, (part + 1) * images) * per_image());
  });
}

Attrs window_attrs(Size2 strides, Size2 dilations, Padding padding) {
  return {{"steps", std::vector{strides.height, strides.width, dilations.height, dilations.width}},
          {"same", padding == Padding::kSame}};
}

Tensor on_images(std::string_view name, const Tensor& input, int rank, DataFormat format,
                 FunctionRef<Tensor(const Tensor&)> op) {
  const bool is_first = format == DataFormat::kChannelsFirst, is_sequence = rank == 3;
  if (input.shape().has_rank() && input.shape().rank() != rank) {
    fail("{} needs an input of shape [batch, {}{}{}], not {}.", name, is_first ? "channels, " : "",
         is_sequence ? "width" : "height, width", is_first ? "" : ", channels", input.shape());
  }
  Tensor x = input.shape().has_rank() ? input : ensure_shape(input, Shape{-1, -1, -1, -1}.slice(0, rank));
  if (is_sequence) x = expand_dims(x, is_first ? 2 : 1);
  x = is_first ? transpose(op(transpose(x, {0, 2, 3, 1})), {0, 3, 1, 2}) : op(x);
  return is_sequence ? squeeze(x, is_first ? 2 : 1) : x;
}

}  // namespace reckon
