#include "reckon/ops/image.h"
#include "harness.h"
#include "reckon/ops/array.h"
#include "reckon/ops/encoding.h"
#include "reckon/ops/math.h"
#include "reckon/ops/parsing.h"

namespace reckon::parity {
namespace {

const Family kFamily("image", [] {
  const Tensor one = noise({5, 4, 3}), batch = noise({2, 3, 5, 2});
  const Tensor bytes = constant<uint8_t>({0, 255, 7, 128, 64, 200, 255, 255, 255, 1, 90, 33}, {2, 2, 3});
  return Cases{
      {"per_image_standardization", {batch}, [](In x) { return image::per_image_standardization(x[0]); }},
      {"standardization_of_bytes",
       {bytes, constant<uint8_t>({9, 9}, {1, 2, 1})},
       [](In x) { return tuple_of({image::per_image_standardization(x[0]), image::per_image_standardization(x[1])}); }},
      {"resize_with_crop_or_pad",
       {one, batch},
       [](In x) {
         return tuple_of({image::resize_with_crop_or_pad(x[0], 2, 7), image::resize_with_crop_or_pad(x[1], 6, 2)});
       }},
      {"pad_to_bounding_box", {one}, [](In x) { return image::pad_to_bounding_box(x[0], 1, 2, 7, 6); }},
      {"crop_to_bounding_box", {batch}, [](In x) { return image::crop_to_bounding_box(x[0], 1, 2, 2, 3); }},
      {"flips", {one, batch}, [](In x) { return tuple_of({image::flip_left_right(x[0]), image::flip_up_down(x[1])}); }},
      {"resize",
       {one, batch, bytes},
       [](In x) {
         return tuple_of({image::resize(x[0], {8, 3}), image::resize(x[1], {1, 11}), image::resize(x[2], 3)});
       }},
      {"resize_nearest",
       {one, bytes},
       [](In x) {
         const image::ResizeOptions nearest{image::ResizeMethod::kNearest};
         return tuple_of({image::resize(x[0], {7, 2}, nearest), image::resize(x[1], 5, nearest)});
       }},
      {"resize_as_in_tf1",
       {batch},
       [](In x) {
         return tuple_of({image::resize_to(x[0], dimension(x[0], 1) * 2, 3, {.grid = image::PixelGrid::kTopLeft}),
                          image::resize(x[0], {4, 8}, {image::ResizeMethod::kBicubic, image::PixelGrid::kCorners})});
       }},
      {"files",
       {Tensor("Twenty-seven bytes of a map")},
       [](In x) {
         const Tensor pixels = reshape(decode_raw(x[0], DType::kUInt8), {3, 3, 3});
         return tuple_of({image::decode(image::encode_png(pixels), {.channels = 4}),
                          image::decode(image::encode_jpeg(pixels, {.quality = 80}))});
       }},
      {"bytes_to_others",
       {bytes},
       [](In x) {
         return tuple_of(
             {image::convert_image_dtype(x[0], DType::kFloat32), image::convert_image_dtype(x[0], DType::kInt32)});
       }},
      {"others_to_bytes",
       {reals({0, 0.3, 0.999, 1}), ints({0, 1 << 30, 2147483647})},
       [](In x) {
         return tuple_of(
             {image::convert_image_dtype(x[0], DType::kUInt8), image::convert_image_dtype(x[1], DType::kUInt8)});
       }},
      {"saturated",
       {reals({-1, 0.5, 7}), ints({-2000000000, 1 << 30})},
       [](In x) {
         return tuple_of({image::convert_image_dtype(x[0], DType::kUInt8, {true}),
                          image::convert_image_dtype(x[1], DType::kUInt8, {true})});
       }},
      {"rgb_to_grayscale",
       {one, bytes},
       [](In x) { return tuple_of({image::rgb_to_grayscale(x[0]), image::rgb_to_grayscale(x[1])}); }},
  };
});

}  // namespace
}  // namespace reckon::parity
