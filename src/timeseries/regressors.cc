#include "reckon/timeseries/regressors.h"

#include "base/messages.h"
#include "timeseries/features.h"
#include "timeseries/head.h"

namespace reckon::timeseries {
namespace {

std::shared_ptr<const TimeSeriesRecipe> checked(TimeSeriesRecipe recipe) {
  if (!(recipe.interval > 0 && recipe.interval < 1)) {
    fail("interval is {}, and must be a share between 0 and 1, such as 0.9.", recipe.interval);
  }
  for (const FeatureColumn& column : recipe.columns) {
    if (column.width()) continue;
    fail("The exogenous column {} is categorical. Wrap it in an indicator or embedding column.", quote(column.name()));
  }
  return std::make_shared<const TimeSeriesRecipe>(std::move(recipe));
}

TimeSeriesRecipe lstm_recipe(const LSTMAutoRegressorOptions& model) {
  expect_within("num_units", model.num_units, 1, 4096);
  return autoregressive_recipe({.periodicities = model.periodicities,
                                .input_window_size = model.input_window_size,
                                .output_window_size = model.output_window_size,
                                .num_features = model.num_features,
                                .exogenous_feature_columns = model.exogenous_feature_columns,
                                .num_time_buckets = model.num_time_buckets,
                                .loss = model.loss,
                                .optimizer = model.optimizer,
                                .interval = model.interval},
                               model.num_units);
}

}  // namespace

std::string state_key(size_t index) { return fmt::format("model_state_{:02}", index); }

void expect_within(std::string_view option, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most) fail("{} is {}, and must be from {} to {}.", option, value, least, most);
}

TimeSeriesRegressor::TimeSeriesRegressor(std::shared_ptr<const TimeSeriesRecipe> recipe, EstimatorOptions options)
    : Estimator([recipe](const Nest& features, const Nest&, Mode mode,
                         const RunConfig& config) { return series_spec(features, mode, config, *recipe); },
                std::move(options)),
      recipe_(std::move(recipe)) {}

ServingInputReceiverFn TimeSeriesRegressor::build_raw_serving_input_receiver_fn() const {
  return [recipe = recipe_] { return receive_series(*recipe); };
}

ARRegressor::ARRegressor(const ARRegressorOptions& model, EstimatorOptions options)
    : TimeSeriesRegressor(checked(autoregressive_recipe(model, /*lstm_units=*/0)), std::move(options)) {}

LSTMAutoRegressor::LSTMAutoRegressor(const LSTMAutoRegressorOptions& model, EstimatorOptions options)
    : TimeSeriesRegressor(checked(lstm_recipe(model)), std::move(options)) {}

StructuralEnsembleRegressor::StructuralEnsembleRegressor(const StructuralEnsembleOptions& model,
                                                         EstimatorOptions options)
    : TimeSeriesRegressor(checked(structural_recipe(model)), std::move(options)) {}

}  // namespace reckon::timeseries
