#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "recommenders/common.h"
#include "recommenders/inputs.h"

namespace reckon {
namespace recommenders {
namespace {

constexpr double kCrossedStddev = 0.05;
constexpr int64_t kMostCrossLayers = 64;
constexpr int64_t kWidestFullCross = 8192;

ColumnRoles checked_roles(const DCNOptions& options) {
  check_hidden_layers(options);
  ColumnRoles roles(options.feature_columns,
                    {.embedding_dimension = options.embedding_dimension, .initial_stddev = kCrossedStddev});
  if (options.cross_layers < 1 || options.cross_layers > kMostCrossLayers) {
    fail("cross_layers is {}; it must be from 1 to {}.", options.cross_layers, kMostCrossLayers);
  }
  if (options.projection_dim && *options.projection_dim < 1) {
    fail("projection_dim is {}; it must be at least 1. Leave it unset for full rank.", *options.projection_dim);
  }
  if (!options.projection_dim && roles.width() > kWidestFullCross) {
    fail(
        "The columns give {0} values, so a full cross layer would have {0} x {0} weights, and the limit is {1} x {1}. "
        "Use embeddings in place of wide indicator columns, or set projection_dim to 64 or so.",
        roles.width(), kWidestFullCross);
  }
  return roles;
}

Tensor cross_layers(const Tensor& input, const DCNOptions& options) {
  Tensor net = input;
  for (int64_t i = 0; i < options.cross_layers; ++i) {
    const std::string name = fmt::format("cross_{}", i);
    const Tensor projected = options.projection_dim ? layers::dense(net, *options.projection_dim,
                                                                    {.use_bias = false, .name = name + "/projection"})
                                                    : net;
    net += input * layers::dense(projected, input.shape()[1], {.name = name});
  }
  return net;
}

Network build_dcn(const Nest& features, Mode mode, int64_t units, const DCNOptions& options) {
  const ColumnRoles roles = checked_roles(options);
  const VariableScope scope("dnn");
  const Inputs inputs(features, mode, roles, options.standardize);
  const Tensor crossed = cross_layers(inputs.all, options);
  const bool is_parallel = options.structure == DCNStructure::kParallel && !options.hidden_units.empty();
  Tensor logits =
      layers::dense(hidden_layers(is_parallel ? inputs.all : crossed, mode, options), units, {.name = "logits"});
  if (is_parallel) logits += layers::dense(crossed, units, {.use_bias = false, .name = "cross_logits"});
  return trained_by(options.optimizer, logits, inputs.updates);
}

ModelFn checked_model_fn(const AnyHead& head, const DCNOptions& options) {
  checked_roles(options);
  return with_head(head, options);
}

}  // namespace
}  // namespace recommenders

Network build_network(const Nest& features, Mode mode, int64_t units, const DCNOptions& options) {
  return recommenders::build_dcn(features, mode, units, options);
}

DCNEstimator::DCNEstimator(const AnyHead& head, const DCNOptions& model, const EstimatorOptions& options)
    : Estimator(recommenders::checked_model_fn(head, model), options) {}

}  // namespace reckon
