// A TFRecord is its length and its bytes, each followed by a checksum.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/compressed_file.h"

namespace reckon {

void append_tfrecord(std::string& out, std::string_view payload);

/// The next payload, valid until the file is used again; nothing at the end. Throws DataLoss.
std::optional<std::string_view> read_tfrecord(ByteReader& file);

/// From a file's first bytes.
Compression detect_tfrecord_compression(std::string_view start);

}  // namespace reckon
