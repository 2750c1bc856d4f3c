#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace reckon {

struct Picture {
  int32_t height = 0;
  int32_t width = 0;
  int32_t channels = 0;             ///< 1 for grey, 2 with alpha, 3 for RGB, 4 for RGBA.
  std::span<const uint8_t> pixels;  ///< Row by row, with the channels innermost.
};

std::string encode_png(const Picture& picture);

}  // namespace reckon
