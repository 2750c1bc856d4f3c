// Resizing is done one axis at a time, in general ops, which gives it their gradients and exports.
#include "ops/defs.h"
#include "ops/ids.h"
#include "ops/sizes.h"
#include "reckon/ops/array.h"
#include "reckon/ops/image.h"
#include "reckon/ops/math.h"

namespace reckon::image {
namespace {

class Resizing {
 public:
  Resizing(const Tensor& images, int axis, const Tensor& size, PixelGrid grid)
      : images_(images), axis_(axis), grid_(grid), length_(dimension(images, axis)), steps_(counted(size)) {
    const Tensor from = cast(length_, DType::kFloat32), to = cast(size, DType::kFloat32);
    scale_ = grid == PixelGrid::kCorners ? where(greater(to, 1), (from - 1) / maximum(to - 1, 1), from) : from / to;
  }

  [[nodiscard]] Tensor nearest() const {
    if (grid_ == PixelGrid::kCentres) return pixels_at(floor((steps_ + 0.5) * scale_));
    return pixels_at(floor(grid_ == PixelGrid::kCorners ? places() + 0.5 : places()));
  }

  // The pixels of a line are taken as one row, since a few channels would leave most of a vector empty.
  [[nodiscard]] Tensor bilinear() const {
    const Tensor at = places(), first = pixels_at(floor(at));
    const auto in_lines = [](const Tensor& x) { return cast(merge_axes(x, x.shape().rank() - 2, 2), DType::kFloat32); };
    Tensor shares = expand_dims(at - floor(at), 1);
    if (axis_ == -2) shares = in_lines(tile(shares, {1, dimension(images_, -1)}));
    const Tensor before = in_lines(first);
    return reshape_like(before + (in_lines(pixels_at(ceil(at))) - before) * shares, first);
  }

  // TF rounds the distance to an entry of its table. With centres it has another curve, and leaves out what lies beyond
  // the edge, where otherwise it repeats the edge.
  [[nodiscard]] Tensor bicubic() const {
    constexpr double kEntries = 1024;
    const bool has_centres = grid_ == PixelGrid::kCentres;
    const double a = has_centres ? -0.5 : -0.75;
    const Tensor at = places(), first = floor(at), share = round((at - first) * kEntries) / kEntries;
    Tensors weights, terms;
    for (const int tap : {-1, 0, 1, 2}) {
      const Tensor d = abs(share - tap), place = first + tap;
      Tensor weight = tap == 0 || tap == 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : (((d - 5) * d + 8) * d - 4) * a;
      if (has_centres) weight = where(equal(place, cast(within(place), DType::kFloat32)), weight, 0);
      weights.push_back(weight);
      terms.push_back(cast(pixels_at(place), DType::kFloat32) * along_axis(weight));
    }
    return add_n(terms) / along_axis(add_n(weights));
  }

  [[nodiscard]] Tensor area() const {
    const Tensor starts = expand_dims(steps_ * scale_, 1), pixels = counted(length_);
    // The last pixel also stands for all beyond it.
    const Tensor last = cast(length_ - 1, DType::kFloat32),
                 ends = where(less(pixels, last), pixels + 1, pixels + 1 + scale_ * 2);
    const Tensor shares = maximum(minimum(starts + scale_, ends) - maximum(starts, pixels), 0) / scale_;
    return einsum(axis_ == -3 ? "nh,...hwc->...nwc" : "nw,...hwc->...hnc", {shares, cast(images_, DType::kFloat32)});
  }

 private:
  static Tensor counted(const Tensor& size) { return cast(range(size), DType::kFloat32); }

  // Where each new pixel lies among the old ones.
  [[nodiscard]] Tensor places() const {
    return grid_ == PixelGrid::kCentres ? (steps_ + 0.5) * scale_ - 0.5 : steps_ * scale_;
  }
  [[nodiscard]] Tensor within(const Tensor& places) const {
    return clip_by_value(cast(places, DType::kInt64), 0, length_ - 1);
  }
  [[nodiscard]] Tensor pixels_at(const Tensor& places) const {
    return gather(images_, within(places), {.axis = axis_});
  }
  [[nodiscard]] Tensor along_axis(const Tensor& factors) const {
    return reshape(factors, axis_ == -3 ? Shape{-1, 1, 1} : Shape{-1, 1});
  }

  Tensor images_;
  int axis_;
  PixelGrid grid_;
  Tensor length_;
  Tensor steps_;
  Tensor scale_;
};

Tensor resize_axis(const Tensor& images, int axis, const Tensor& size, const ResizeOptions& options) {
  constexpr int64_t kMost = 1 << 24;
  Tensor side = checked_size("resize", size);
  if (!side.has_value() || side.item<int64_t>() < 1 || side.item<int64_t>() > kMost) {
    side = check_range(side, {1, kMost}, "resize: the size", fmt::format("must be from 1 to {}.", kMost));
  }
  const Resizing resizing(images, axis, side, options.grid);
  if (options.method == ResizeMethod::kNearest) return resizing.nearest();
  if (options.method == ResizeMethod::kBicubic) return resizing.bicubic();
  return options.method == ResizeMethod::kArea ? resizing.area() : resizing.bilinear();
}

}  // namespace

Tensor resize_to(const Tensor& images, const Tensor& height, const Tensor& width, const ResizeOptions& options) {
  if (const int rank = known_rank("resize", images); rank != 3 && rank != 4) {
    fail("resize needs an image, [height, width, channels], or a batch of them, not shape {}.", images.shape());
  }
  return resize_axis(resize_axis(images, -2, width, options), -3, height, options);
}

}  // namespace reckon::image
