#include "formats/table/text_window.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/messages.h"
#include "formats/utf8.h"

namespace reckon {
namespace {

constexpr size_t kFirstSize = 128 << 10;
constexpr size_t kLargestSize = kLongestRow + 2;  // With CRLF.

}  // namespace

TextWindow::TextWindow(TextSource source) : source_(std::move(source)), buffer_(kFirstSize) { extend(); }

bool TextWindow::extend() {
  if (is_all_ || text().size() == kLargestSize) return false;
  std::memmove(buffer_.data(), text().data(), text().size());
  buffer_offset_ = offset();
  end_ -= std::exchange(begin_, 0);
  if (end_ == buffer_.size()) buffer_.resize(std::min(2 * end_, kLargestSize));
  end_ += source_.read(std::span(buffer_).subspan(end_));
  is_all_ = end_ < buffer_.size();
  has_legacy_text_ = source_.is_presumed() && !is_utf8(text());
  return true;
}

void TextWindow::seek(int64_t offset, int64_t line) {
  if (offset < buffer_offset_ || std::cmp_greater(offset - buffer_offset_, end_)) {
    source_.seek(offset);
    buffer_offset_ = offset;
    end_ = 0;
    is_all_ = false;
  }
  begin_ = offset - buffer_offset_;
  line_ = line;
}

void TextWindow::end_before(std::string_view part) { end_ = part.data() - buffer_.data(); }

void TextWindow::refuse_long_row() const {
  fail("{}:{}: The row is longer than {} MiB, the limit for a row. Check that the file is a table, with line ends.",
       path(), line_, kLongestRow >> 20);
}

}  // namespace reckon
