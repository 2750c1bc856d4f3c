// A TFRecord is its length and its bytes, each followed by a checksum.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/compressed_file.h"
#include "reckon/base/errors.h"

namespace reckon {

void append_tfrecord(std::string& out, std::string_view payload);

/// With whatever compression the file has.
ByteReader open_tfrecords(std::string path);

/// A file ends inside a record, as one that is still being written may.
class RecordCutShort : public DataLoss {
 public:
  using DataLoss::DataLoss;
};

/// The next payload, valid until the file is used again; nothing at the end. Throws DataLoss, with the offset and the
/// number of the record.
std::optional<std::string_view> read_tfrecord(ByteReader& file);

/// The payloads that lie within the next `bytes` or so, with unchecked contents. The file stays where it is.
std::vector<std::string_view> peek_tfrecords(ByteReader& file, size_t bytes);

/// Whether these bytes begin with a length and its checksum.
bool starts_with_tfrecord(std::string_view bytes);

/// From a file's first bytes.
Compression detect_tfrecord_compression(std::string_view start);

}  // namespace reckon
