// PNG and JPEG files. Where the library was built without libpng or libjpeg-turbo, what needs one throws Unimplemented.
#pragma once

#include <string>
#include <string_view>

#include "base/messages.h"
#include "formats/png.h"
#include "tensor/value.h"

namespace reckon {

/// A few bytes can claim any size, so a picture is measured before it is unpacked.
inline constexpr int64_t kMostPixels = int64_t{1} << 27;

/// Makes `pixels` uint8, [height, width, channels].
inline void make_room_for_picture(Value& pixels, int64_t height, int64_t width, int64_t channels) {
  if (height * width > kMostPixels) {
    fail("The image has {} by {} pixels, and the limit is {} in all. Make it smaller.", height, width, kMostPixels);
  }
  pixels.reset(DType::kUInt8, {height, width, channels});
}

inline bool is_png(std::string_view file) { return file.starts_with("\x89PNG\r\n\x1a\n"); }
inline bool is_jpeg(std::string_view file) { return file.starts_with("\xFF\xD8\xFF"); }

/// With 0 channels, as many as the file has.
void unpack_png(std::string_view file, int channels, Value& pixels);

struct JpegReading {
  int channels = 0;
  int ratio = 1;
  bool fancy_upscaling = true;
  bool accurate_dct = false;
};
void unpack_jpeg(std::string_view file, const JpegReading& reading, Value& pixels);

struct JpegWriting {
  int quality = 95;
  bool progressive = false;
  bool optimize_size = false;
  bool chroma_downsampling = true;
};
/// Of one channel or three.
std::string pack_jpeg(const Picture& picture, const JpegWriting& writing);

}  // namespace reckon
