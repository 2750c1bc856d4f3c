#pragma once

#include <mutex>

#include "estimator/model_graph.h"

namespace reckon {

struct EstimatorState {
  /// Checks the options, and settles the folder.
  EstimatorState(ModelFn model, EstimatorOptions settings);

  /// A session for evaluating or predicting, with the weights of `checkpoint`, which is a prefix.
  RunContext open(const ModelGraph& model, const std::string& checkpoint, Mode mode, std::string output_dir);
  /// The prefix that a call's `checkpoint_path` stands for. Throws NotFound.
  [[nodiscard]] std::string resolve(const std::string& checkpoint_path) const;
  void forget_weights();

  /// Another estimator, with the same options.
  [[nodiscard]] Estimator with_model(ModelFn model) const;
  /// Takes from the platform what the user left unset. No call may be running.
  void adopt_environment();

  const ModelFn model_fn;
  EstimatorOptions options;  ///< Both its `model_dir` and its config's are set.

 private:
  bool has_temporary_folder_ = false;
  // Sessions share these values, and a write would copy them first.
  std::mutex mutex_;
  uint64_t loaded_from_ = 0;  // Guarded by mutex_, like loaded_.
  NamedValues loaded_;
};

/// Estimator::train, which here also saves a checkpoint at each multiple of `save_at_multiples_of`.
TrainResult train_model(EstimatorState& state, const InputFn& input_fn, const TrainOptions& options,
                        std::optional<int64_t> save_at_multiples_of);

[[noreturn]] void refuse_empty_input(std::string_view verb);

}  // namespace reckon
