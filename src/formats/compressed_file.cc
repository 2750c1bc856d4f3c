#include "formats/compressed_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/messages.h"

namespace reckon {
namespace {

constexpr size_t kBlockSize = 64 << 10;

int window_bits(Compression compression) { return MAX_WBITS + (compression == Compression::kGzip ? 16 : 0); }

void expect_started(int status, const std::string& path) {
  if (status != Z_OK) fail<ResourceExhausted>("zlib cannot start on {}: {}.", path, zError(status));
}

size_t read_into(InputFile& file, std::span<char> room) { return file.read(std::as_writable_bytes(room)); }

ZStream new_inflater() {
  return {new z_stream{}, [](z_stream* stream) { inflateEnd(stream), delete stream; }};
}

void give_input(z_stream& stream, std::string& bytes, size_t count) {
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(count);
}

void give_room(z_stream& stream, std::span<char> room) {
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = static_cast<uInt>(room.size());
}

}  // namespace

std::string_view format_as(Compression compression) {
  if (compression == Compression::kNone) return "not compressed";
  return compression == Compression::kGzip ? "compressed with GZIP" : "compressed with ZLIB";
}

Compression apparent_compression(std::string_view start) {
  if (start.starts_with("\x1F\x8B\x08")) return Compression::kGzip;
  if (start.size() < 2) return Compression::kNone;
  const unsigned header = static_cast<uint8_t>(start[0]) << 8U | static_cast<uint8_t>(start[1]);
  return (header & 0x8F20) == 0x0800 && header % 31 == 0 ? Compression::kZlib : Compression::kNone;
}

bool inflates(std::string_view start) {
  std::array<Bytef, 4096> unpacked;
  uLongf room = unpacked.size();
  uLong used = start.size();
  const int status = uncompress2(unpacked.data(), &room, reinterpret_cast<const Bytef*>(start.data()), &used);
  return status != Z_DATA_ERROR || used == start.size();  // That is also what it says of a stream that goes on.
}

void refuse_other_compression(std::string_view path, std::string_view start) {
  const auto refuse = [&](std::string_view format, std::string_view tool) {
    fail("{} is compressed with {}, and only GZIP and ZLIB are read. Unpack it with {}.", path, format, tool);
  };
  if (start.starts_with("BZh") && start.find("1AY&SY") == 4) refuse("bzip2", "bunzip2");
  if (start.starts_with("\xFD\x37zXZ")) refuse("xz", "unxz");
  if (start.starts_with("\x28\xB5\x2F\xFD")) refuse("Zstandard", "unzstd");
  if (start.starts_with("\x04\x22\x4D\x18")) refuse("LZ4", "unlz4");
  if (start.starts_with("PK\x03\x04")) refuse("zip", "unzip");
}

ByteReader::ByteReader(std::string path, std::optional<Compression> compression,
                       FunctionRef<Compression(std::string_view)> detect)
    : file_(std::move(path)), buffer_(kBlockSize, '\0') {
  const std::string_view start = peek(1);
  if (start.empty()) return;
  const Compression chosen = compression.value_or(detect(start));
  const Compression found = chosen == Compression::kNone ? detect(start) : apparent_compression(start);
  if (found != chosen) {
    fail("{} is {}, but compression_type says that it is {}. Correct that, or leave it unset.", file_.path(), found,
         chosen);
  }
  if (chosen == Compression::kNone) return;

  compression_ = chosen;
  stream_ = new_inflater();
  expect_started(inflateInit2(stream_.get(), window_bits(chosen)), file_.path());
  compressed_ = buffer_;
  give_input(*stream_, compressed_, std::exchange(end_, 0));
  compressed_read_ = stream_->avail_in;
}

std::string ByteReader::place() const {
  return fmt::format("{}, at byte {}{}{}", path(), offset_, stream_ ? " of its unpacked contents" : "",
                     counts_records() ? fmt::format(" (record {})", next_record()) : "");
}

std::optional<double> ByteReader::estimated_size() const {
  const std::optional<int64_t> stored = file_.size();
  if (!stored) return std::nullopt;
  const double packed = stream_ ? static_cast<double>(compressed_read_ - stream_->avail_in) : 0;
  const double unpacked = static_cast<double>(offset_) + static_cast<double>(end_ - begin_);
  return static_cast<double>(*stored) * (packed > 0 ? unpacked / packed : 1);
}

bool ByteReader::may_hold(size_t count) {
  if (count <= buffer_.size() || is_pipe()) return true;
  return stream_ ? inflates_to(count - (end_ - begin_)) : std::cmp_less_equal(count, size().value_or(0) - offset_);
}

// Unpacks that many bytes only to drop them, and goes back.
bool ByteReader::inflates_to(size_t count) {
  ZStream before = new_inflater();
  expect_started(inflateCopy(before.get(), stream_.get()), path());
  const int64_t used = compressed_read_ - std::exchange(before->avail_in, 0);
  const bool was_in_stream = is_in_stream_;

  std::array<char, kBlockSize / 4> dropped;
  for (size_t added = 1; count > 0 && added > 0; count -= std::min(count, added)) added = inflate_into(dropped);

  stream_ = std::move(before);
  is_in_stream_ = was_in_stream;
  file_.seek(compressed_read_ = used);
  return count == 0;
}

// The buffer grows with the bytes that arrive, and not with `count`, which may come from a damaged file.
void ByteReader::fill(size_t count) {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  while (end_ < count) {
    if (end_ == buffer_.size()) buffer_.resize(2 * end_);
    const std::span<char> room = std::span(buffer_).subspan(end_);
    const size_t added = stream_ ? inflate_into(room) : read_into(file_, room);
    if (added == 0) return;
    end_ += added;
  }
}

// Bytes from before a fault are handed over first. The next call meets the fault again.
size_t ByteReader::inflate_into(std::span<char> room) {
  z_stream& stream = *stream_;
  give_room(stream, room);
  while (stream.avail_out == room.size()) {
    if (stream.avail_in == 0) {
      give_input(stream, compressed_, read_into(file_, compressed_));
      compressed_read_ += stream.avail_in;
    }
    if (stream.avail_in == 0 && !is_in_stream_) break;
    const int status = inflate(&stream, Z_NO_FLUSH);
    is_in_stream_ = status != Z_STREAM_END;
    if (status == Z_STREAM_END) {
      inflateReset(&stream);
    } else if (status != Z_OK && stream.avail_out == room.size()) {
      fail<DataLoss>("{}: the compressed data is {} byte {} of the file. Copy or write the file again.", place(),
                     status == Z_BUF_ERROR ? "cut short at" : "damaged before", compressed_read_ - stream.avail_in);
    }
  }
  return room.size() - stream.avail_out;
}

bool ByteReader::skip(int64_t count) {
  const int64_t target = offset_ + count;
  record_ = 0;
  if (std::cmp_greater(count, end_ - begin_) && target <= size().value_or(0)) {
    file_.seek(offset_ = target);
    begin_ = end_ = 0;
  }
  while (offset_ < target) {
    const size_t available = peek(1).size();
    if (available == 0) return false;
    take(std::min<size_t>(available, target - offset_));
  }
  return true;
}

ByteWriter::ByteWriter(std::string path, Compression compression) : path_(std::move(path)) {
  if (compression != Compression::kNone) {
    constexpr int kMemoryLevel = 8;  // zlib's default.
    stream_ = ZStream(new z_stream{}, [](z_stream* stream) { deflateEnd(stream), delete stream; });
    expect_started(deflateInit2(stream_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits(compression),
                                kMemoryLevel, Z_DEFAULT_STRATEGY),
                   path_);
  }
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_on_file("write", path_, errno);
}

ByteWriter::~ByteWriter() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void ByteWriter::write(std::string_view bytes) {
  pending_ += bytes;
  if (pending_.size() >= kBlockSize) drain(Z_NO_FLUSH);
}

void ByteWriter::flush() { drain(Z_SYNC_FLUSH); }

void ByteWriter::close() {
  drain(Z_FINISH);
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_on_file("write", path_, errno);
}

void ByteWriter::drain(int mode) {
  std::string bytes = std::exchange(pending_, {});
  if (!stream_) return write_all(descriptor_, std::as_bytes(std::span(bytes)), path_);
  give_input(*stream_, bytes, bytes.size());
  std::array<char, kBlockSize / 4> block;
  do {
    give_room(*stream_, block);
    deflate(stream_.get(), mode);
    write_all(descriptor_, std::as_bytes(std::span(block).first(block.size() - stream_->avail_out)), path_);
  } while (stream_->avail_out == 0);
}

}  // namespace reckon
