#include "checkpoint/folder.h"
#include "checkpoint/held.h"
#include "graph/node.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {

std::optional<CheckpointState> get_checkpoint_state(const std::string& model_dir) {
  const std::vector<std::string> prefixes = list_checkpoints(model_dir);
  if (prefixes.empty()) return std::nullopt;
  return CheckpointState{prefixes.back(), prefixes};
}

std::map<std::string, Shape> list_variables(const std::string& checkpoint) {
  return load_checkpoint(checkpoint).get_variable_to_shape_map();
}

Tensor load_variable(const std::string& checkpoint, const std::string& name) {
  return load_checkpoint(checkpoint).get_tensor(name);
}

CheckpointReader::CheckpointReader(const std::string& checkpoint)
    : prefix_(find_checkpoint(checkpoint)), bundle_(open_checkpoint(prefix_)) {}

bool CheckpointReader::has_tensor(const std::string& name) const { return bundle_->entries().contains(name); }

Tensor CheckpointReader::get_tensor(const std::string& name) const { return to_tensor(bundle_->read(name)); }

std::map<std::string, Shape> CheckpointReader::get_variable_to_shape_map() const {
  std::map<std::string, Shape> shapes;
  for (const auto& [name, entry] : bundle_->entries()) shapes[name] = entry.shape;
  return shapes;
}

std::map<std::string, DType> CheckpointReader::get_variable_to_dtype_map() const {
  std::map<std::string, DType> dtypes;
  for (const auto& [name, entry] : bundle_->entries()) dtypes[name] = entry.dtype;
  return dtypes;
}

}  // namespace reckon
