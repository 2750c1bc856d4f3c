// TF's checkpoint format: PREFIX.index, a table of names, and PREFIX.data-00000-of-00001, the bytes.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "formats/bundle_slices.h"
#include "tensor/value.h"

namespace reckon {

/// A slice of a tensor, and the name that lists it. That is the tensor's own, but for a slot of a partitioned variable,
/// whose slices TF may put under "VARIABLE/part_0/Ftrl", "VARIABLE/part_1/Ftrl" and so on.
struct NamedSlice {
  std::string name;
  TensorSlice slice;
};
/// By the names of the tensors.
using Partitions = std::map<std::string, std::vector<NamedSlice>>;

/// Writes the data and then the index, each atomically, so a bundle that has an index is whole. One that it replaces
/// stays whole until then, on a file system with hard links. Copies only slices.
void write_bundle(const std::string& prefix, const std::map<std::string, Value>& tensors,
                  const Partitions& partitions = {});

/// The same in two halves. This one hands the bytes to the system, so the tensors are then free to change. The function
/// that it returns waits for the disk and names the files. If that is dropped instead, nothing is left behind.
[[nodiscard]] std::function<void()> begin_bundle(const std::string& prefix, const std::map<std::string, Value>& tensors,
                                                 const Partitions& partitions);

class BundleReader {
 public:
  struct Entry {
    DType dtype;  ///< kVoid for a type that Reckon lacks.
    Shape shape;
  };

  /// Reads the index and opens the data, so the files may be deleted afterwards. Throws NotFound or DataLoss.
  explicit BundleReader(std::string prefix);
  ~BundleReader();

  [[nodiscard]] const std::map<std::string, Entry>& entries() const;
  /// The index holds a checksum of each tensor, so this tells bundles apart better than a path and a time would.
  [[nodiscard]] uint64_t fingerprint() const;

  /// Throws NotFound for an unknown name, and DataLoss if the bytes are cut short or fail their checksum.
  /// A partitioned tensor comes whole, by any of its names. Several threads may read at once.
  [[nodiscard]] Value read(const std::string& name) const;
  /// Throws for damage as `read` does, but keeps no numbers in memory, and takes the types that Reckon lacks too. It
  /// passes over a variant, and a tensor of too high a rank.
  void verify(const std::string& name) const;
  /// What `read` puts it together from. None if it is not partitioned.
  [[nodiscard]] std::vector<NamedSlice> slices_of(const std::string& name) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace reckon
