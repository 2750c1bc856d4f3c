// Reading checkpoints, which are in TF's format. A `checkpoint` argument is a prefix such as "model/model.ckpt-100",
// or a model folder, for its newest one. They throw NotFound, or DataLoss for a damaged file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reckon/graph/tensor.h"

namespace reckon {

/// The prefix of the newest checkpoint in a model folder, if there is one.
std::optional<std::string> latest_checkpoint(const std::string& model_dir);

struct CheckpointState {
  std::string model_checkpoint_path;                    ///< The newest.
  std::vector<std::string> all_model_checkpoint_paths;  ///< Oldest first, up to the newest.
};
/// The prefixes of a model folder's checkpoints, if it has any.
std::optional<CheckpointState> get_checkpoint_state(const std::string& model_dir);

std::map<std::string, Shape> list_variables(const std::string& checkpoint);

Tensor load_variable(const std::string& checkpoint, const std::string& name);

class BundleReader;

/// Holds a checkpoint's index, and reads each tensor when it is asked for. Several threads may share one.
class CheckpointReader {
 public:
  explicit CheckpointReader(const std::string& checkpoint);

  [[nodiscard]] const std::string& prefix() const { return prefix_; }
  [[nodiscard]] bool has_tensor(const std::string& name) const;
  /// A constant, also while a graph is being built.
  [[nodiscard]] Tensor get_tensor(const std::string& name) const;
  [[nodiscard]] std::map<std::string, Shape> get_variable_to_shape_map() const;
  /// kVoid stands for a type that Reckon lacks.
  [[nodiscard]] std::map<std::string, DType> get_variable_to_dtype_map() const;

  /// Opaque outside the library.
  [[nodiscard]] const BundleReader& bundle() const { return *bundle_; }

 private:
  std::string prefix_;
  std::shared_ptr<const BundleReader> bundle_;
};

inline CheckpointReader load_checkpoint(const std::string& checkpoint) { return CheckpointReader(checkpoint); }

}  // namespace reckon
