#include "formats/png.h"

#include <zlib.h>

#include <new>
#include <string_view>
#include <vector>

namespace reckon {
namespace {

void append_big_endian(std::string& out, uint64_t word) {
  for (int shift = 24; shift >= 0; shift -= 8) out += static_cast<char>(word >> shift);
}

void append_chunk(std::string& out, std::string_view type, std::string_view data) {
  append_big_endian(out, data.size());
  const size_t start = out.size();
  out.append(type).append(data);
  append_big_endian(out, crc32_z(0, reinterpret_cast<const Bytef*>(out.data()) + start, out.size() - start));
}

// Each row starts with the number of its filter, and 0 is none.
std::string compress_rows(const Picture& picture) {
  const size_t row_size = static_cast<size_t>(picture.width) * picture.channels;
  std::vector<Bytef> rows;
  rows.reserve(picture.pixels.size() + picture.height);
  for (auto rest = picture.pixels; !rest.empty(); rest = rest.subspan(row_size)) {
    rows.push_back(0);
    rows.insert(rows.end(), rest.data(), rest.data() + row_size);
  }
  uLongf size = compressBound(rows.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, rows.data(), rows.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  return packed;
}

}  // namespace

std::string encode_png(const Picture& picture) {
  constexpr char kBitDepth = 8, kHasColour = 2, kHasAlpha = 4;
  const auto kind =
      static_cast<char>((picture.channels > 2 ? kHasColour : 0) | (picture.channels % 2 == 0 ? kHasAlpha : 0));
  std::string header;
  append_big_endian(header, picture.width);
  append_big_endian(header, picture.height);
  header += {kBitDepth, kind, 0, 0, 0};  // Then deflate, filters by row, and no interlacing.

  std::string png = "\x89PNG\r\n\x1a\n";
  append_chunk(png, "IHDR", header);
  append_chunk(png, "IDAT", compress_rows(picture));
  append_chunk(png, "IEND", "");
  return png;
}

}  // namespace reckon
