// TF's checkpoint format: PREFIX.index, a table of names, and PREFIX.data-00000-of-00001, the bytes.
#pragma once

#include <map>
#include <string>

#include "tensor/value.h"

namespace reckon {

/// Writes the data and then the index, each atomically, so a bundle that has an index is whole. Copies no tensor.
void write_bundle(const std::string& prefix, const std::map<std::string, Value>& tensors);

class BundleReader {
 public:
  struct Entry {
    DType dtype;  ///< kVoid for a type that Reckon lacks.
    Shape shape;
  };

  /// Reads the index. Throws NotFound or DataLoss.
  explicit BundleReader(std::string prefix);
  ~BundleReader();

  [[nodiscard]] const std::map<std::string, Entry>& entries() const;

  /// Throws NotFound for an unknown name, and DataLoss if the bytes are cut short or fail their checksum.
  /// Several threads may read at once.
  [[nodiscard]] Value read(const std::string& name) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace reckon
