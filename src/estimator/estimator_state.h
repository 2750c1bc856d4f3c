#pragma once

#include <mutex>

#include "estimator/model_graph.h"

namespace reckon {

struct Estimator::State {
  State(ModelFn model, EstimatorOptions settings) : model_fn(std::move(model)), options(std::move(settings)) {}

  /// A session for evaluating or predicting, with the weights of `checkpoint`, which is a prefix.
  Session open(const ModelGraph& model, const std::string& checkpoint);
  /// The prefix that a call's `checkpoint_path` stands for. Throws NotFound.
  [[nodiscard]] std::string resolve(const std::string& checkpoint_path) const;
  void forget_weights();

  const ModelFn model_fn;
  const EstimatorOptions options;

 private:
  // Sessions share these values, and a write would copy them first.
  std::mutex mutex_;
  uint64_t loaded_from_ = 0;  // Guarded by mutex_, like loaded_.
  NamedValues loaded_;
};

/// Adds the hooks' ops to the graph.
void begin_hooks(const ModelGraph& model, const Hooks& hooks);

/// Throws InvalidArgument unless the option is unset or at least 1.
void expect_at_least_one(std::string_view option, std::optional<int64_t> value);

[[noreturn]] void refuse_empty_input(std::string_view verb);

}  // namespace reckon
