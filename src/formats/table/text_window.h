#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table/text_source.h"

namespace reckon {

inline constexpr size_t kLongestRow = 16 << 20;

/// The part of a text file that has been read and not yet passed.
class TextWindow {
 public:
  explicit TextWindow(TextSource source);

  [[nodiscard]] const std::string& path() const { return source_.path(); }
  /// Valid until `extend` or `seek`.
  [[nodiscard]] std::string_view text() const { return {buffer_.data() + begin_, end_ - begin_}; }
  /// Whether `text` reaches the end of the file.
  [[nodiscard]] bool is_all() const { return is_all_; }
  /// Where in the file `text` starts.
  [[nodiscard]] int64_t offset() const { return buffer_offset_ + static_cast<int64_t>(begin_); }
  [[nodiscard]] int64_t line() const { return line_; }
  /// Whether `text` may have cells for LegacyCells to convert.
  [[nodiscard]] bool has_legacy_text() const { return has_legacy_text_; }
  [[nodiscard]] std::optional<double> estimated_size() const { return source_.estimated_size(); }

  void pass(size_t bytes, int64_t lines) {
    begin_ += bytes;
    line_ += lines;
  }
  /// Reads on. Returns false if the file has ended, or if `text` is already longer than a row may be.
  bool extend();
  void seek(int64_t offset, int64_t line);
  /// Makes the file end before this part of `text`, which reaches its end.
  void end_before(std::string_view part);
  /// For when `extend` fails before the end of the file.
  [[noreturn]] void refuse_long_row() const;

 private:
  TextSource source_;
  std::vector<char> buffer_;
  int64_t buffer_offset_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
  int64_t line_ = 1;
  bool is_all_ = false;
  bool has_legacy_text_ = false;
};

}  // namespace reckon
