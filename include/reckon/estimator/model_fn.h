// The two functions that a user gives an Estimator. Each runs once per call, inside a new graph, and only builds ops.
#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "reckon/checkpoint/saver.h"
#include "reckon/data/dataset.h"
#include "reckon/estimator/hook.h"
#include "reckon/estimator/hparams.h"
#include "reckon/estimator/mode.h"
#include "reckon/estimator/run_config.h"
#include "reckon/graph/nest.h"
#include "reckon/nn/metrics.h"
#include "reckon/saved_model/export_output.h"

namespace reckon {

using Metrics = std::map<std::string, Metric>;

/// How a model's session is started and saved. Every variable first gets its stored or initial value, so these ops only
/// need to do what is special.
struct Scaffold {
  /// These run, in this order, when training starts without a checkpoint.
  Tensor init_op;
  Feeds init_feed_dict;
  std::function<void(Session&)> init_fn;
  Tensor local_init_op;  ///< Runs after them, and in every other call too.
  Tensor summary_op;     ///< What training writes. Unset: summary::merge_all(), with the loss.
  /// Says which variables checkpoints hold, beside the global step, and how many checkpoints stay. Unset: all
  /// variables, and as many as the RunConfig says.
  std::optional<Saver> saver = std::nullopt;
};

/// What a model function returns. It needs to fill in only the fields of its mode, and the others are ignored.
struct EstimatorSpec {
  Nest predictions;              ///< kPredict: a tensor or a map of them, each with one row per example.
  Tensor loss;                   ///< kTrain and kEval: a scalar.
  Tensor train_op;               ///< kTrain: one step, which adds 1 to the global step.
  Metrics eval_metric_ops;       ///< kEval.
  ExportOutputs export_outputs;  ///< kPredict. Empty: an export gives the predictions.
  Hooks training_chief_hooks;    ///< Only in the process that writes the checkpoints.
  Hooks training_hooks;
  Scaffold scaffold;
  Hooks evaluation_hooks;
  Hooks prediction_hooks;
};

/// Any function of `(features, labels, mode)`, which may go on to take `params`, `config` or both, and returns an
/// EstimatorSpec. `labels` is nothing in Mode::kPredict.
class ModelFn {
 public:
  ModelFn() = default;
  ModelFn(std::nullptr_t) {}

  template <class F>
    requires(!std::same_as<F, ModelFn> &&
             (std::invocable<F&, const Nest&, const Nest&, Mode, const HParams&> ||
              std::invocable<F&, const Nest&, const Nest&, Mode> ||
              std::invocable<F&, const Nest&, const Nest&, Mode, const HParams&, const RunConfig&> ||
              std::invocable<F&, const Nest&, const Nest&, Mode, const RunConfig&>))
  ModelFn(F function) {
    if constexpr (requires(F empty) { empty = nullptr; }) {
      if (!function) return;
    }
    call_ = [f = std::move(function)](const Nest& features, const Nest& labels, Mode mode, const HParams& params,
                                      const RunConfig& config) mutable -> EstimatorSpec {
      if constexpr (requires { f(features, labels, mode, params); }) {
        return f(features, labels, mode, params);
      } else if constexpr (requires { f(features, labels, mode); }) {
        return f(features, labels, mode);
      } else if constexpr (requires { f(features, labels, mode, params, config); }) {
        return f(features, labels, mode, params, config);
      } else {
        return f(features, labels, mode, config);
      }
    };
  }

  EstimatorSpec operator()(const Nest& features, const Nest& labels, Mode mode, const HParams& params = {},
                           const RunConfig& config = {}) const {
    return call_(features, labels, mode, params, config);
  }
  explicit operator bool() const { return call_ != nullptr; }

 private:
  std::function<EstimatorSpec(const Nest&, const Nest&, Mode, const HParams&, const RunConfig&)> call_;
};

/// What an input function returns: a Dataset of batches, or the tensors of one batch. A batch is a tuple of features
/// and labels, or the features alone. Tensors that do not come from `get_next()` are the same in every step, for ever.
struct Input {
  Input(const Dataset& dataset) : batch(dataset.get_next()) {}
  Input(Nest tensors) : batch(std::move(tensors)) {}
  /// Such as a std::pair of features and labels.
  template <class T>
    requires std::same_as<T, Tensor> || requires { std::tuple_size<T>::value; } || requires { typename T::mapped_type; }
  Input(const T& tensors) : batch(as_nest(tensors)) {}

  Nest batch;
};

/// Any function of `()`, `(params)`, `(mode)`, `(mode, params)` or `(mode, params, config)` that returns an Input.
class InputFn {
 public:
  InputFn() = default;

  template <class F>
    requires(!std::same_as<F, InputFn> &&
             (std::invocable<F&> || std::invocable<F&, const HParams&> || std::invocable<F&, Mode> ||
              std::invocable<F&, Mode, const HParams&> || std::invocable<F&, Mode, const HParams&, const RunConfig&>))
  InputFn(F function)
      : takes_params_(!std::invocable<F&> && (std::invocable<F&, const HParams&> || !std::invocable<F&, Mode>)) {
    if constexpr (requires(F empty) { empty = nullptr; }) {
      if (!function) return;
    }
    call_ = [f = std::move(function)](Mode mode, const HParams& params, const RunConfig& config) mutable -> Input {
      if constexpr (requires { f(); }) {
        return f();
      } else if constexpr (requires { f(params); }) {
        return f(params);
      } else if constexpr (requires { f(mode); }) {
        return f(mode);
      } else if constexpr (requires { f(mode, params); }) {
        return f(mode, params);
      } else {
        return f(mode, params, config);
      }
    };
  }

  Input operator()(Mode mode = Mode::kTrain, const HParams& params = {}, const RunConfig& config = {}) const {
    return call_(mode, params, config);
  }
  explicit operator bool() const { return call_ != nullptr; }
  [[nodiscard]] bool takes_params() const { return takes_params_; }

 private:
  std::function<Input(Mode, const HParams&, const RunConfig&)> call_;
  bool takes_params_ = false;
};

}  // namespace reckon
