// Buffered files that may be compressed. Offsets count the bytes as they are before compression.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "base/open_files.h"
#include "reckon/formats/compression.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's own.

namespace reckon {

/// "compressed with GZIP", or "not compressed".
std::string_view format_as(Compression compression);

/// The compression whose header `start` begins with. One plain file in a thousand begins as ZLIB does.
Compression apparent_compression(std::string_view start);

/// Whether a ZLIB stream can begin with these bytes.
bool inflates(std::string_view start);

/// Throws InvalidArgument, naming the format, if `start` begins a file of bzip2, xz, Zstandard, LZ4 or zip.
void refuse_other_compression(std::string_view path, std::string_view start);

using ZStream = std::unique_ptr<z_stream_s, void (*)(z_stream_s*)>;

class ByteReader {
 public:
  /// `detect` tells the compression from the file's first bytes. If `compression` is set, a file that clearly has
  /// another is refused with InvalidArgument.
  ByteReader(std::string path, std::optional<Compression> compression,
             FunctionRef<Compression(std::string_view)> detect);

  [[nodiscard]] const std::string& path() const { return file_.path(); }
  [[nodiscard]] int64_t offset() const { return offset_; }
  /// Nothing if the file is compressed, or a pipe.
  [[nodiscard]] std::optional<int64_t> size() const { return stream_ ? std::nullopt : file_.size(); }
  /// For a compressed file, by how well the part that has been read was packed. Nothing for a pipe.
  [[nodiscard]] std::optional<double> estimated_size() const;
  [[nodiscard]] bool is_pipe() const { return !file_.size(); }
  [[nodiscard]] Compression compression() const { return compression_; }
  /// For errors: "a.gz, at byte 12 of its unpacked contents", and " (record 2)" if records are being counted.
  [[nodiscard]] std::string place() const;
  /// Says that the next record starts here. Counting starts at the top of a file only, and a `skip` ends it.
  void start_record() {
    record_ = offset_ == 0 ? 1 : next_record();
    record_offset_ = offset_;
  }
  [[nodiscard]] bool counts_records() const { return record_ > 0; }

  /// Whether `count` more bytes may be there. It says no to any that are not and would need a larger buffer, and keeps
  /// none of them, so a length from the file can be tried before it is trusted. A pipe cannot tell. Throws DataLoss.
  [[nodiscard]] bool may_hold(size_t count);

  /// At least `count` bytes, unless the file ends first. They stay valid until the next call. Throws DataLoss.
  std::string_view peek(size_t count) {
    if (end_ - begin_ < count) fill(count);
    return {buffer_.data() + begin_, end_ - begin_};
  }
  /// Moves past bytes that `peek` has shown, and lets the caller change them.
  std::span<char> take(size_t count) {
    offset_ += static_cast<int64_t>(count);
    begin_ += count;
    return {buffer_.data() + begin_ - count, count};
  }
  /// Moves forward. False if the file ends first.
  [[nodiscard]] bool skip(int64_t count);

 private:
  [[nodiscard]] int64_t next_record() const {
    return counts_records() && offset_ > record_offset_ ? record_ + 1 : record_;
  }
  void fill(size_t count);
  size_t inflate_into(std::span<char> room);
  bool inflates_to(size_t count);

  InputFile file_;
  std::string buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  int64_t offset_ = 0;
  int64_t record_ = 0;
  int64_t record_offset_ = 0;

  Compression compression_ = Compression::kNone;
  ZStream stream_{nullptr, nullptr};
  std::string compressed_;
  int64_t compressed_read_ = 0;
  bool is_in_stream_ = false;  // A file may hold several streams, as one made by `cat a.gz b.gz` does.
};

class ByteWriter {
 public:
  ByteWriter(std::string path, Compression compression);
  ~ByteWriter();
  ByteWriter(const ByteWriter&) = delete;
  ByteWriter& operator=(const ByteWriter&) = delete;

  void write(std::string_view bytes);
  void flush();
  /// Comes last. Without it the file lacks its end.
  void close();

 private:
  void drain(int mode);

  std::string path_;
  ZStream stream_{nullptr, nullptr};
  std::string pending_;
  int descriptor_ = -1;
};

}  // namespace reckon
