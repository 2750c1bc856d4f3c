#include <fcntl.h>
#include <unistd.h>

#include <future>

#include "base/messages.h"
#include "formats/bundle.h"
#include "formats/bundle_index.h"

namespace reckon {
namespace {

// Sets the disk to work on the start of a file while the rest is written, which shortens the final sync. The request
// waits if the disk is busy, so another thread makes it. It is only a hint: the sync finds any error.
class WriteBehind {
 public:
  explicit WriteBehind(std::string path) : path_(std::move(path)) {}

  void advance_to(int64_t size) {
    constexpr int64_t kStride = 8 << 20;
    const int64_t end = size / kStride * kStride;
    if (end == requested_) return;
    if (request_.valid() && request_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    requested_ = end;
    request_ = std::async(std::launch::async, [path = path_, end] {
      const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
      if (descriptor < 0) return;
      sync_file_range(descriptor, 0, end, SYNC_FILE_RANGE_WRITE);
      close(descriptor);
    });
  }

 private:
  std::string path_;
  int64_t requested_ = 0;
  std::shared_future<void> request_;  // The last copy waits for it.
};

// Nothing if there is no bundle that could be read.
std::optional<int> count_shards(const std::string& prefix) {
  try {
    return path_exists(bundle_index_path(prefix)) ? std::optional(read_bundle_index(prefix).shards) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// An old index must never meet the new data. So for a moment the bundle is one of two shards, whose files have other
// names: the first is the new data, and the second is not needed. Returns whether that was possible.
bool switch_to_two_shards(const std::string& prefix, BundleIndex index) {
  const std::string data = bundle_data_path(prefix, 0, 1).append(AtomicFile::kPartialSuffix);
  const std::string first = bundle_data_path(prefix, 0, 2), index_path = bundle_index_path(prefix);
  remove_file(first);
  if (link(data.c_str(), first.c_str()) != 0) return false;
  index.shards = 2;
  write_file(first + ".index", encode_bundle_index(index));
  rename_file(first + ".index", index_path);
  sync_folder(parent_folder(prefix));
  return true;
}

}  // namespace

std::function<void()> begin_bundle(const std::string& prefix, const std::map<std::string, Value>& tensors,
                                   const Partitions& partitions) {
  const auto data = std::make_shared<AtomicFile>(bundle_data_path(prefix, 0, 1));
  WriteBehind write_behind(bundle_data_path(prefix, 0, 1).append(AtomicFile::kPartialSuffix));
  BundleIndex index;
  int64_t offset = 0;
  const auto append = [&](const std::string& key, const Value& tensor) {
    const StoredBytes bytes = write_tensor_bytes(*data, tensor);
    index.entries[key] = {.dtype = tensor.dtype(), .shape = tensor.shape(), .offset = offset, .bytes = bytes};
    offset += bytes.size;
    write_behind.advance_to(offset);
  };
  for (const auto& [name, tensor] : tensors) {
    if (name.empty() || name[0] == '\0') fail("Cannot save a tensor named {} in {}. Rename it.", quote(name), prefix);
    if (!tensor.has_value()) fail("Cannot save tensor {} in {}: it has no value.", quote(name), prefix);
    if (!partitions.contains(name)) {
      append(name, tensor);
      continue;
    }
    for (const auto& [lister, slice] : partitions.at(name)) {
      IndexEntry& entry = index.entries[lister];
      entry.dtype = tensor.dtype();
      entry.shape = tensor.shape();
      entry.slices.push_back(slice);
      append(slice_key(lister, slice), cut_slice(tensor, slice));
    }
  }

  // Both files are written before either replaces an older one.
  const auto index_file = std::make_shared<AtomicFile>(bundle_index_path(prefix));
  index_file->write(encode_bundle_index(index));
  return [prefix, data, index_file, write_behind, index = std::move(index)] {
    data->sync();
    index_file->sync();
    const std::optional<int> old_shards = count_shards(prefix);
    if (!old_shards || (old_shards == 1 && !switch_to_two_shards(prefix, index))) {
      remove_file(bundle_index_path(prefix));
    }
    data->commit();
    index_file->commit();
    if (old_shards) remove_file(bundle_data_path(prefix, 0, 2));
  };
}

void write_bundle(const std::string& prefix, const std::map<std::string, Value>& tensors,
                  const Partitions& partitions) {
  begin_bundle(prefix, tensors, partitions)();
}

}  // namespace reckon
