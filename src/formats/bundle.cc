#include "formats/bundle.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>
#include <vector>

#include "base/messages.h"
#include "formats/bundle_data.h"
#include "formats/proto/checkpoint.pb.h"
#include "formats/sorted_table.h"

namespace reckon {
namespace {

constexpr int kVersion = 1;
constexpr size_t kMostSlices = 1 << 14;  // Of one tensor. Each is compared with all the others.
constexpr std::string_view kBundleRemedy = "Copy it again, or use another checkpoint.";

// In the order of DType.
constexpr std::array kStoredTypes{proto::DT_INVALID, proto::DT_BOOL,  proto::DT_UINT8,  proto::DT_INT32,
                                  proto::DT_INT64,   proto::DT_FLOAT, proto::DT_DOUBLE, proto::DT_STRING};

std::string index_path(const std::string& prefix) { return prefix + ".index"; }

std::string data_path(const std::string& prefix, int shard, int shards) {
  return fmt::format("{}.data-{:05}-of-{:05}", prefix, shard, shards);
}

bool is_sound(const proto::BundleEntry& entry, int shards) {
  int64_t elements = 1;  // Without the dimensions that are empty, so that no slice's count overflows either.
  for (const auto& dim : entry.shape().dim()) {
    if (dim.size() < 0 || __builtin_mul_overflow(elements, std::max<int64_t>(dim.size(), 1), &elements)) return false;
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

void set_entry_type(proto::BundleEntry& entry, const Value& tensor) {
  entry.set_dtype(kStoredTypes.at(static_cast<size_t>(tensor.dtype())));
  proto::TensorShape& shape = *entry.mutable_shape();
  shape.clear_dim();
  for (const int64_t size : tensor.shape().dims()) shape.add_dim()->set_size(size);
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

}  // namespace

void write_bundle(const std::string& prefix, const std::map<std::string, Value>& tensors,
                  const Partitions& partitions) {
  AtomicFile data(data_path(prefix, 0, 1));
  std::map<std::string, proto::BundleEntry> entries;
  int64_t offset = 0;
  const auto append = [&](const std::string& key, const Value& tensor) {
    const StoredBytes stored = write_tensor_bytes(data, tensor);
    proto::BundleEntry& entry = entries[key];
    set_entry_type(entry, tensor);
    entry.set_offset(std::exchange(offset, offset + stored.size));
    entry.set_size(stored.size);
    entry.set_masked_crc(stored.masked_crc);
  };
  for (const auto& [name, tensor] : tensors) {
    if (name.empty() || name[0] == '\0') fail("Cannot save a tensor named {} in {}. Rename it.", quote(name), prefix);
    if (!tensor.has_value()) fail("Cannot save tensor {} in {}: it has no value.", quote(name), prefix);
    if (!partitions.contains(name)) {
      append(name, tensor);
      continue;
    }
    for (const auto& [lister, slice] : partitions.at(name)) {
      set_entry_type(entries[lister], tensor);
      add_slice(entries[lister], slice);
      append(slice_key(lister, slice), cut_slice(tensor, slice));
    }
  }

  proto::BundleHeader header;
  header.set_num_shards(1);
  header.mutable_version()->set_producer(kVersion);
  SortedTable index{{"", header.SerializeAsString()}};
  for (const auto& [key, entry] : entries) index.emplace(key, entry.SerializeAsString());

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
    read_sorted_table(read_file(path), path, kBundleRemedy, [&](const TableRow& row) {
      if (header_.num_shards() == 0) return read_header(row);
      const std::string key(row.key);
      const bool is_slice = key.starts_with('\0');
      Stored& stored = stored_[key] = {.at = row.offset};
      if (!stored.entry.ParseFromString(row.value) || !is_sound(stored.entry, header_.num_shards())) {
        refuse(row.offset, is_slice ? key.substr(1, key.find('\0', 1) - 1) : key, "its entry makes no sense");
      }
      if (!is_slice) entries_.emplace(key, describe(stored.entry));
    });
    if (header_.num_shards() == 0) read_header({});
  }

  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }

  [[nodiscard]] Value read(const std::string& name) const {
    const std::vector<NamedSlice> named = slices_of(name);
    const Stored& own = stored_.at(name);
    const auto& [dtype, shape] = entries_.at(name);
    if (dtype == DType::kVoid) {
      fail<Unimplemented>("Tensor {} in {} has a type or a rank that Reckon lacks (TensorFlow's type {}, rank {}).",
                          quote(name), prefix_, static_cast<int>(own.entry.dtype()), own.entry.shape().dim_size());
    }
    const std::vector<const Stored*> parts = checked_parts(name, named);
    if (named.empty()) return read_bytes(name, own.entry);
    std::vector<TensorSlice> slices(named.size());
    std::ranges::transform(named, slices.begin(), &NamedSlice::slice);
    return join_slices(dtype, shape, slices, [&](size_t i) { return read_bytes(named[i].name, parts[i]->entry); });
  }

  void verify(const std::string& name) const {
    const std::vector<NamedSlice> named = slices_of(name);
    const auto& [dtype, shape] = entries_.at(name);
    if (!shape.has_rank() || stored_.at(name).entry.dtype() == proto::DT_VARIANT) return;
    const std::vector<const Stored*> parts = checked_parts(name, named);
    for (size_t i = 0; i < parts.size(); ++i) {
      if (!named.empty() && named[i].name != name) continue;
      const proto::BundleEntry& entry = parts[i]->entry;
      if (dtype == DType::kString) {
        std::ignore = read_bytes(name, entry);
        continue;
      }
      InputFile file(data_path(prefix_, entry.shard_id(), header_.num_shards()));
      file.seek(entry.offset());
      if (!has_checksum(file, {entry.size(), entry.masked_crc()})) refuse_bytes(file, name, entry);
    }
  }

  [[nodiscard]] std::vector<NamedSlice> slices_of(const std::string& name) const {
    if (!entries_.contains(name)) {
      fail<NotFound>("Checkpoint {} has no tensor {}. {}", prefix_, quote(name), suggest(name, keys_of(entries_)));
    }
    std::vector<NamedSlice> slices;
    for (const std::string& lister : listers_of(name)) {
      for (const auto& slice : stored_.at(lister).entry.slices()) slices.push_back({lister, to_slice(slice)});
    }
    if (slices.size() > kMostSlices) {
      fail<Unimplemented>("Tensor {} in {} has {} slices, and Reckon reads at most {}. Save it in fewer partitions.",
                          quote(name), prefix_, slices.size(), kMostSlices);
    }
    return slices;
  }

 private:
  struct Stored {
    proto::BundleEntry entry;
    int64_t at = 0;  // In the index.
  };

  void read_header(const TableRow& row) {
    if (!row.key.empty() || !header_.ParseFromString(row.value) || header_.num_shards() < 1) {
      fail<DataLoss>("{} is damaged or not the index of a checkpoint: it has no header at byte {}. {}",
                     index_path(prefix_), row.offset, kBundleRemedy);
    }
    if (header_.big_endian() || header_.version().min_consumer() > kVersion) {
      fail<Unimplemented>("{} is big-endian or of a newer format. Save it again with TensorFlow 2.15.",
                          index_path(prefix_));
    }
  }

  [[noreturn]] void refuse(int64_t at, const std::string& name, std::string_view fault) const {
    fail<DataLoss>("{} is damaged at byte {}, in tensor {}: {}. {}", index_path(prefix_), at, quote(name), fault,
                   kBundleRemedy);
  }

  // TF names the slot of a part "VARIABLE/" + the last few characters of "VARIABLE/part_N/" + "SLOT". So the names of
  // one slot's parts are equally long, and each lists one slice of the variable's shape.
  [[nodiscard]] std::vector<std::string> listers_of(const std::string& name) const {
    const auto is_alike = [&](const std::string& other) {
      return entries_.contains(other) && entries_.at(other).shape == entries_.at(name).shape;
    };
    const auto is_part = [&](const std::string& other) {
      return is_alike(other) && stored_.at(other).entry.slices_size() == 1;
    };
    if (!is_part(name)) return {name};
    size_t end = name.find('/');
    while (end != std::string::npos && !is_alike(name.substr(0, end))) end = name.find('/', end + 1);
    if (end == std::string::npos) return {name};

    const std::string scope = name.substr(0, end + 1), slot = name.substr(name.rfind('/'));
    std::vector<std::string> names;
    for (auto it = entries_.lower_bound(scope); it != entries_.end() && it->first.starts_with(scope); ++it) {
      const std::string& other = it->first;
      if (other.size() == name.size() && other.ends_with(slot) && is_part(other)) names.push_back(other);
    }
    return names;
  }

  // The entry of each of these slices, or if there are none the tensor's own.
  [[nodiscard]] std::vector<const Stored*> checked_parts(const std::string& name,
                                                         const std::vector<NamedSlice>& named) const {
    const Stored& own = stored_.at(name);
    if (named.empty()) {
      expect_bytes(name, {&own});
      return {&own};
    }
    const auto& [dtype, shape] = entries_.at(name);
    std::vector<TensorSlice> slices;
    std::vector<const Stored*> parts;
    for (const auto& [lister, slice] : named) {
      const auto part = stored_.find(slice_key(lister, slice));
      if (part == stored_.end() || describe(part->second.entry).dtype != dtype ||
          describe(part->second.entry).shape != slice_shape(slice, shape)) {
        refuse(stored_.at(lister).at, lister, fmt::format("its slice {} has no entry that fits", format_slice(slice)));
      }
      slices.push_back(slice);
      parts.push_back(&part->second);
    }
    if (const std::string fault = find_gap_or_overlap(slices, shape); !fault.empty()) {
      refuse(own.at, name, "its slices " + fault);
    }
    expect_bytes(name, parts);
    return parts;
  }

  // Before anything is allocated: each part has the bytes that its shape needs, and shares none with another.
  void expect_bytes(const std::string& name, std::vector<const Stored*> parts) const {
    std::ranges::sort(parts, {}, [](const Stored* part) {
      return std::tuple(part->entry.shard_id(), part->entry.offset(), part->entry.size());
    });
    std::pair<int, int64_t> end_of_last;
    for (const Stored* part : parts) {
      const auto& [entry, at] = *part;
      if (const auto [dtype, shape] = describe(entry); dtype != DType::kVoid && !can_hold(entry.size(), dtype, shape)) {
        refuse(at, name, fmt::format("{} {} cannot be {} bytes", dtype, shape, entry.size()));
      }
      const std::string path = data_path(prefix_, entry.shard_id(), header_.num_shards());
      if (!path_exists(path)) {
        fail<NotFound>("{} is missing, and tensor {} is in it, from byte {}. Copy all the files of the checkpoint.",
                       path, quote(name), entry.offset());
      }
      if (const int64_t size = file_size(path); entry.size() > size - entry.offset()) {
        fail<DataLoss>("{} is cut short: it ends at byte {}, and tensor {} has {} bytes from byte {}. {}", path, size,
                       quote(name), entry.size(), entry.offset(), kBundleRemedy);
      }
      if (entry.size() == 0) continue;
      if (std::pair(entry.shard_id(), entry.offset()) < end_of_last) refuse(at, name, "its slices share their bytes");
      end_of_last = {entry.shard_id(), entry.offset() + entry.size()};
    }
  }

  [[nodiscard]] Value read_bytes(const std::string& name, const proto::BundleEntry& entry) const {
    InputFile file(data_path(prefix_, entry.shard_id(), header_.num_shards()));
    file.seek(entry.offset());
    const auto [dtype, shape] = describe(entry);
    std::optional<Value> tensor = read_tensor_bytes(file, dtype, shape, {entry.size(), entry.masked_crc()});
    if (!tensor) refuse_bytes(file, name, entry);
    return *std::move(tensor);
  }

  [[noreturn]] static void refuse_bytes(const InputFile& file, const std::string& name,
                                        const proto::BundleEntry& entry) {
    fail<DataLoss>("{} is damaged: tensor {}, in the {} bytes from byte {}, fails its checksum. {}", file.path(),
                   quote(name), entry.size(), entry.offset(), kBundleRemedy);
  }

  std::string prefix_;
  proto::BundleHeader header_;
  std::map<std::string, Stored> stored_;  // Tensors and their slices.
  std::map<std::string, Entry> entries_;
};

BundleReader::BundleReader(std::string prefix) : impl_(std::make_unique<Impl>(std::move(prefix))) {}

BundleReader::~BundleReader() = default;

const std::map<std::string, BundleReader::Entry>& BundleReader::entries() const { return impl_->entries(); }

Value BundleReader::read(const std::string& name) const { return impl_->read(name); }

void BundleReader::verify(const std::string& name) const { impl_->verify(name); }

std::vector<NamedSlice> BundleReader::slices_of(const std::string& name) const { return impl_->slices_of(name); }

}  // namespace reckon
