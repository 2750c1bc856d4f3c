#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "base/messages.h"
#include "formats/bundle.h"
#include "formats/bundle_index.h"

namespace reckon {
namespace {

constexpr size_t kMostSlices = 1 << 14;  // Of one tensor. Each is compared with all the others.

}  // namespace

class BundleReader::Impl {
 public:
  explicit Impl(std::string prefix) : prefix_(std::move(prefix)), index_(read_bundle_index(prefix_)) {
    for (const auto& [key, entry] : index_.entries) {
      if (!key.starts_with('\0')) entries_.emplace(key, Entry{entry.dtype, entry.shape});
      if (entry.slices.empty() && !shards_.contains(entry.shard)) shards_[entry.shard] = open_shard(entry);
    }
  }

  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] uint64_t fingerprint() const { return index_.fingerprint; }

  [[nodiscard]] Value read(const std::string& name) const {
    const std::vector<NamedSlice> named = slices_of(name);
    const IndexEntry& own = index_.entries.at(name);
    const auto& [dtype, shape] = entries_.at(name);
    if (dtype == DType::kVoid) {
      fail<Unimplemented>("Tensor {} in {} has a type or a rank that Reckon lacks (TensorFlow's type {}, rank {}).",
                          quote(name), prefix_, own.found.type, own.found.rank);
    }
    const std::vector<const IndexEntry*> parts = checked_parts(name, named);
    if (named.empty()) return read_bytes(name, own);
    std::vector<TensorSlice> slices(named.size());
    std::ranges::transform(named, slices.begin(), &NamedSlice::slice);
    return join_slices(dtype, shape, slices, [&](size_t i) { return read_bytes(named[i].name, *parts[i]); });
  }

  void verify(const std::string& name) const {
    const std::vector<NamedSlice> named = slices_of(name);
    const auto& [dtype, shape] = entries_.at(name);
    if (!shape.has_rank() || index_.entries.at(name).found.is_variant) return;
    const std::vector<const IndexEntry*> parts = checked_parts(name, named);
    for (size_t i = 0; i < parts.size(); ++i) {
      if (!named.empty() && named[i].name != name) continue;
      const IndexEntry& entry = *parts[i];
      if (dtype == DType::kString) {
        std::ignore = read_bytes(name, entry);
        continue;
      }
      const InputFile& file = shard_of(name, entry);
      if (!has_checksum(file, entry.offset, entry.bytes)) refuse_bytes(file, name, entry);
    }
  }

  [[nodiscard]] std::vector<NamedSlice> slices_of(const std::string& name) const {
    if (!entries_.contains(name)) {
      fail<NotFound>("Checkpoint {} has no tensor {}. {}", prefix_, quote(name), suggest(name, keys_of(entries_)));
    }
    std::vector<NamedSlice> slices;
    for (const std::string& lister : listers_of(name)) {
      for (const TensorSlice& slice : index_.entries.at(lister).slices) slices.push_back({lister, slice});
    }
    if (slices.size() > kMostSlices) {
      fail<Unimplemented>("Tensor {} in {} has {} slices, and Reckon reads at most {}. Save it in fewer partitions.",
                          quote(name), prefix_, slices.size(), kMostSlices);
    }
    return slices;
  }

 private:
  [[noreturn]] void refuse(const IndexEntry& entry, const std::string& name, std::string_view fault) const {
    refuse_index_entry(prefix_, entry.found.at, name, fault);
  }

  [[nodiscard]] std::string data_path(const IndexEntry& entry) const {
    return bundle_data_path(prefix_, entry.shard, index_.shards);
  }

  // The names and shapes can be read without the data.
  [[nodiscard]] std::unique_ptr<InputFile> open_shard(const IndexEntry& entry) const {
    try {
      return std::make_unique<InputFile>(data_path(entry));
    } catch (const NotFound&) {
      return nullptr;
    }
  }

  [[nodiscard]] const InputFile& shard_of(const std::string& name, const IndexEntry& entry) const {
    if (const auto shard = shards_.find(entry.shard); shard != shards_.end() && shard->second) return *shard->second;
    fail<NotFound>("{} is missing, and tensor {} is in it, from byte {}. Copy all the files of the checkpoint.",
                   data_path(entry), quote(name), entry.offset);
  }

