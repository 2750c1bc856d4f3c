// The two functions that a user gives an Estimator. Each runs once per call, inside a new graph, and only builds ops.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "reckon/data/dataset.h"
#include "reckon/estimator/hparams.h"
#include "reckon/graph/nest.h"
#include "reckon/nn/metrics.h"

namespace reckon {

enum class Mode { kTrain, kEval, kPredict };

/// What a model function returns. It needs to fill in only the fields of its mode.
struct EstimatorSpec {
  Nest predictions;  ///< kPredict: a tensor or a map of them, each with one row per example.
  Tensor loss;       ///< kTrain and kEval: a scalar.
  Tensor train_op;   ///< kTrain: one step, which adds 1 to the global step.
  std::map<std::string, Metric> eval_metric_ops;  ///< kEval.
};

/// `labels` is nothing in Mode::kPredict.
using ModelFn =
    std::function<EstimatorSpec(const Nest& features, const Nest& labels, Mode mode, const HParams& params)>;

/// What an input function returns: a Dataset of batches, or the tensors of one batch. A batch is a tuple of features
/// and labels, or the features alone. Tensors that do not come from `get_next()` are the same in every step, for ever.
struct Input {
  Input(const Dataset& dataset) : batch(dataset.get_next()) {}
  Input(Nest tensors) : batch(std::move(tensors)) {}

  Nest batch;
};

using InputFn = std::function<Input()>;

}  // namespace reckon
