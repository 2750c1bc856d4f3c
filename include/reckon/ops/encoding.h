// Ops between values and the bytes that stand for them in files and requests.
#pragma once

#include <cstdint>

#include "reckon/graph/tensor.h"

namespace reckon {

struct EncodeBase64Options {
  bool pad = false;
};
/// Each string, in the alphabet for URLs.
Tensor encode_base64(const Tensor& strings, const EncodeBase64Options& options = {});
/// With or without padding. It takes the standard alphabet too, which TF does not.
Tensor decode_base64(const Tensor& strings);

/// A string scalar, of at most 2 GiB.
Tensor serialize_tensor(const Tensor& x);
/// The result's rank is unknown: give it one with ensure_shape or reshape.
Tensor parse_tensor(const Tensor& serialized, DType out_type);

/// An op without a value, which makes the file's folder and replaces the file. It cannot be exported.
Tensor write_to_file(const Tensor& filename, const Tensor& contents);

namespace image {

struct DecodeOptions {
  int channels = 0;  ///< 1 for grey, 3 for RGB, 4 for RGBA, or 0 for as many as the file has.
  // The rest concern JPEG files.
  int ratio = 1;  ///< 2, 4 or 8 makes the sides that many times shorter.
  bool fancy_upscaling = true;
  bool accurate_dct = false;
};
/// A PNG or JPEG file of at most 2^27 pixels, as uint8, [height, width, channels]. Of 16 bits, the high 8 are kept.
/// Throws Unimplemented if the library was built without libpng or libjpeg-turbo, whichever the file needs.
Tensor decode(const Tensor& contents, const DecodeOptions& options = {});

/// From uint8, [height, width, 1 to 4 channels].
Tensor encode_png(const Tensor& image);

struct EncodeJpegOptions {
  int quality = 95;  ///< From 0 to 100.
  bool progressive = false;
  bool optimize_size = false;
  bool chroma_downsampling = true;
};
/// From uint8, [height, width, 1 or 3 channels].
Tensor encode_jpeg(const Tensor& image, const EncodeJpegOptions& options = {});

}  // namespace image
}  // namespace reckon
