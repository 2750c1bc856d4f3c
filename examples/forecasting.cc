// Forecasts the last fifth of a monthly series with each of the three models, and then from an export.
#include <reckon/reckon.h>

#include "support/example.h"
#include "support/plot.h"

namespace rk = reckon;
namespace ts = reckon::timeseries;

double mean_miss(const rk::Tensor& forecast, const rk::Tensor& actual) {
  return rk::reduce_mean(rk::abs(forecast - actual)).item<double>();
}

int main(int argc, char** argv) {
  const ts::CSVReader all(data_file(argc, argv, "timeseries/airline-passengers.csv"));
  const int64_t horizon = all.steps() / 5, known = all.steps() - horizon;
  const ts::TimeSeriesReader past = all.slice(0, known);
  const rk::Tensor values = all.read_full().at(ts::kValues), actual = rk::slice(values, 0, known, horizon);
  const double naive = mean_miss(rk::gather(values, known - 12 + rk::floor_mod(rk::range(horizon), 12)), actual);
  std::cout << "  mean absolute error of last year's values: " << naive << '\n';

  const auto try_out = [&](const ts::TimeSeriesRegressor& model, const ts::RandomWindowOptions& windows,
                           int64_t steps) {
    model.train(ts::RandomWindowInputFn(past, windows), {.max_steps = steps});
    const rk::EvaluateResult evaluation = model.evaluate(ts::WholeDatasetInputFn(past));
    const rk::Nest forecast = *model.predict(ts::predict_continuation_input_fn(evaluation, {.steps = horizon})).begin();
    expect("and of the " + model.model_dir() + " model", mean_miss(forecast.at("mean"), actual), 0, naive);

    std::vector<Series> lines = {{"observed", {}, values.to_vector<float>()}};
    for (const char* key : {"mean", "lower", "upper"}) {
      lines.push_back({key, rk::range(known + 1, all.steps() + 1).to_vector<float>(),
                       forecast.at(key).tensor().to_vector<float>()});
    }
    plot(model.model_dir() + ".svg", "Passengers, by month", lines);
    return forecast;
  };
  const rk::RunConfig config{.tf_random_seed = 1};
  const ts::ARRegressor linear({.periodicities = {12}, .input_window_size = 24, .output_window_size = 6},
                               {"autoregressive", config});
  try_out(linear, {.window_size = 30}, 600);
  const ts::LSTMAutoRegressor lstm(
      {.periodicities = {12}, .input_window_size = 24, .output_window_size = 6, .num_units = 16}, {"lstm", config});
  try_out(lstm, {.window_size = 30}, 300);
  const ts::StructuralEnsembleRegressor structural({.periodicities = {12}}, {"structural", config});
  const rk::Nest forecast = try_out(structural, {.window_size = 48, .batch_size = 4}, 150);

  // An export takes all the times, and values for those that are past.
  const rk::Predictor served(structural.export_saved_model("export", structural.build_raw_serving_input_receiver_fn()));
  const rk::Nest answer = served({{ts::kTimes, rk::expand_dims(all.read_full().at(ts::kTimes), 0)},
                                  {ts::kValues, rk::expand_dims(past.read_full().at(ts::kValues), 0)}});
  expect("difference of the export's forecast", mean_miss(answer.at("mean"), forecast.at("mean")), 0, 1e-3);
}
