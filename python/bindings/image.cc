// reckon/ops/image.h, and the images of encoding.h.
#include "reckon/ops/image.h"

#include "casters.h"
#include "reckon/ops/encoding.h"

namespace reckon::python {
namespace {

using Seed = std::optional<uint64_t>;

void bind_geometry(nb::module_& m) {
  m.def("resize_with_crop_or_pad", image::resize_with_crop_or_pad);
  m.def("pad_to_bounding_box", image::pad_to_bounding_box);
  m.def("crop_to_bounding_box", image::crop_to_bounding_box);
  m.def("flip_left_right", image::flip_left_right);
  m.def("flip_up_down", image::flip_up_down);
  m.def("random_flip_left_right", [](const Tensor& x, Seed seed) { return image::random_flip_left_right(x, {seed}); });
  m.def("random_flip_up_down", [](const Tensor& x, Seed seed) { return image::random_flip_up_down(x, {seed}); });

  nb::enum_<image::ResizeMethod>(m, "ResizeMethod")
      .value("bilinear", image::ResizeMethod::kBilinear)
      .value("nearest", image::ResizeMethod::kNearest)
      .value("bicubic", image::ResizeMethod::kBicubic)
      .value("area", image::ResizeMethod::kArea);
  nb::enum_<image::PixelGrid>(m, "PixelGrid")
      .value("CENTRES", image::PixelGrid::kCentres)
      .value("TOP_LEFT", image::PixelGrid::kTopLeft)
      .value("CORNERS", image::PixelGrid::kCorners);
  m.def("resize", [](const Tensor& x, const Tensor& height, const Tensor& width, image::ResizeMethod method,
                     image::PixelGrid grid) { return image::resize_to(x, height, width, {method, grid}); });
}

}  // namespace

void bind_image(nb::module_& m) {
  bind_geometry(m);
  m.def("per_image_standardization", image::per_image_standardization);
  m.def("convert_image_dtype",
        [](const Tensor& x, DType dtype, bool saturate) { return image::convert_image_dtype(x, dtype, {saturate}); });
  m.def("rgb_to_grayscale", image::rgb_to_grayscale);
  m.def("decode_image", [](const Tensor& contents, int channels, int ratio, bool fancy_upscaling, bool accurate_dct) {
    return image::decode(contents, {channels, ratio, fancy_upscaling, accurate_dct});
  });
  m.def("encode_png", image::encode_png);
  m.def("encode_jpeg", [](const Tensor& x, int quality, bool progressive, bool optimize, bool chroma_downsampling) {
    return image::encode_jpeg(x, {quality, progressive, optimize, chroma_downsampling});
  });
}

}  // namespace reckon::python
