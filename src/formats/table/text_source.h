#pragma once

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/open_files.h"

namespace reckon {

/// A file's bytes, converted to UTF-8 if a byte order mark says that they are UTF-16 or UTF-32.
/// Offsets count the bytes given out.
class TextSource {
 public:
  /// Throws InvalidArgument for a file that is not text, saying what it is.
  explicit TextSource(std::string path);

  [[nodiscard]] const std::string& path() const { return file_.path(); }

  /// Fills `text`, unless the file ends first. Returns how many bytes it gave.
  size_t read(std::span<char> text);
  void seek(int64_t offset);

 private:
  size_t read_raw(std::span<char> bytes);
  bool convert_block();

  InputFile file_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  std::string unconverted_;
  std::string ready_;
  int64_t offset_ = 0;
};

}  // namespace reckon
