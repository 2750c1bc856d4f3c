#include "base/messages.h"
#include "formats/bundle.h"
#include "formats/bundle_index.h"

namespace reckon {

void write_bundle(const std::string& prefix, const std::map<std::string, Value>& tensors,
                  const Partitions& partitions) {
  AtomicFile data(bundle_data_path(prefix, 0, 1));
  BundleIndex index;
  int64_t offset = 0;
  const auto append = [&](const std::string& key, const Value& tensor) {
    const StoredBytes bytes = write_tensor_bytes(data, tensor);
    index.entries[key] = {.dtype = tensor.dtype(), .shape = tensor.shape(), .offset = offset, .bytes = bytes};
    offset += bytes.size;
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

  // Both files are written before either replaces an older one, whose index must never meet the new data.
  AtomicFile index_file(bundle_index_path(prefix));
  index_file.write(encode_bundle_index(index));
  data.sync();
  index_file.sync();
  remove_file(bundle_index_path(prefix));
  data.commit();
  index_file.commit();
}

}  // namespace reckon
