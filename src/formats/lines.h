#pragma once

#include <optional>
#include <string_view>

#include "formats/compressed_file.h"

namespace reckon {

/// The next line, without its line feed or any carriage return, and the first without a UTF-8 byte order mark. It is
/// valid until the file is used again. Throws InvalidArgument for UTF-16, UTF-32, a compression that is not read, and a
/// line of more than 64 MiB.
std::optional<std::string_view> read_line(ByteReader& file);

/// From a file's first bytes.
Compression detect_text_compression(std::string_view start);

}  // namespace reckon
