#include "formats/pictures.h"

#ifdef RECKON_HAS_CODEC
#include <turbojpeg.h>

#include <memory>
#include <new>
#include <vector>

namespace reckon {
namespace {

// Each scan of a progressive file goes over the whole picture, and an honest one has about ten.
constexpr int kMostScans = 500;
constexpr int kDotsPerInch = 300;

using Codec = std::unique_ptr<void, void (*)(tjhandle)>;

Codec open_codec(int direction, std::initializer_list<std::pair<int, int>> settings) {
  Codec codec(tj3Init(direction), tj3Destroy);
  if (!codec) throw std::bad_alloc();
  for (const auto& [setting, value] : settings) tj3Set(codec.get(), setting, value);
  return codec;
}

// Photographs often have harmless flaws, which are only warned of. So is a missing end, which is not harmless.
void expect_read(const Codec& codec, int status) {
  if (status == 0) return;
  const bool is_warning = tj3GetErrorCode(codec.get()) == TJERR_WARNING;
  const std::string_view message = tj3GetErrorStr(codec.get());
  if (!is_warning || message.starts_with("Premature end")) fail("The JPEG file is damaged: {}.", message);
}

// The inks are stored inverted.
void inks_to_light(std::span<const uint8_t> inks, Value& pixels) {
  auto out = pixels.mutable_data<uint8_t>().begin();
  for (size_t at = 0; at < inks.size(); at += 4) {
    const auto light = [&](size_t ink) { return static_cast<uint8_t>(inks[at + ink] * inks[at + 3] / 255); };
    if (pixels.shape().back() == 1) {
      *out++ = static_cast<uint8_t>((299 * light(0) + 587 * light(1) + 114 * light(2)) / 1000);
    } else {
      for (const size_t ink : {0, 1, 2}) *out++ = light(ink);
    }
  }
}

}  // namespace

void unpack_jpeg(std::string_view file, const JpegReading& reading, Value& pixels) {
  if (reading.channels > 3) fail("A JPEG file has no alpha channel. Ask for 1 channel or 3.");
  const Codec codec = open_codec(TJINIT_DECOMPRESS, {{TJPARAM_FASTUPSAMPLE, !reading.fancy_upscaling},
                                                     {TJPARAM_FASTDCT, !reading.accurate_dct},
                                                     {TJPARAM_SCANLIMIT, kMostScans},
                                                     {TJPARAM_MAXPIXELS, kMostPixels}});
  const auto* bytes = reinterpret_cast<const uint8_t*>(file.data());
  expect_read(codec, tj3DecompressHeader(codec.get(), bytes, file.size()));
  const int height = tj3Get(codec.get(), TJPARAM_JPEGHEIGHT), width = tj3Get(codec.get(), TJPARAM_JPEGWIDTH),
            colours = tj3Get(codec.get(), TJPARAM_COLORSPACE), ratio = reading.ratio;
  if (height < 1 || width < 1) fail("The JPEG file holds no image.");
  const int own_channels = colours == TJCS_GRAY ? 1 : 3;
  const int channels = reading.channels > 0 ? reading.channels : own_channels;
  make_room_for_picture(pixels, (height + ratio - 1) / ratio, (width + ratio - 1) / ratio, channels);

  expect_read(codec, tj3SetScalingFactor(codec.get(), {1, ratio}));
  const auto unpack = [&](uint8_t* out, int format) {
    expect_read(codec, tj3Decompress8(codec.get(), bytes, file.size(), out, 0, format));
  };
  if (colours == TJCS_CMYK || colours == TJCS_YCCK) {
    std::vector<uint8_t> inks(pixels.size() / channels * 4);
    unpack(inks.data(), TJPF_CMYK);
    inks_to_light(inks, pixels);
  } else {
    unpack(pixels.mutable_data<uint8_t>().data(), channels == 1 ? TJPF_GRAY : TJPF_RGB);
  }
}

std::string pack_jpeg(const Picture& picture, const JpegWriting& writing) {
  const bool is_grey = picture.channels == 1;
  const int chroma = writing.chroma_downsampling ? TJSAMP_420 : TJSAMP_444;
  const Codec codec = open_codec(TJINIT_COMPRESS, {{TJPARAM_QUALITY, std::max(writing.quality, 1)},
                                                   {TJPARAM_SUBSAMP, is_grey ? TJSAMP_GRAY : chroma},
                                                   {TJPARAM_PROGRESSIVE, writing.progressive},
                                                   {TJPARAM_OPTIMIZE, writing.optimize_size},
                                                   {TJPARAM_DENSITYUNITS, 1},
                                                   {TJPARAM_XDENSITY, kDotsPerInch},
                                                   {TJPARAM_YDENSITY, kDotsPerInch}});
  uint8_t* bytes = nullptr;
  size_t size = 0;
  const int status = tj3Compress8(codec.get(), picture.pixels.data(), picture.width, 0, picture.height,
                                  is_grey ? TJPF_GRAY : TJPF_RGB, &bytes, &size);
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, tj3Free);
  if (status != 0) fail("The image cannot become a JPEG file: {}.", tj3GetErrorStr(codec.get()));
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace reckon

#else

namespace reckon {

constexpr std::string_view kNoJpeg = "This build has no JPEG support. Install libjpeg-turbo 3, and build Reckon again.";

void unpack_jpeg(std::string_view, const JpegReading&, Value&) { fail<Unimplemented>("{}", kNoJpeg); }
std::string pack_jpeg(const Picture&, const JpegWriting&) { fail<Unimplemented>("{}", kNoJpeg); }

}  // namespace reckon

#endif
