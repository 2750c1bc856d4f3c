#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "reckon/formats/compression.h"

namespace reckon {

struct TFRecordOptions {
  Compression compression_type = Compression::kNone;
};

class ByteWriter;

/// Writes a TFRecord file, replacing any of that name. Errors name the path. One thread at a time may use it.
class TFRecordWriter {
 public:
  explicit TFRecordWriter(const std::string& path, const TFRecordOptions& options = {});
  /// Closes the file. A failure can then only be logged, so call `close` to have it thrown.
  ~TFRecordWriter();
  TFRecordWriter(TFRecordWriter&&) noexcept;
  /// Closes this writer's file as the destructor does.
  TFRecordWriter& operator=(TFRecordWriter&& other) noexcept;

  /// Throws InvalidArgument for a record of more than 1 GiB.
  void write(std::string_view record);
  /// Lets a reader see the records so far. A compressed file is whole only when it is closed.
  void flush();
  /// Does nothing the second time.
  void close();

 private:
  ByteWriter& open_file();

  std::string path_;
  std::unique_ptr<ByteWriter> file_;
  std::string framed_;
};

}  // namespace reckon
