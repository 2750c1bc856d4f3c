#include "formats/pictures.h"

#ifdef RECKON_HAS_CODEC
#include <png.h>

#include <csetjmp>
#include <new>
#include <vector>

namespace reckon {
namespace {

class PngReader {
 public:
  explicit PngReader(std::string_view file)
      : rest_(file),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, give_up, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {}
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  void read(int channels, Value& pixels) {
    if (info_ == nullptr) throw std::bad_alloc();
    guarded([&] {
      png_set_read_fn(png_, this, supply);
      png_read_info(png_, info_);
      convert_to(channels > 0 ? channels : own_channels());
      png_read_update_info(png_, info_);
    });
    make_room_for_picture(pixels, png_get_image_height(png_, info_), png_get_image_width(png_, info_),
                          png_get_channels(png_, info_));
    std::vector<png_bytep> rows(pixels.shape()[0]);
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = &pixels.mutable_data<uint8_t>()[i * pixels.size() / rows.size()];
    guarded([&] { png_read_image(png_, rows.data()); });
  }

 private:
  // libpng reports an error by jumping back here, so `calls` may hold nothing that has a destructor.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) fail("The PNG file is damaged: {}.", error_);
    calls();
  }

  static void give_up(png_structp png, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  static void supply(png_structp png, png_bytep out, size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (rest.size() < count) png_error(png, "it is cut short");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(out), count));
  }

  [[nodiscard]] bool has(int trait) const { return (png_get_color_type(png_, info_) & trait) != 0; }

  [[nodiscard]] int own_channels() const {
    if (!has(PNG_COLOR_MASK_PALETTE)) return png_get_channels(png_, info_);
    return png_get_valid(png_, info_, PNG_INFO_tRNS) != 0 ? 4 : 3;
  }

  void convert_to(int channels) {
    png_set_expand(png_);
    png_set_strip_16(png_);
    png_set_interlace_handling(png_);
    channels % 2 == 0 ? png_set_add_alpha(png_, 0xFF, PNG_FILLER_AFTER) : png_set_strip_alpha(png_);
    if (channels > 2 && !has(PNG_COLOR_MASK_COLOR)) png_set_gray_to_rgb(png_);
    if (channels <= 2 && has(PNG_COLOR_MASK_COLOR)) png_set_rgb_to_gray(png_, PNG_ERROR_ACTION_NONE, 0.299, 0.587);
  }

  std::string_view rest_;
  std::string error_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

void unpack_png(std::string_view file, int channels, Value& pixels) { PngReader(file).read(channels, pixels); }

}  // namespace reckon

#else

void reckon::unpack_png(std::string_view, int, Value&) {
  fail<Unimplemented>("This build cannot decode PNG files. Install libpng, and build Reckon again.");
}

#endif
