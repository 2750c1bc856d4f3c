#pragma once

#include <string>
#include <string_view>

namespace reckon {

/// Appends `payload` as one TFRecord: its length and its bytes, each followed by a checksum.
void append_tfrecord(std::string& out, std::string_view payload);

}  // namespace reckon
