#include "reckon/timeseries/input.h"

#include <algorithm>
#include <cmath>

#include "base/messages.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "timeseries/model.h"

namespace reckon::timeseries {
namespace {

Nest map_tensors(const Nest& nest, const std::function<Tensor(const Tensor&)>& change) {
  Tensors tensors = nest.flatten();
  std::ranges::transform(tensors, tensors.begin(), change);
  return nest.with_tensors(tensors);
}

// A window that starts in a gap would have nothing to learn from, or nothing to start from.
Tensor window_starts(const TimeSeriesReader& reader, int64_t window_size) {
  const EagerScope eagerly;
  const Tensor values = slice(reader.series().values, 0, 0, reader.steps() - window_size + 1);
  const Tensor starts = reshape(where(reduce_any(is_finite(values), {1})), {-1});
  if (starts.shape()[0] == 0) fail("The series has no window of {} steps that starts with a value.", window_size);
  return starts;
}

// A vector is the same for each series of the batch.
Tensor for_each_series(const Tensor& given, const std::string& key, int64_t batch, std::optional<int64_t> count) {
  Tensor rows = given.shape().rank() < 2 ? tile(reshape(given, {1, -1}), {batch, 1}) : given;
  if (rows.shape()[0] != batch || rows.shape()[1] != count.value_or(rows.shape()[1])) {
    const std::string steps = count ? std::to_string(*count) : "steps";
    fail("{} has shape {}. For this forecast it must be [{}] or [{}, {}, ...].", quote(key), given.shape(), steps,
         batch, steps);
  }
  return rows;
}

}  // namespace

RandomWindowInputFn::RandomWindowInputFn(TimeSeriesReader reader, const RandomWindowOptions& options)
    : reader_(std::move(reader)), options_(options) {
  expect_within("window_size", options.window_size, 1, kLongestForecast);
  expect_within("batch_size", options.batch_size, 1, 1 << 24);
  if (reader_.steps() < options.window_size) {
    fail("The series has {} steps, fewer than the window_size, {}. Use smaller windows, or a longer series.",
         reader_.steps(), options.window_size);
  }
}

Dataset RandomWindowInputFn::operator()(Mode mode) const {
  const Tensor starts = window_starts(reader_, options_.window_size);
  const int64_t count = starts.shape()[0];
  const Nest series = reader_.read_full();
  return Dataset::from_tensor_slices(starts)
      .shuffle(count, {.seed = options_.shuffle_seed})
      .repeat()
      .batch(options_.batch_size, {.drop_remainder = true})
      .take(mode == Mode::kTrain ? -1 : (count + options_.batch_size - 1) / options_.batch_size)
      .map([&](const Tensor& first) {
        const Tensor rows = expand_dims(first, 1) + range(options_.window_size);
        return map_tensors(series, [&](const Tensor& feature) { return gather(feature, rows); });
      });
}

Dataset WholeDatasetInputFn::operator()(Mode mode) const {
  const EagerScope eagerly;
  const Nest batch = map_tensors(reader_.read_full(), [](const Tensor& feature) { return expand_dims(feature, 0); });
  return Dataset::from_tensors(batch).repeat(mode == Mode::kTrain ? -1 : 1);
}

Nest continuation_features(const Nest& from, const ContinuationOptions& options) {
  const EagerScope eagerly;
  if (from.kind() != Nest::Kind::kMap || !from.contains(state_key(0))) {
    fail("There is no model state to go on from. Evaluate on a WholeDatasetInputFn, without eval_distribute.");
  }
  if (options.steps.has_value() == options.times.defined()) fail("A forecast needs steps or times, and not both.");
  const Tensor last = from.at(state_key(0));
  if (last.shape().rank() != 1) fail("The state has no batch axis. Predict with yield_single_examples off.");
  const int64_t batch = last.shape()[0];
  if (options.steps) expect_within("steps", *options.steps, 1, kLongestForecast);
  const Tensor times = options.steps ? expand_dims(last, 1) + 1 + range(*options.steps)
                                     : for_each_series(options.times, kTimes, batch, std::nullopt);

  Nest features = {{kTimes, times}};
  for (size_t i = 0; from.contains(state_key(i)); ++i) features.set(state_key(i), from.at(state_key(i)));
  if (!options.exogenous_features.is_none()) {
    if (options.exogenous_features.kind() != Nest::Kind::kMap) fail("exogenous_features must be a map.");
    for (const std::string& key : options.exogenous_features.keys()) {
      if (key == kTimes || key == kValues) fail("exogenous_features has {}, which is not exogenous.", quote(key));
      features.set(key, for_each_series(options.exogenous_features.at(key), key, batch, times.shape()[1]));
    }
  }
  return features;
}

InputFn predict_continuation_input_fn(const EvaluateResult& evaluation, const ContinuationOptions& options) {
  const Nest features = continuation_features(as_nest(evaluation.tensors), options);
  return [features] { return Dataset::from_tensors(features); };
}

}  // namespace reckon::timeseries
