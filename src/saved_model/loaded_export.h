#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "reckon/saved_model/signature.h"
#include "tensor/value.h"

namespace reckon {

using FeatureTypes = std::map<std::string, DType, std::less<>>;

/// What is behind a Predictor. The server and the command use it directly, to pass values without names.
/// Any number of threads may use it at once.
class LoadedExport {
 public:
  /// Of one version's folder. Reads and checks all that it will ever need, and throws as Predictor does.
  explicit LoadedExport(std::string folder);
  ~LoadedExport();

  [[nodiscard]] const std::string& folder() const;
  [[nodiscard]] const SignatureDefs& signatures() const;
  /// The weights and the global step.
  [[nodiscard]] const std::map<std::string, Value>& variables() const;

  /// Throws InvalidArgument, naming the keys that there are.
  [[nodiscard]] const SignatureDefs::value_type& signature(std::string_view key) const;
  /// The same, but it finds private ones too, as `run` does.
  [[nodiscard]] const SignatureDef& any_signature(std::string_view key) const;
  /// For a call that names none: see Predictor::predict. `input_names` are sorted. If none has just these inputs, it
  /// is the one that has most of them, so that the error is about the right one.
  [[nodiscard]] const SignatureDefs::value_type& signature_for(const std::vector<std::string>& input_names) const;

  /// The features that a signature parses from serialized Examples, if it does.
  [[nodiscard]] const FeatureTypes& example_features(std::string_view key) const;

  /// `inputs` and `outputs` are in the order of the signature's maps; the old buffers of `outputs` are reused.
  /// Throws InvalidArgument, naming an input whose dtype or shape is wrong, or for what the model itself refuses.
  void run(std::string_view key, const Values& inputs, Values& outputs) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace reckon
