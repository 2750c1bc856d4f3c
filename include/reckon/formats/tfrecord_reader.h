#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "reckon/formats/compression.h"

namespace reckon {

class ByteReader;

/// For looking into a TFRecord file; `tfrecord_dataset` is the way to train on one. One thread at a time may use it.
class TFRecordReader {
 public:
  /// Without a compression, it is found from the file's first bytes.
  explicit TFRecordReader(const std::string& path, std::optional<Compression> compression_type = std::nullopt);
  ~TFRecordReader();
  TFRecordReader(TFRecordReader&&) noexcept;
  TFRecordReader& operator=(TFRecordReader&&) noexcept;

  /// Valid until the next call; nothing at the end. Throws DataLoss.
  std::optional<std::string_view> next();

 private:
  std::unique_ptr<ByteReader> file_;
};

}  // namespace reckon
