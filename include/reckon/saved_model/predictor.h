#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "reckon/graph/nest.h"
#include "reckon/saved_model/signature.h"

namespace reckon {

class LoadedExport;

/// An export in memory, ready to be called. Any number of threads may call it at once, and copies share it. It needs
/// neither the model's code nor, once it is loaded, the folder.
///   const Predictor model("exports/iris");
///   Nest result = model({{"x", constant<float>({6.4, 3.2, 4.5, 1.5}, {1, 4})}});
class Predictor {
 public:
  /// `export_dir` is an export, or a folder of numbered ones, of which it takes the newest. Throws NotFound, DataLoss
  /// for one that is damaged, and Unimplemented for a SavedModel that TensorFlow wrote.
  explicit Predictor(const std::string& export_dir);

  /// Computes a map of the signature's outputs from a map of its inputs; a single input may be given bare. Numbers
  /// are converted to the input's dtype where none is changed by more than rounding a float.
  ///
  /// Without a `signature_key` it takes the first signature whose inputs have the names given, trying
  /// kDefaultSignatureKey first and then those of kPredictMethod. Throws InvalidArgument, naming the input at fault.
  [[nodiscard]] Nest predict(const Nest& inputs, std::string_view signature_key = "") const;
  [[nodiscard]] Nest operator()(const Nest& inputs, std::string_view signature_key = "") const {
    return predict(inputs, signature_key);
  }

  [[nodiscard]] const SignatureDefs& signatures() const;
  /// The folder that was loaded.
  [[nodiscard]] const std::string& export_dir() const;

 private:
  std::shared_ptr<const LoadedExport> loaded_;
};

}  // namespace reckon
