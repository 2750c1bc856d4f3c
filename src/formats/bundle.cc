#include "formats/bundle.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/messages.h"
#include "formats/bundle_data.h"
#include "formats/proto/checkpoint.pb.h"
#include "formats/sorted_table.h"

namespace reckon {
namespace {

constexpr int kVersion = 1;
constexpr std::string_view kRemedy = "Copy it again, or use another checkpoint.";

// In the order of DType.
constexpr std::array kStoredTypes{proto::DT_INVALID, proto::DT_BOOL,  proto::DT_UINT8,  proto::DT_INT32,
                                  proto::DT_INT64,   proto::DT_FLOAT, proto::DT_DOUBLE, proto::DT_STRING};

std::string index_path(const std::string& prefix) { return prefix + ".index"; }

std::string data_path(const std::string& prefix, int shard, int shards) {
  return fmt::format("{}.data-{:05}-of-{:05}", prefix, shard, shards);
}

bool is_sound(const proto::BundleEntry& entry, int shards) {
  int64_t elements = 1;
  for (const auto& dim : entry.shape().dim()) {
    if (dim.size() < 0 || __builtin_mul_overflow(elements, dim.size(), &elements)) return false;
  }
  return entry.offset() >= 0 && entry.size() >= 0 && entry.shard_id() >= 0 && entry.shard_id() < shards;
}

BundleReader::Entry describe(const proto::BundleEntry& entry) {
  if (entry.shape().dim_size() > Shape::kMaxRank) return {DType::kVoid, Shape::unknown_rank()};
  Shape shape;
  for (const auto& dim : entry.shape().dim()) shape.push_back(dim.size());
  const auto type = std::ranges::find(kStoredTypes, entry.dtype());
  return {type == kStoredTypes.end() ? DType::kVoid : static_cast<DType>(type - kStoredTypes.begin()), shape};
}

}  // namespace

void write_bundle(const std::string& prefix, const std::map<std::string, Value>& tensors) {
  proto::BundleHeader header;
  header.set_num_shards(1);
  header.mutable_version()->set_producer(kVersion);
  SortedTable index{{"", header.SerializeAsString()}};

  AtomicFile data(data_path(prefix, 0, 1));
  int64_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    if (name.empty() || name[0] == '\0') fail("Cannot save a tensor named {} in {}. Rename it.", quote(name), prefix);
    if (!tensor.has_value()) fail("Cannot save tensor {} in {}: it has no value.", quote(name), prefix);
    const StoredBytes stored = write_tensor_bytes(data, tensor);
    proto::BundleEntry entry;
    entry.set_dtype(kStoredTypes.at(static_cast<size_t>(tensor.dtype())));
    proto::TensorShape& shape = *entry.mutable_shape();
    for (const int64_t size : tensor.shape().dims()) shape.add_dim()->set_size(size);
    entry.set_offset(std::exchange(offset, offset + stored.size));
    entry.set_size(stored.size);
    entry.set_masked_crc(stored.masked_crc);
    index.emplace(name, entry.SerializeAsString());
  }

  // Both files are written before either replaces an older one, whose index must never meet the new data.
  AtomicFile index_file(index_path(prefix));
  index_file.write(encode_sorted_table(index));
  data.sync();
  index_file.sync();
  remove_file(index_path(prefix));
  data.commit();
  index_file.commit();
}

class BundleReader::Impl {
 public:
  explicit Impl(std::string prefix) : prefix_(std::move(prefix)) {
    const std::string path = index_path(prefix_);
    const std::optional<SortedTable> index = decode_sorted_table(read_file(path));
    if (!index || !index->contains("") || !header_.ParseFromString(index->at(""))) {
      fail<DataLoss>("{} is cut short, damaged or not the index of a checkpoint. {}", path, kRemedy);
    }
    if (header_.big_endian() || header_.version().min_consumer() > kVersion) {
      fail<Unimplemented>("{} is big-endian or of a newer format. Save it again with TensorFlow 2.15.", path);
    }
    for (const auto& [name, bytes] : *index) {
      if (name.empty() || name[0] == '\0') continue;  // The header, or one slice of a partitioned tensor.
      proto::BundleEntry& entry = stored_[name];
      if (!entry.ParseFromString(bytes) || !is_sound(entry, header_.num_shards())) {
        fail<DataLoss>("{} is damaged at tensor {}. {}", path, quote(name), kRemedy);
      }
      entries_.emplace(name, describe(entry));
    }
  }

  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }

  [[nodiscard]] Value read(const std::string& name) const {
    const proto::BundleEntry& entry = find(name);
    const auto& [dtype, shape] = entries_.at(name);
    if (!entry.slices().empty()) {
      fail<Unimplemented>("Tensor {} in {} is partitioned, which Reckon cannot read. Save it without a partitioner.",
                          quote(name), prefix_);
    }
    if (dtype == DType::kVoid) {
      fail<Unimplemented>("Tensor {} in {} has a type or a rank that Reckon lacks (TensorFlow's type {}, rank {}).",
                          quote(name), prefix_, static_cast<int>(entry.dtype()), entry.shape().dim_size());
    }

    InputFile file(data_path(prefix_, entry.shard_id(), header_.num_shards()));
    if (const int64_t size = file.size().value_or(0); entry.size() > size - entry.offset()) {
      fail<DataLoss>("{} is cut short: it ends at byte {}, before tensor {} does. {}", file.path(), size, quote(name),
                     kRemedy);
    }
    file.seek(entry.offset());
    std::optional<Value> tensor = read_tensor_bytes(file, dtype, shape, {entry.size(), entry.masked_crc()});
    if (!tensor) fail<DataLoss>("{} is damaged: tensor {} fails its checksum. {}", file.path(), quote(name), kRemedy);
    return *std::move(tensor);
  }

 private:
  [[nodiscard]] const proto::BundleEntry& find(const std::string& name) const {
    if (const auto entry = stored_.find(name); entry != stored_.end()) return entry->second;
    fail<NotFound>("Checkpoint {} has no tensor {}. {}", prefix_, quote(name), suggest(name, keys_of(entries_)));
  }

  std::string prefix_;
  proto::BundleHeader header_;
  std::map<std::string, proto::BundleEntry> stored_;
  std::map<std::string, Entry> entries_;
};

BundleReader::BundleReader(std::string prefix) : impl_(std::make_unique<Impl>(std::move(prefix))) {}

BundleReader::~BundleReader() = default;

const std::map<std::string, BundleReader::Entry>& BundleReader::entries() const { return impl_->entries(); }

Value BundleReader::read(const std::string& name) const { return impl_->read(name); }

}  // namespace reckon
