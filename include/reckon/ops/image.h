// Ops on an image, [height, width, channels], or on a batch of them. The rank must be known.
#pragma once

#include <cstdint>

#include "reckon/graph/tensor.h"
#include "reckon/ops/convolution.h"
#include "reckon/ops/random.h"

namespace reckon::image {

/// Each image as float32, with mean 0 and variance 1. The deviation counts as at least 1 / √elements.
Tensor per_image_standardization(const Tensor& images);

/// Crops each axis around its middle, or pads it evenly with zeros.
Tensor resize_with_crop_or_pad(const Tensor& images, int64_t target_height, int64_t target_width);
/// Puts the image, which must fit, at this offset among zeros.
Tensor pad_to_bounding_box(const Tensor& images, int64_t offset_height, int64_t offset_width, int64_t target_height,
                           int64_t target_width);
/// The box must lie within the image.
Tensor crop_to_bounding_box(const Tensor& images, int64_t offset_height, int64_t offset_width, int64_t target_height,
                            int64_t target_width);

Tensor flip_left_right(const Tensor& images);
Tensor flip_up_down(const Tensor& images);
/// Each image is flipped with probability ½.
Tensor random_flip_left_right(const Tensor& images, const RandomOptions& options = {});
Tensor random_flip_up_down(const Tensor& images, const RandomOptions& options = {});

enum class ResizeMethod {
  kBilinear,  ///< Gives float32.
  kNearest,   ///< Keeps the dtype.
  kBicubic,   ///< Gives float32.
  kArea,      ///< The mean of what each new pixel covers, as float32. For it, kCentres is kTopLeft.
};
/// What the old image and the new one have in the same place.
enum class PixelGrid {
  kCentres,  ///< Their edges, with pixel centres at halves, as in TF 2.
  kTopLeft,  ///< Their first pixels, as in TF 1.
  kCorners,  ///< Their first and last pixels: TF 1's `align_corners`.
};
struct ResizeOptions {
  ResizeMethod method = ResizeMethod::kBilinear;
  PixelGrid grid = PixelGrid::kCentres;
};
/// Without antialiasing.
Tensor resize(const Tensor& images, Size2 size, const ResizeOptions& options = {});
/// The same for integer scalars, which may be known only when the graph runs.
Tensor resize_to(const Tensor& images, const Tensor& height, const Tensor& width, const ResizeOptions& options = {});

struct ConvertOptions {
  bool saturate = false;  ///< Clip what an integer dtype cannot hold.
};
/// Casts and rescales: full intensity is 1 for floats, and the largest number for integers. Takes any shape.
Tensor convert_image_dtype(const Tensor& images, DType dtype, const ConvertOptions& options = {});
/// Makes one channel of the last axis's three, in the same dtype.
Tensor rgb_to_grayscale(const Tensor& images);

}  // namespace reckon::image
