#include "reckon/ops/image.h"

#include <algorithm>
#include <limits>

#include "ops/ids.h"
#include "ops/sizes.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon::image {
namespace {

constexpr int kHeightAxis = -3, kWidthAxis = -2;
constexpr int64_t kLongestSide = 1 << 24;

void expect_images(std::string_view op, const Tensor& images) {
  if (const int rank = known_rank(op, images); rank != 3 && rank != 4) {
    fail("{} needs an image, [height, width, channels], or a batch of them, not shape {}.", op, images.shape());
  }
}

void expect_box(std::string_view op, const Tensor& images, Size2 offset, Size2 size) {
  expect_images(op, images);
  if (std::min({offset.height, offset.width, size.height - 1, size.width - 1}) < 0 ||
      std::max({offset.height, offset.width, size.height, size.width}) > kLongestSide) {
    fail("{}: sizes go from 1, and offsets from 0, to {}; these are {} by {} at ({}, {}).", op, kLongestSide,
         size.height, size.width, offset.height, offset.width);
  }
}

// `all` has a number for each axis.
Tensors with_sides(Tensors all, const Tensor& height, const Tensor& width) {
  all.end()[kHeightAxis] = height;
  all.end()[kWidthAxis] = width;
  return all;
}

Tensors corner(const Tensor& images, const Tensor& top, const Tensor& left) {
  return with_sides(Tensors(images.shape().rank(), 0), top, left);
}

Tensor frame(const Tensor& images, const Tensor& top, const Tensor& left, Size2 size) {
  return crop_or_pad(images, integer_vector(corner(images, top, left)),
                     with_sides(dimensions(images), size.height, size.width), zero_of(images.dtype()));
}

Tensor flip(std::string_view op, const Tensor& images, int axis) {
  expect_images(op, images);
  return reverse(images, axis);
}

Tensor flip_some(std::string_view op, const Tensor& images, int axis, const RandomOptions& options) {
  const Tensor flipped = flip(op, images, axis);
  Tensors one_each = with_sides(dimensions(images), 1, 1);
  one_each.back() = 1;
  return where(less(random_uniform(one_each, {.seed = options.seed}), 0.5), flipped, images);
}

struct IntegerRange {
  int64_t lowest;
  int64_t highest;
};

IntegerRange range_of(DType integer) {
  return visit_type(integer, []<class T>(T) {
    using Limits = std::numeric_limits<std::conditional_t<std::integral<T>, T, bool>>;
    return IntegerRange{Limits::lowest(), Limits::max()};
  });
}

Tensor saturate_cast(const Tensor& x, DType integer) {
  const auto [lowest, highest] = range_of(integer);
  return where(less(x, highest), cast(maximum(x, lowest), integer), highest);
}

}  // namespace

Tensor per_image_standardization(const Tensor& images) {
  expect_images("per_image_standardization", images);
  const Tensor x = cast(images, DType::kFloat32);
  const auto [mean, variance] = moments(x, {-3, -2, -1}, {.keepdims = true});
  const Tensor elements = folded(dimension(x, -3) * dimension(x, -2) * dimension(x, -1));
  return (x - mean) * rsqrt(maximum(variance, 1 / cast(elements, DType::kFloat32)));
}

Tensor resize_with_crop_or_pad(const Tensor& images, int64_t target_height, int64_t target_width) {
  expect_box("resize_with_crop_or_pad", images, 0, {target_height, target_width});
  // Half the excess, rounded toward 0: the odd pixel is cut or added at the end.
  const auto start = [&](int axis, int64_t target) {
    const Tensor excess = dimension(images, axis) - target;
    return floor_div(maximum(excess, 0), 2) - floor_div(maximum(-excess, 0), 2);
  };
  return frame(images, start(kHeightAxis, target_height), start(kWidthAxis, target_width),
               {target_height, target_width});
}

Tensor pad_to_bounding_box(const Tensor& images, int64_t offset_height, int64_t offset_width, int64_t target_height,
                           int64_t target_width) {
  expect_box("pad_to_bounding_box", images, {offset_height, offset_width}, {target_height, target_width});
  const auto checked = [&](int axis, const char* side, int64_t offset, int64_t target) {
    const Tensor size = dimension(images, axis);
    std::optional<EagerScope> at_once;
    if (size.has_value()) at_once.emplace();
    return check_range(size, {0, static_cast<double>(target - offset)},
                       fmt::format("pad_to_bounding_box: the {}", side),
                       fmt::format("does not fit into {} at the offset {}.", target, offset));
  };
  const ControlDependencies after_checks({checked(kHeightAxis, "height", offset_height, target_height),
                                          checked(kWidthAxis, "width", offset_width, target_width)});
  return frame(images, -offset_height, -offset_width, {target_height, target_width});
}

Tensor crop_to_bounding_box(const Tensor& images, int64_t offset_height, int64_t offset_width, int64_t target_height,
                            int64_t target_width) {
  expect_box("crop_to_bounding_box", images, {offset_height, offset_width}, {target_height, target_width});
  return slice(images, corner(images, offset_height, offset_width),
               with_sides(Tensors(images.shape().rank(), -1), target_height, target_width));
}

Tensor flip_left_right(const Tensor& images) { return flip("flip_left_right", images, kWidthAxis); }
Tensor flip_up_down(const Tensor& images) { return flip("flip_up_down", images, kHeightAxis); }

Tensor random_flip_left_right(const Tensor& images, const RandomOptions& options) {
  return flip_some("random_flip_left_right", images, kWidthAxis, options);
}

Tensor random_flip_up_down(const Tensor& images, const RandomOptions& options) {
  return flip_some("random_flip_up_down", images, kHeightAxis, options);
}

Tensor resize(const Tensor& images, Size2 size, const ResizeOptions& options) {
  expect_box("resize", images, 0, size);
  return resize_to(images, size.height, size.width, options);
}

Tensor convert_image_dtype(const Tensor& images, DType dtype, const ConvertOptions& options) {
  const DType from = images.dtype();
  if (!is_number(from) || !is_number(dtype)) fail("convert_image_dtype: {} cannot become {}.", from, dtype);
  if (from == dtype || (is_floating(from) && is_floating(dtype))) return cast(images, dtype);
  if (is_floating(dtype)) return cast(images, dtype) * (1 / static_cast<double>(range_of(from).highest));

  const auto narrowed = [&](const Tensor& x) { return options.saturate ? saturate_cast(x, dtype) : cast(x, dtype); };
  const int64_t highest = range_of(dtype).highest;
  if (is_floating(from)) return narrowed(images * (static_cast<double>(highest) + 0.5));
  // The ratio of the two numbers of levels, which are powers of two.
  const auto [small, large] = std::minmax({range_of(from).highest, highest});
  const int64_t ratio = large / (small + 1) + 1;
  return highest == large ? cast(images, dtype) * ratio : narrowed(floor_div(images, ratio));
}

Tensor rgb_to_grayscale(const Tensor& images) {
  if (known_rank("rgb_to_grayscale", images) == 0 || !Shape{images.shape().back()}.is_compatible_with({3})) {
    fail("rgb_to_grayscale needs three channels, not shape {}.", images.shape());
  }
  const Tensor luma = constant<float>({0.2989F, 0.5870F, 0.1140F}, {3, 1});
  return convert_image_dtype(tensordot(convert_image_dtype(images, DType::kFloat32), luma, 1), images.dtype());
}

}  // namespace reckon::image
