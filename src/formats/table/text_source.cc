#include "formats/table/text_source.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/messages.h"

namespace reckon {
namespace {

using std::string_view_literals::operator""sv;

constexpr size_t kTextBlockSize = 32 << 10;

struct Signature {
  std::string_view start;
  const char* meaning;
};

constexpr std::array kEncodings{
    Signature{"\xFF\xFE\0\0"sv, "UTF-32LE"},
    Signature{"\0\0\xFE\xFF"sv, "UTF-32BE"},
    Signature{"\xFF\xFE", "UTF-16LE"},
    Signature{"\xFE\xFF", "UTF-16BE"},
};

constexpr std::array kOtherFormats{
    Signature{"\x1F\x8B", "is compressed with gzip. Unpack it with gunzip"},
    Signature{"BZh91AY&SY", "is compressed with bzip2. Unpack it with bunzip2"},
    Signature{"\xFD\x37zXZ", "is compressed with xz. Unpack it with unxz"},
    Signature{"\x28\xB5\x2F\xFD", "is compressed with Zstandard. Unpack it with unzstd"},
    Signature{"PK\x03\x04", "is a zip archive or an Excel workbook (xlsx). Unpack it, or save the sheet as CSV"},
    Signature{"\xD0\xCF\x11\xE0", "is an Excel workbook (xls) or another Office file. Save the sheet as CSV"},
    Signature{"PAR1\x15", "is a Parquet file, not delimited text. Convert it to CSV"},
    Signature{"{\"", "is JSON, not delimited text. Convert it to CSV"},
    Signature{"<!DOCTYPE ", "is a web page, not a table. Download the raw file"},
    Signature{"version https://git-lfs", "is a Git LFS pointer, not the table itself. Fetch it with git lfs pull"},
};

void refuse_other_formats(const std::string& path, std::string_view start) {
  for (const Signature& format : kOtherFormats) {
    if (start.starts_with(format.start)) fail("{} {}.", path, format.meaning);
  }
  if (start.find('\0') != std::string_view::npos) {
    fail("{} has NUL bytes, so it is binary, or UTF-16 without a byte order mark. Save the table as UTF-8 CSV.", path);
  }
}

}  // namespace

TextSource::TextSource(std::string path) : file_(std::move(path)), ready_(kTextBlockSize, '\0') {
  ready_.resize(read_raw(ready_));
  const auto encoding = std::ranges::find_if(kEncodings, [&](const auto& e) { return ready_.starts_with(e.start); });
  if (encoding == kEncodings.end()) {
    refuse_other_formats(file_.path(), ready_);
    return;
  }
  iconv_t converter = iconv_open("UTF-8", encoding->meaning);
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    fail("{} is in {}, which this system cannot convert. Save it as UTF-8.", file_.path(), encoding->meaning);
  }
  converter_.reset(converter);
  std::swap(ready_, unconverted_);
}

size_t TextSource::read(std::span<char> text) {
  size_t done = 0;
  do {
    const size_t count = ready_.copy(text.data() + done, text.size() - done);
    ready_.erase(0, count);
    done += count;
  } while (done < text.size() && converter_ && convert_block());
  if (!converter_) done += read_raw(text.subspan(done));
  offset_ += static_cast<int64_t>(done);
  return done;
}

void TextSource::seek(int64_t offset) {
  // An offset in converted text says nothing about the place in the file, so the way there is read again.
  if (!converter_ || offset < offset_) {
    const int64_t start = converter_ ? 0 : std::min(offset, file_.size().value_or(0));
    file_.seek(start);
    offset_ = start;
    unconverted_.clear();
    ready_.clear();
  }
  std::array<char, kTextBlockSize> passed;
  while (offset_ < offset) {
    if (read(std::span(passed).first(std::min<size_t>(kTextBlockSize, offset - offset_))) == 0) {
      fail<FailedPrecondition>("{} is shorter than when it was last read. Restore it, or read it afresh.", path());
    }
  }
}

size_t TextSource::read_raw(std::span<char> bytes) { return file_.read(std::as_writable_bytes(bytes)); }

bool TextSource::convert_block() {
  const size_t kept = unconverted_.size();
  unconverted_.resize(std::max(kept, kTextBlockSize));
  unconverted_.resize(kept + read_raw(std::span(unconverted_).subspan(kept)));
  if (unconverted_.empty()) return false;

  ready_.resize(2 * kTextBlockSize);
  char *from = unconverted_.data(), *to = ready_.data();
  size_t from_left = unconverted_.size(), to_left = ready_.size();
  // Stops at a character that is cut or invalid. One that stays so at the front of a block is damage.
  iconv(converter_.get(), &from, &from_left, &to, &to_left);
  ready_.resize(ready_.size() - to_left);
  unconverted_.erase(0, unconverted_.size() - from_left);
  if (ready_.empty()) fail("{} starts as UTF-16 or UTF-32, but does not go on so. Save it again as UTF-8.", path());
  return true;
}

}  // namespace reckon
