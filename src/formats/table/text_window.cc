#include "formats/table/text_window.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace reckon {
namespace {

constexpr size_t kFirstSize = 128 << 10;
constexpr size_t kLargestSize = kLongestRow + 2;  // With CRLF.

}  // namespace

TextWindow::TextWindow(std::string path) : source_(std::move(path)), buffer_(kFirstSize) { extend(); }

bool TextWindow::extend() {
  if (is_all_ || text().size() == kLargestSize) return false;
  std::memmove(buffer_.data(), text().data(), text().size());
  buffer_offset_ = offset();
  end_ -= std::exchange(begin_, 0);
  if (end_ == buffer_.size()) buffer_.resize(std::min(2 * end_, kLargestSize));
  end_ += source_.read(std::span(buffer_).subspan(end_));
  is_all_ = end_ < buffer_.size();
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

}  // namespace reckon
