// TF's TPUEstimator, for programs that were written against it. There is no TPU back end, so they run with
// `use_tpu = false`, wherever an Estimator does. docs/tpu.md has a whole program.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "reckon/estimator/estimator.h"
#include "reckon/estimator/tpu_config.h"
#include "reckon/nn/losses.h"
#include "reckon/nn/optimizer.h"

namespace reckon::tpu {

/// A function that builds ops, and the tensors or nests to call it with: those that a TPU would send to its host.
///   {metric_fn, labels, logits}
template <class Result>
class HostCall {
 public:
  HostCall() = default;
  template <class F, class... Arguments>
    requires(sizeof...(Arguments) > 0 && std::invocable<F&, const Arguments&...>)
  HostCall(F function, const Arguments&... arguments)
      : call_([function = std::move(function), arguments...]() mutable -> Result { return function(arguments...); }) {}

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()() const { return call_(); }

 private:
  std::function<Result()> call_;
};

/// Like an EstimatorSpec, but that the metrics and the scaffold are made later, by functions.
struct TPUEstimatorSpec {
  Nest predictions;
  Tensor loss;
  Tensor train_op;
  HostCall<Metrics> eval_metrics;
  ExportOutputs export_outputs;
  /// Called inside the graph, after the model function, so it may call `init_from_checkpoint`.
  std::function<Scaffold()> scaffold_fn;
  /// The ops that it returns run in each step, of any mode. Training writes its summaries with the model's others.
  HostCall<Nest> host_call;
  Hooks training_hooks;
  Hooks evaluation_hooks;
  Hooks prediction_hooks;

  /// Calls the three functions, so it belongs in a model function.
  [[nodiscard]] EstimatorSpec as_estimator_spec() const;
};

/// Any function of `(features, labels, mode, params)`, which may go on to take a tpu::RunConfig, and returns a
/// TPUEstimatorSpec or an EstimatorSpec.
class TPUModelFn {
 public:
  template <class F>
    requires std::invocable<F&, const Nest&, const Nest&, Mode, const HParams&> ||
             std::invocable<F&, const Nest&, const Nest&, Mode, const HParams&, const RunConfig&>
  TPUModelFn(F function) {
    if constexpr (requires(F empty) { empty = nullptr; }) {
      if (!function) return;
    }
    call_ = [f = std::move(function)](const Nest& features, const Nest& labels, Mode mode, const HParams& params,
                                      const RunConfig& config) mutable {
      if constexpr (requires { f(features, labels, mode, params, config); }) {
        return plain(f(features, labels, mode, params, config));
      } else {
        return plain(f(features, labels, mode, params));
      }
    };
  }

 private:
  friend class TPUEstimator;

  static EstimatorSpec plain(EstimatorSpec spec) { return spec; }
  static EstimatorSpec plain(const TPUEstimatorSpec& spec) { return spec.as_estimator_spec(); }

  std::function<EstimatorSpec(const Nest&, const Nest&, Mode, const HParams&, const RunConfig&)> call_;
};

struct TPUEstimatorOptions {
  std::string model_dir;
  RunConfig config;
  HParams params;       ///< It cannot have "batch_size" or "context".
  bool use_tpu = true;  ///< As in TF, so it has to be set to false.
  /// Each is params["batch_size"] in its mode, for the input function and the model function. An export has none.
  std::optional<int64_t> train_batch_size = std::nullopt;
  std::optional<int64_t> eval_batch_size = std::nullopt;
  std::optional<int64_t> predict_batch_size = std::nullopt;
  WarmStartFrom warm_start_from;
};

/// An Estimator whose input functions must take `params`, where they find the batch size. Its model function also finds
/// params["use_tpu"], which is false. It may be passed, or copied, as an Estimator, and stays what it is.
class TPUEstimator : public Estimator {
 public:
  /// Throws Unimplemented if `use_tpu` is true.
  TPUEstimator(const TPUModelFn& model_fn, const TPUEstimatorOptions& options);

  [[nodiscard]] const TPUConfig& tpu_config() const { return tpu_config_; }

 private:
  static Estimator make(const TPUModelFn& model_fn, const TPUEstimatorOptions& options);

  TPUConfig tpu_config_;
};

struct CrossShardOptions {
  Reduction reduction = Reduction::kMean;  ///< Or kSum.
};

/// Joins the gradients of a TPU's shards before `optimizer` applies them. Without a TPU there is one shard, so it
/// trains just as `optimizer` does, under a distribution strategy too.
class CrossShardOptimizer : public Optimizer {
 public:
  explicit CrossShardOptimizer(const Optimizer& optimizer, const CrossShardOptions& options = {});
};

}  // namespace reckon::tpu
