#include "reckon/checkpoint/tensor_files.h"

#include "base/files.h"
#include "formats/bundle.h"
#include "graph/node.h"

namespace reckon {

void write_checkpoint(const std::string& prefix, const std::map<std::string, Tensor>& tensors) {
  std::map<std::string, Value> values;
  for (const auto& [name, tensor] : tensors) values[name] = value_of(tensor);
  make_folder(parent_folder(prefix));
  write_bundle(prefix, values);
}

}  // namespace reckon
