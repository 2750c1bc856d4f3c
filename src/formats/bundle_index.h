// A bundle's index, which says where each tensor's bytes are.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bundle_data.h"
#include "formats/bundle_slices.h"

namespace reckon {

inline constexpr std::string_view kBundleRemedy = "Copy it again, or use another checkpoint.";

/// Of a tensor or of one slice.
struct IndexEntry {
  DType dtype = DType::kVoid;  ///< kVoid for a type or a rank that Reckon lacks.
  Shape shape;
  std::vector<TensorSlice> slices;  ///< If there are any, each has an entry of its own, and this one has no bytes.
  int shard = 0;
  int64_t offset = 0;
  StoredBytes bytes;

  /// Only of an entry that was read.
  struct AsFound {
    int64_t at = 0;  ///< In the index.
    int type = 0;    ///< TF's number.
    int rank = 0;
    bool is_variant = false;
  } found;
};

struct BundleIndex {
  int shards = 1;
  /// By a tensor's name, or by a `slice_key`.
  std::map<std::string, IndexEntry> entries;
  uint64_t fingerprint = 0;  ///< Of the file that it was read from.
};

std::string bundle_index_path(const std::string& prefix);
std::string bundle_data_path(const std::string& prefix, int shard, int shards);

std::string encode_bundle_index(const BundleIndex& index);

/// Checks each entry on its own: no count is negative or overflows, and its shard is one of the bundle's.
BundleIndex read_bundle_index(const std::string& prefix);

/// Throws DataLoss for the entry at that byte of the index.
[[noreturn]] void refuse_index_entry(const std::string& prefix, int64_t at, const std::string& name,
                                     std::string_view fault);

}  // namespace reckon
