// One tensor's bytes in a bundle's data file.
#pragma once

#include <cstdint>
#include <optional>

#include "base/files.h"
#include "base/open_files.h"
#include "tensor/value.h"

namespace reckon {

struct StoredBytes {
  int64_t size = 0;
  uint32_t masked_crc = 0;
};

StoredBytes write_tensor_bytes(AtomicFile& file, const Value& tensor);

/// Whether such a tensor can be stored in `size` bytes.
bool can_hold(int64_t size, DType dtype, const Shape& shape);

/// The caller has checked `can_hold`, and that the file has `stored.size` bytes from `offset`.
/// Nothing if they fail their checksum.
std::optional<Value> read_tensor_bytes(const InputFile& file, int64_t offset, DType dtype, const Shape& shape,
                                       StoredBytes stored);
/// The same check alone, for numbers of any type.
bool has_checksum(const InputFile& file, int64_t offset, StoredBytes stored);

}  // namespace reckon
