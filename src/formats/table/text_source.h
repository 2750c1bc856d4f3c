#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "formats/compressed_file.h"
#include "formats/encodings.h"

namespace reckon {

/// A file's bytes, converted to UTF-8 if they are known to be in another encoding. Offsets count the bytes given out.
class TextSource {
 public:
  /// `encoding` is for a file that does not show its own, and may be empty. Throws InvalidArgument for a file that is
  /// not text, saying what it is.
  TextSource(std::unique_ptr<ByteReader> file, const std::string& encoding);

  [[nodiscard]] const std::string& path() const { return file_->path(); }
  /// Whether the text is only presumed to be UTF-8.
  [[nodiscard]] bool is_presumed() const { return is_presumed_; }
  /// Of all the text. Nothing for a pipe.
  [[nodiscard]] std::optional<double> estimated_size() const;

  /// Fills `text`, unless the file ends first. Returns how many bytes it gave.
  size_t read(std::span<char> text);
  void seek(int64_t offset);

 private:
  std::string_view convert_block();

  std::unique_ptr<ByteReader> file_;
  bool is_presumed_;
  std::string encoding_;
  std::optional<Transcoder> transcoder_;
  std::string converted_;
  int64_t offset_ = 0;
};

}  // namespace reckon
