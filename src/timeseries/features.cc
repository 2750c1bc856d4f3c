#include "timeseries/features.h"

#include <algorithm>
#include <cmath>

#include "base/messages.h"
#include "reckon/columns/input_layer.h"
#include "reckon/columns/parse_spec.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/control.h"
#include "reckon/ops/debugging.h"
#include "reckon/ops/math.h"
#include "reckon/timeseries/readers.h"

namespace reckon::timeseries {
namespace {

bool is_exogenous(const std::string& key) {
  return key != kTimes && key != kValues && !key.starts_with("model_state_");
}

Tensor times_in(const Nest& features) {
  if (features.kind() != Nest::Kind::kMap || !features.contains(kTimes)) {
    fail("A model of a series needs features with \"times\". Use a RandomWindowInputFn or a WholeDatasetInputFn.");
  }
  const Tensor& times = features.at(kTimes).tensor();
  if (times.shape().rank() != 2 || (times.dtype() != DType::kInt32 && times.dtype() != DType::kInt64)) {
    fail("The times must be integers of shape [batch, steps], not {} of shape {}.", times.dtype(), times.shape());
  }
  return cast(times, DType::kInt64);
}

Tensor values_in(const Nest& features, Mode mode, const Tensor& times, int64_t width) {
  if (!features.contains(kValues)) {
    if (mode == Mode::kPredict && features.contains(state_key(0))) {
      return zeros({dimension(times, 0), 0, width}, DType::kFloat64);
    }
    fail("The features have no \"values\". To go on from an evaluation, predict on a predict_continuation_input_fn.");
  }
  Tensor values = features.at(kValues);
  if (values.shape().rank() == 2) values = expand_dims(values, 2);
  if (!values.shape().is_compatible_with({Shape::kUnknown, Shape::kUnknown, width})) {
    fail("The values have shape {}, and the model takes [batch, steps, {}]. Set num_features to the values at a step.",
         values.shape(), width);
  }
  return cast(ensure_shape(values, {Shape::kUnknown, Shape::kUnknown, width}), DType::kFloat64);
}

Tensor blank_state(const TensorType& type, const Tensor& times) {
  Tensors sizes = {dimension(times, 0)};
  for (const int64_t size : type.shape.dims()) sizes.emplace_back(size);
  return fill(sizes, cast(NAN, type.dtype));
}

Tensor time_before(const Tensor& times) { return strided_slice(times, {kAll, 0}) - 1; }
Shape with_batch(const Shape& shape) { return Shape{Shape::kUnknown}.concatenate(shape); }

Tensors checks_of(const Tensor& times, const Tensor& last, const Tensor& values, Mode mode) {
  const Tensor count = dimension(values, 1), all = dimension(times, 1);
  const Tensor ahead = times - expand_dims(last, 1);
  const Tensor rises = ahead - strided_slice(pad(ahead, {{0, 0}, {1, 0}}), {kAll, Range{0, -1}});
  return {assert_true(mode == Mode::kPredict ? less_equal(count, all) : equal(count, all),
                      {"There are values for ", count, " steps, and ", all, " times."}),
          assert_true(logical_or(equal(rises, 1), greater_equal(range(all), count)),
                      {"The times of the values must rise by 1, from that of the state if there is one. They are ",
                       times, ". A reader sorts them, and fills gaps with NaN."}),
          assert_true(logical_and(greater(rises, 0), less_equal(ahead - count, kLongestForecast)),
                      {fmt::format("The times to forecast must rise, and be 1 to {} steps after the end of the data, ",
                                   kLongestForecast),
                       last + count, ". They are ", times, "."}),
          assert_true(logical_not(is_inf(values)), {"A value is infinite. Make it NaN, which is a missing one."})};
}

// With a row for each step, as columns take them.
Nest exogenous_rows(const Nest& features, const Tensor& times, const TimeSeriesRecipe& recipe) {
  for (const auto& [key, spec] : make_parse_example_spec(recipe.columns)) {
    if (features.contains(key)) continue;
    fail(
        "The exogenous feature {} is not among the features. The reader must have it, and a forecast needs its future "
        "values as exogenous_features.",
        quote(key));
  }
  Nest rows = Nest::map({});
  for (const std::string& key : features.keys()) {
    if (!is_exogenous(key)) continue;
    const Tensor& feature = features.at(key).tensor();
    const Shape each = feature.shape().slice(2);
    if (feature.shape().rank() < 2 || !each.is_fully_defined()) {
      fail("The exogenous feature {} has shape {}, and must be [batch, steps, ...].", quote(key), feature.shape());
    }
    const ControlDependencies checked({assert_true(equal(slice(shape(feature), 0, 0, 2), shape(times)),
                                                   {fmt::format("The exogenous feature {} has shape ", quote(key)),
                                                    shape(feature), ", and the times ", shape(times), "."})});
    rows.set(key, reshape(feature, with_batch(each.rank() > 0 ? each : Shape{1})));
  }
  return rows;
}

bool is_numeric(const FeatureColumn& column) {
  const auto is_fixed = [](const auto& entry) { return std::holds_alternative<FixedLenFeature>(entry.second); };
  return !column.num_buckets() && std::ranges::all_of(make_parse_example_spec({column}), is_fixed);
}

// A number that is missing counts as the mean.
Tensor exogenous_inputs(const Nest& rows, Mode mode, const FeatureColumns& columns, Tensors& updates) {
  FeatureColumns numeric, others;
  std::ranges::partition_copy(columns, std::back_inserter(numeric), std::back_inserter(others), is_numeric);
  Tensors parts;
  if (!numeric.empty()) {
    const Tensor given = input_layer(rows, numeric, {.name = "numbers"}), known = is_finite(given);
    const Tensor numbers = cast(where(known, given, 0.0), DType::kFloat64);
    Scale scale("exogenous_scale", given.shape().back());
    if (mode == Mode::kTrain) updates.push_back(scale.learn(numbers, known));
    parts.push_back(where(known, cast((numbers - scale.mean()) / scale.deviation(), DType::kFloat32), 0.0));
  }
  if (!others.empty()) parts.push_back(input_layer(rows, others, {.name = "input_layer"}));
  return concat(parts, 1);
}

}  // namespace

Batch::Batch(const Nest& features, Mode mode, const TimeSeriesRecipe& recipe) : scale("scale", recipe.num_features) {
  const Tensor times = times_in(features);
  const Tensor values = values_in(features, mode, times, recipe.num_features);
  const bool has_state = features.contains(state_key(0));
  last = has_state ? cast(features.at(state_key(0)), DType::kInt64) : time_before(times);
  for (const TensorType& type : recipe.state) {
    const Tensor given = has_state ? features.at(state_key(state.size() + 1)).tensor() : blank_state(type, times);
    if (!given.shape().is_compatible_with(with_batch(type.shape))) {
      fail("The state is of another model: {} has shape {}, not {}.", state_key(state.size() + 1), given.shape(),
           with_batch(type.shape));
    }
    state.push_back(cast(given, type.dtype));
  }
  {
    const ControlDependencies checked(checks_of(times, last, values, mode));
    steps.times = identity(times);
    observed = identity(values);
  }

  const Tensor known = is_finite(observed), numbers = where(known, observed, 0.0);
  if (mode == Mode::kTrain) updates.push_back(scale.learn(numbers, known));
  steps.known = cast(known, DType::kFloat32);
  steps.values = cast(where(known, (numbers - scale.mean()) / scale.deviation(), 0.0), DType::kFloat32);

  if (recipe.columns.empty() && !recipe.is_change_point) return;
  const Nest rows = exogenous_rows(features, times, recipe);
  if (recipe.is_change_point) {
    steps.changes = reshape(cast(recipe.is_change_point(reshape(times, {-1}), rows), DType::kFloat32), shape(times));
  }
  if (!recipe.columns.empty()) {
    const Tensor inputs = exogenous_inputs(rows, mode, recipe.columns, updates);
    exogenous = reshape(inputs, {dimension(times, 0), dimension(times, 1), inputs.shape().back()});
  }
}

ServingInputReceiver receive_series(const TimeSeriesRecipe& recipe) {
  constexpr int64_t kAny = Shape::kUnknown;
  const Tensor times = placeholder(DType::kInt64, {kAny, kAny}, kTimes);
  Nest always = {{kTimes, times}};
  for (const auto& [key, spec] : make_parse_example_spec(recipe.columns)) {
    const auto* fixed = std::get_if<FixedLenFeature>(&spec);
    const Shape each = fixed != nullptr && fixed->shape.num_elements() > 1 ? fixed->shape : Shape();
    const DType dtype = std::visit([](const auto& feature) { return feature.dtype; }, spec);
    always.set(key, placeholder(dtype, Shape{kAny, kAny}.concatenate(each), key));
  }

  Nest from_state = always, from_values = always;
  from_state.set(state_key(0), placeholder_with_default(time_before(times), {kAny}, state_key(0)));
  for (size_t i = 1; const TensorType& type : recipe.state) {
    const std::string key = state_key(i++);
    from_state.set(key, placeholder_with_default(blank_state(type, times), with_batch(type.shape), key));
  }
  const Tensor values = placeholder_with_default(zeros({dimension(times, 0), 0, recipe.num_features}),
                                                 {kAny, kAny, recipe.num_features}, kValues);
  Nest all = from_state;
  all.set(kValues, values);
  from_values.set(kValues, values);
  return {all, from_values, {{"from_state", from_state}, {"update", all}}};
}

}  // namespace reckon::timeseries