  // TF names the slot of a part "VARIABLE/" + the last few characters of "VARIABLE/part_N/" + "SLOT". So the names of
  // one slot's parts are equally long, and each lists one slice of the variable's shape.
  [[nodiscard]] std::vector<std::string> listers_of(const std::string& name) const {
    const auto is_alike = [&](const std::string& other) {
      return entries_.contains(other) && entries_.at(other).shape == entries_.at(name).shape;
    };
    const auto is_part = [&](const std::string& other) {
      return is_alike(other) && index_.entries.at(other).slices.size() == 1;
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
  [[nodiscard]] std::vector<const IndexEntry*> checked_parts(const std::string& name,
                                                             const std::vector<NamedSlice>& named) const {
    const IndexEntry& own = index_.entries.at(name);
    if (named.empty()) {
      expect_bytes(name, {&own});
      return {&own};
    }
    const auto& [dtype, shape] = entries_.at(name);
    std::vector<TensorSlice> slices;
    std::vector<const IndexEntry*> parts;
    for (const auto& [lister, slice] : named) {
      const auto part = index_.entries.find(slice_key(lister, slice));
      if (part == index_.entries.end() || part->second.dtype != dtype ||
          part->second.shape != slice_shape(slice, shape)) {
        refuse(index_.entries.at(lister), lister,
               fmt::format("its slice {} has no entry that fits", format_slice(slice)));
      }
      slices.push_back(slice);
      parts.push_back(&part->second);
    }
    if (const std::string fault = find_gap_or_overlap(slices, shape); !fault.empty()) {
      refuse(own, name, "its slices " + fault);
    }
    expect_bytes(name, parts);
    return parts;
  }

  // Before anything is allocated: each part has the bytes that its shape needs, and shares none with another.
  void expect_bytes(const std::string& name, std::vector<const IndexEntry*> parts) const {
    std::ranges::sort(parts, {},
                      [](const IndexEntry* part) { return std::tuple(part->shard, part->offset, part->bytes.size); });
    std::pair<int, int64_t> end_of_last;
    for (const IndexEntry* part : parts) {
      const IndexEntry& entry = *part;
      if (entry.dtype != DType::kVoid && !can_hold(entry.bytes.size, entry.dtype, entry.shape)) {
        refuse(entry, name, fmt::format("{} {} cannot be {} bytes", entry.dtype, entry.shape, entry.bytes.size));
      }
      const InputFile& file = shard_of(name, entry);
      if (const int64_t size = file.size().value_or(0); entry.bytes.size > size - entry.offset) {
        fail<DataLoss>("{} is cut short: it ends at byte {}, and tensor {} has {} bytes from byte {}. {}", file.path(),
                       size, quote(name), entry.bytes.size, entry.offset, kBundleRemedy);
      }
      if (entry.bytes.size == 0) continue;
      if (std::pair(entry.shard, entry.offset) < end_of_last) refuse(entry, name, "its slices share their bytes");
      end_of_last = {entry.shard, entry.offset + entry.bytes.size};
    }
  }

  [[nodiscard]] Value read_bytes(const std::string& name, const IndexEntry& entry) const {
    const InputFile& file = shard_of(name, entry);
    std::optional<Value> tensor = read_tensor_bytes(file, entry.offset, entry.dtype, entry.shape, entry.bytes);
    if (!tensor) refuse_bytes(file, name, entry);
    return *std::move(tensor);
  }

  [[noreturn]] static void refuse_bytes(const InputFile& file, const std::string& name, const IndexEntry& entry) {
    fail<DataLoss>("{} is damaged: tensor {}, in the {} bytes from byte {}, fails its checksum. {}", file.path(),
                   quote(name), entry.bytes.size, entry.offset, kBundleRemedy);
  }

  std::string prefix_;
  BundleIndex index_;
  std::map<std::string, Entry> entries_;              // Those of the index, without the slices.
  std::map<int, std::unique_ptr<InputFile>> shards_;  // Null for one that is missing.
};

BundleReader::BundleReader(std::string prefix) : impl_(std::make_unique<Impl>(std::move(prefix))) {}

BundleReader::~BundleReader() = default;

const std::map<std::string, BundleReader::Entry>& BundleReader::entries() const { return impl_->entries(); }

uint64_t BundleReader::fingerprint() const { return impl_->fingerprint(); }

Value BundleReader::read(const std::string& name) const { return impl_->read(name); }

void BundleReader::verify(const std::string& name) const { impl_->verify(name); }

std::vector<NamedSlice> BundleReader::slices_of(const std::string& name) const { return impl_->slices_of(name); }

}  // namespace reckon
