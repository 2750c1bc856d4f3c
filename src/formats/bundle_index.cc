#include "formats/bundle_index.h"

#include <algorithm>
#include <array>

#include "base/fingerprint.h"
#include "base/messages.h"
#include "formats/proto/checkpoint.pb.h"
#include "formats/sorted_table.h"

namespace reckon {
namespace {

constexpr int kBundleVersion = 1;

// In the order of DType.
constexpr std::array kStoredTypes{proto::DT_INVALID, proto::DT_BOOL,  proto::DT_UINT8,  proto::DT_INT32,
                                  proto::DT_INT64,   proto::DT_FLOAT, proto::DT_DOUBLE, proto::DT_STRING};

bool is_sound(const proto::BundleEntry& entry, int shards) {
  int64_t elements = 1;  // Without the dimensions that are empty, so that no slice's count overflows either.
  for (const auto& dim : entry.shape().dim()) {
    if (dim.size() < 0 || __builtin_mul_overflow(elements, std::max<int64_t>(dim.size(), 1), &elements)) return false;
  }
  return entry.offset() >= 0 && entry.size() >= 0 && entry.shard_id() >= 0 && entry.shard_id() < shards;
}

void add_slice(proto::BundleEntry& entry, const TensorSlice& slice) {
  proto::BundleEntry::Slice& added = *entry.add_slices();
  for (const auto& [start, length] : slice) {
    auto& extent = *added.add_extent();
    extent.set_start(start);
    if (length) extent.set_length(*length);
  }
}

TensorSlice to_slice(const proto::BundleEntry::Slice& stored) {
  TensorSlice slice;
  for (const auto& extent : stored.extent()) {
    slice.push_back({extent.start(), extent.has_length() ? std::optional(extent.length()) : std::nullopt});
  }
  return slice;
}

std::string encode_index_entry(const IndexEntry& entry) {
  proto::BundleEntry message;
  message.set_dtype(kStoredTypes.at(static_cast<size_t>(entry.dtype)));
  proto::TensorShape& shape = *message.mutable_shape();
  for (const int64_t size : entry.shape.dims()) shape.add_dim()->set_size(size);
  for (const TensorSlice& slice : entry.slices) add_slice(message, slice);
  message.set_shard_id(entry.shard);
  message.set_offset(entry.offset);
  message.set_size(entry.bytes.size);
  message.set_masked_crc(entry.bytes.masked_crc);
  return message.SerializeAsString();
}

IndexEntry to_index_entry(const proto::BundleEntry& message, int64_t at) {
  IndexEntry entry{.shard = message.shard_id(),
                   .offset = message.offset(),
                   .bytes = {message.size(), message.masked_crc()},
                   .found = {at, message.dtype(), message.shape().dim_size(), message.dtype() == proto::DT_VARIANT}};
  entry.slices.reserve(message.slices_size());
  for (const auto& slice : message.slices()) entry.slices.push_back(to_slice(slice));
  if (entry.found.rank > Shape::kMaxRank) {
    entry.shape = Shape::unknown_rank();
    return entry;
  }
  for (const auto& dim : message.shape().dim()) entry.shape.push_back(dim.size());
  const auto type = std::ranges::find(kStoredTypes, message.dtype());
  if (type != kStoredTypes.end()) entry.dtype = static_cast<DType>(type - kStoredTypes.begin());
  return entry;
}

int shards_in_header(const std::string& path, const TableRow& row) {
  proto::BundleHeader header;
  if (!row.key.empty() || !header.ParseFromString(row.value) || header.num_shards() < 1) {
    fail<DataLoss>("{} is damaged or not the index of a checkpoint: it has no header at byte {}. {}", path, row.offset,
                   kBundleRemedy);
  }
  if (header.big_endian() || header.version().min_consumer() > kBundleVersion) {
    fail<Unimplemented>("{} is big-endian or of a newer format. Save it again with TensorFlow 2.15.", path);
  }
  return header.num_shards();
}

}  // namespace

std::string bundle_index_path(const std::string& prefix) { return prefix + ".index"; }

std::string bundle_data_path(const std::string& prefix, int shard, int shards) {
  return fmt::format("{}.data-{:05}-of-{:05}", prefix, shard, shards);
}

std::string encode_bundle_index(const BundleIndex& index) {
  proto::BundleHeader header;
  header.set_num_shards(index.shards);
  header.mutable_version()->set_producer(kBundleVersion);
  SortedTable table{{"", header.SerializeAsString()}};
  for (const auto& [key, entry] : index.entries) table.emplace(key, encode_index_entry(entry));
  return encode_sorted_table(table);
}

BundleIndex read_bundle_index(const std::string& prefix) {
  const std::string path = bundle_index_path(prefix);
  const std::string bytes = read_file(path);
  BundleIndex index{.shards = 0, .fingerprint = fingerprint64(bytes)};
  read_sorted_table(bytes, path, kBundleRemedy, [&](const TableRow& row) {
    if (index.shards == 0) {
      index.shards = shards_in_header(path, row);
      return;
    }
    const std::string key(row.key);
    proto::BundleEntry message;
    if (!message.ParseFromString(row.value) || !is_sound(message, index.shards)) {
      const std::string name = key.starts_with('\0') ? key.substr(1, key.find('\0', 1) - 1) : key;
      refuse_index_entry(prefix, row.offset, name, "its entry makes no sense");
    }
    index.entries[key] = to_index_entry(message, row.offset);
  });
  if (index.shards == 0) shards_in_header(path, {});  // An empty table has no header either.
  return index;
}

void refuse_index_entry(const std::string& prefix, int64_t at, const std::string& name, std::string_view fault) {
  fail<DataLoss>("{} is damaged at byte {}, in tensor {}: {}. {}", bundle_index_path(prefix), at, quote(name), fault,
                 kBundleRemedy);
}

}  // namespace reckon
