#include "formats/table/text_source.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/messages.h"
#include "formats/table/row_splitter.h"
#include "formats/table/rows.h"

namespace reckon {
namespace {

constexpr size_t kTextBlockSize = 8 << 10;

struct Signature {
  std::string_view start;
  const char* meaning;
};

constexpr std::array kOtherFormats{
    Signature{"\x1F\x8B", "is compressed twice, or is a damaged gzip file. Unpack it with gunzip"},
    Signature{"BZh91AY&SY", "is compressed with bzip2. Unpack it with bunzip2"},
    Signature{"\xFD\x37zXZ", "is compressed with xz. Unpack it with unxz"},
    Signature{"\x28\xB5\x2F\xFD", "is compressed with Zstandard. Unpack it with unzstd"},
    Signature{"PK\x03\x04", "is a zip archive or an Excel workbook (xlsx). Unpack it, or save the sheet as CSV"},
    Signature{"\xD0\xCF\x11\xE0", "is an Excel workbook (xls) or another Office file. Save the sheet as CSV"},
    Signature{{"ARROW1\0", 7}, "is a Feather (Arrow IPC) file. Save it as Parquet or CSV"},
    Signature{"{\"", "is JSON, not delimited text. Convert it to CSV"},
    Signature{"[{\"", "is JSON, not delimited text. Convert it to CSV"},
    Signature{"<!DOCTYPE ", "is a web page, not a table. Download the raw file"},
    Signature{"version https://git-lfs", "is a Git LFS pointer, not the table itself. Fetch it with git lfs pull"},
};

void refuse_other_formats(const std::string& path, std::string_view start, bool may_be_wide) {
  for (const Signature& format : kOtherFormats) {
    if (start.starts_with(format.start)) fail("{} {}.", path, format.meaning);
  }
  if (start.size() > 262 && start.substr(257, 5) == "ustar" && start.find('\0') < 257) {
    fail("{} is a tar archive. Unpack it with tar.", path);
  }
  if (const size_t at = start.find('\0'); !may_be_wide && at != std::string_view::npos) {
    fail(
        "{}:{}: There is a NUL byte, which a table of text does not have. Remove it, or for UTF-16 or UTF-32 set "
        "data.encoding.",
        path, 1 + count_line_ends(start.substr(0, at)));
  }
}

}  // namespace

TextSource::TextSource(std::unique_ptr<ByteReader> file, const std::string& encoding)
    : file_(std::move(file)), encoding_(apparent_encoding(file_->peek(kTextBlockSize))) {
  if (encoding_.empty()) encoding_ = encoding;
  if (!encoding_.empty() && !means_utf8(encoding_)) transcoder_.emplace(encoding_);
  is_presumed_ = !transcoder_ && !means_utf8(encoding);
  refuse_other_formats(path(), file_->peek(kTextBlockSize), transcoder_.has_value());
}

std::optional<double> TextSource::estimated_size() const {
  const std::optional<double> bytes = file_->estimated_size();
  if (!bytes || file_->offset() == 0) return bytes;
  return *bytes * static_cast<double>(offset_ + std::ssize(converted_)) / static_cast<double>(file_->offset());
}

size_t TextSource::read(std::span<char> text) {
  size_t done = 0;
  while (done < text.size()) {
    const std::string_view ready = transcoder_ ? convert_block() : file_->peek(1);
    const size_t count = ready.copy(text.data() + done, text.size() - done);
    if (count == 0) break;
    if (transcoder_) {
      converted_.erase(0, count);
    } else {
      file_->take(count);
    }
    done += count;
  }
  offset_ += static_cast<int64_t>(done);
  return done;
}

void TextSource::seek(int64_t offset) {
  if (!transcoder_) return seek_table_bytes(file_, offset_ = offset);
  // An offset in converted text says nothing about the place in the file, so the way there is read again.
  if (offset < offset_) {
    seek_table_bytes(file_, offset_ = 0);
    transcoder_.emplace(encoding_);
    converted_.clear();
  }
  std::array<char, kTextBlockSize> passed;
  while (offset_ < offset) {
    const size_t count = std::min<size_t>(passed.size(), offset - offset_);
    if (read(std::span(passed).first(count)) == 0) refuse_shorter_table(path());
  }
}

std::string_view TextSource::convert_block() {
  while (converted_.empty()) {
    const std::string_view bytes = file_->peek(kTextBlockSize).substr(0, kTextBlockSize);
    if (bytes.empty()) break;
    // A character that is cut at the front of a block is damage. No later row can be found, so it is no mere bad row.
    if (file_->take(transcoder_->convert(bytes, converted_)).empty()) {
      fail<DataLoss>("{}: the text is not {}. Check data.encoding, or save the file again as UTF-8.", file_->place(),
                     encoding_);
    }
  }
  return converted_;
}

}  // namespace reckon
