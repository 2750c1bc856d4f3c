// Datasets of the records in files, one file after the other. Each element is a string scalar, for the ops of
// reckon/ops/parsing.h. They throw NotFound at once. Errors while iterating name the file and the offset.
#pragma once

#include <cstdint>
#include <optional>

#include "reckon/data/dataset.h"
#include "reckon/formats/compression.h"

namespace reckon {

struct RecordOptions {
  /// Unset: found from each file's first bytes. Training resumes in a compressed file by unpacking it again.
  /// A file of bzip2, xz, Zstandard, LZ4 or zip is refused by name.
  std::optional<Compression> compression_type = std::nullopt;
};

/// Lines, without their line feed. As in TF, every carriage return is deleted; unlike there, so is a UTF-8 byte order
/// mark. Throws InvalidArgument for a file that is marked as UTF-16 or UTF-32, and for a line of more than 64 MiB.
Dataset text_line_dataset(const Filenames& filenames, const RecordOptions& options = {});

/// Records of up to 1 GiB. Throws DataLoss for one that is cut short or fails its checksum.
Dataset tfrecord_dataset(const Filenames& filenames, const RecordOptions& options = {});

struct FixedLengthRecordOptions {
  int64_t header_bytes = 0;  ///< Passed over at the start of each file.
  int64_t footer_bytes = 0;
  /// Unset: none, unless both the first bytes and the name's ending (.gz, .z, .zz, .zlib) say so.
  std::optional<Compression> compression_type = std::nullopt;
};

/// Records of up to 1 GiB. Throws InvalidArgument for a file that does not hold a whole number of them.
Dataset fixed_length_record_dataset(const Filenames& filenames, int64_t record_bytes,
                                    const FixedLengthRecordOptions& options = {});

}  // namespace reckon
