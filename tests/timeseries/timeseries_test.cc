#include "reckon/timeseries/timeseries.h"

#include <cmath>
#include <numbers>
#include <random>

#include "reckon/estimator/mirrored_strategy.h"
#include "reckon/nn/optimizers.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/saved_model/predictor.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon::timeseries {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

std::vector<double> numbers(const Tensor& x) { return x.to_vector<double>(); }
double largest_difference(const Tensor& a, const Tensor& b) { return reduce_max(abs(a - b)).item<double>(); }
double wave(int64_t step, double period) { return std::sin(2 * std::numbers::pi * static_cast<double>(step) / period); }

NumpyReader reader_of(const std::vector<double>& values, Nest data = {}, int64_t width = 1) {
  data.set(kTimes, range(std::ssize(values) / width));
  data.set(kValues, reshape(constant(values), {-1, width}));
  return NumpyReader(data);
}

// A season of 8 steps on a level that wanders, seen through noise.
std::vector<double> wandering(int64_t steps, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::vector<double> values;
  double level = 500;
  for (int64_t t = 0; t < steps; ++t) {
    level += 0.05 + 0.4 * normal(random);
    values.push_back(level + 6 * wave(t, 8) + normal(random));
  }
  return values;
}

Nest forecast_of(const TimeSeriesRegressor& model, const TimeSeriesReader& past, const ContinuationOptions& options) {
  return *model.predict(predict_continuation_input_fn(model.evaluate(WholeDatasetInputFn(past)), options)).begin();
}

class SeriesReader : public testing::Test, public Scratch {
 protected:
  // The label of the step after a table with these times.
  std::string next_after(const std::vector<std::string>& times) {
    std::string table = "when,value\n";
    for (const std::string& time : times) table += time + ",2.5\n";
    const CSVReader reader(write("times.csv", table));
    return reader.series().timeline.label(reader.series().first_step + reader.steps());
  }

  CapturedLog log_;
};

TEST_F(SeriesReader, ContinuesTheCalendar) {
  EXPECT_EQ(next_after({"2023-10", "2023-11", "2023-12"}), "2024-01-01");
  EXPECT_EQ(next_after({"2023-11-30", "2023-12-31", "2024-01-31"}), "2024-02-29");
  EXPECT_EQ(next_after({"2023-Q2", "2023-Q3", "2023-Q4"}), "2024-01-01");
  EXPECT_EQ(next_after({"202311", "202312", "202401"}), "2024-02-01");
  EXPECT_EQ(next_after({"20240130", "20240131", "20240201"}), "2024-02-02");
  EXPECT_EQ(next_after({"202410", "202411", "202412"}), "2025-01-01");
  EXPECT_EQ(next_after({"2024013122", "2024013123", "2024020100"}), "2024-02-01T01:00:00");
  EXPECT_EQ(next_after({"20240131231500", "20240131233000", "20240131234500"}), "2024-02-01T00:00:00");
  EXPECT_EQ(next_after({"1701010101", "1701010102", "1701010103"}), "1701010104");
  EXPECT_EQ(next_after({"1700000000000000000", "1700000001000000000", "1700000002000000000"}), "1700000003000000000");
  EXPECT_EQ(next_after({"Q2 2023", "Q3 2023", "Q4 2023"}), "2024-01-01");
  EXPECT_EQ(next_after({"2023M10", "2023M11", "2023M12"}), "2024-01-01");
  EXPECT_EQ(next_after({"2020-W52", "2020-W53", "2021-W01"}), "2021-01-11");
  EXPECT_EQ(next_after({"1965-07-01", "1966-07-01", "1967-07-01"}), "1968-07-01");
  EXPECT_EQ(next_after({"2024-01-07", "2024-01-14", "2024-01-21"}), "2024-01-28");
  EXPECT_EQ(next_after({"2024-01-31 22:30", "2024-01-31 23:00", "2024-01-31 23:30"}), "2024-02-01T00:00:00");
  EXPECT_EQ(next_after({"2024-01-03", "2024-01-04", "2024-01-05", "2024-01-08", "2024-01-09", "2024-01-10",
                        "2024-01-11", "2024-01-12"}),
            "2024-01-15");
  EXPECT_EQ(next_after({"2024-01-31 23:59:59.5", "2024-01-31 23:59:59.7", "2024-01-31 23:59:59.9"}),
            "2024-02-01T00:00:00.100");
  EXPECT_EQ(next_after({"-15", "-5", "5"}), "15");
  EXPECT_EQ(next_after({"0.1", "0.2", "0.3"}), "0.4");
  EXPECT_EQ(log_.text(), "");
}

TEST_F(SeriesReader, SortsMergesAndFillsAndSaysSo) {
  const std::string table = write("a.csv", "t,v,shop\n5,50,b\n1,10,a\n2,20,a\n2,30,c\n3,NA,d\n6,,e\n");
  const Nest all = CSVReader(table, {.exogenous = {"shop"}}).read_full();
  EXPECT_THAT(numbers(all.at(kTimes)), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(numbers(all.at(kValues)), ElementsAre(10, 25, IsNan(), IsNan(), 50));
  EXPECT_THAT(all.at("shop").tensor().to_vector<std::string>(), ElementsAre("a", "c", "d", "d", "b"));
  for (const char* part : {"sorted", "The time 2 is repeated", "gap is from 3 to 5", "ends at its last value"}) {
    EXPECT_THAT(log_.text(), HasSubstr(part));
  }
  EXPECT_EQ(numbers(CSVReader(table, {.repeated = RepeatedTimes::kSum}).series().values)[1], 50);
  EXPECT_EQ(numbers(CSVReader(table, {.repeated = RepeatedTimes::kLast}).series().values)[1], 30);
  EXPECT_TRUE(throws([&] { CSVReader(table, {.repeated = RepeatedTimes::kRefuse}); }, {"Rows 3 and 4", "time 2"}));
}

TEST_F(SeriesReader, MovesUnevenTimesToTheNearestStep) {
  EXPECT_EQ(next_after({"0", "61", "120", "180", "238", "300", "360"}), "420");
  EXPECT_THAT(log_.text(), HasSubstr("not evenly spaced. 2 of 7"));
}

TEST_F(SeriesReader, TellsTheOrderInDatesOnlyFromAClearSpacing) {
  EXPECT_EQ(next_after({"10/01/2023", "11/01/2023", "12/01/2023", "01/01/2024"}), "2024-02-01");
  EXPECT_THAT(log_.text(), HasSubstr("month first"));
  EXPECT_TRUE(throws([&] { next_after({"01/01/2024", "02/01/2024", "03/01/2024"}); }, {"ambiguous"}));
}

TEST_F(SeriesReader, SkipsTheQuarterOfABadRow) {
  CSVReaderOptions options{.values = {"v"}};
  options.table.max_bad_rows = 1;
  const CSVReader reader(write("a.csv", "t,v\n2020-Q1,1\n2020-Q2,oops\n2020-Q3,3\n2020-Q4,4\n"), options);
  EXPECT_THAT(numbers(reader.series().values), ElementsAre(1, IsNan(), 3, 4));
}

TEST_F(SeriesReader, TakesItsTimesFromAnIndexWithoutAName) {
  const auto start = [&](std::string_view text, const CSVReaderOptions& options = {}) {
    const Series series = CSVReader(write("a.csv", text), options).series();
    return series.timeline.label(series.first_step);
  };
  EXPECT_EQ(start(",a,b\n2024-03-01,5,2\n2024-03-02,7,1\n"), "2024-03-01");
  EXPECT_EQ(start(",a\n1990,5\n1991,7\n"), "1990");
  EXPECT_EQ(start(",a\n2020Q3,5\n2020Q4,7\n"), "2020-07-01");
  EXPECT_EQ(start(",t,a\n0,1990,5\n1,1991,7\n"), "1990");
  EXPECT_EQ(start(",a,b\n1990,5,2\n1991,7,1\n", {.time = "column_1"}), "1990");
  EXPECT_EQ(start(",a\n1990,5\n1991,7\n", {.column_names = {kTimes, kValues}}), "1990");
}

TEST_F(SeriesReader, TakesMidnightsInAZoneAsTheirDays) {
  EXPECT_EQ(next_after({"2024-02-01 00:00:00+00:00", "2024-03-01 00:00:00+00:00", "2024-04-01 00:00:00+01:00"}),
            "2024-05-01");
  EXPECT_EQ(next_after({"2024-03-09T00:00-05:00", "2024-03-10T00:00-05:00", "2024-03-11T00:00-04:00"}), "2024-03-12");
  EXPECT_EQ(next_after({"2024-01-01 00:00+13:00", "2024-01-02 00:00+13:00", "2024-01-03 00:00+13:00"}), "2024-01-04");
  EXPECT_EQ(next_after({"2024-01-01 00:00+01:00", "2024-01-01 10:00:00+01:00"}), "2024-01-01T19:00:00");
  EXPECT_EQ(log_.text(), "");
}

TEST_F(SeriesReader, FindsARoundStepInScatteredTimes) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  for (const auto& [step, scatter, spacing] :
       {std::tuple(1.0, 0.6, "1 day"), {1.0 / 24, 0.05, "1 hour"}, {1.0 / 86'400, 0.2, "1 second"}}) {
    std::vector<double> days(200);
    std::uniform_real_distribution<double> late(0, scatter);
    for (double i = 0; double& day : days) day = 19'000 + (i++ + late(random)) * step;
    const Timeline timeline = Timeline::of_dates(days);
    EXPECT_EQ(timeline.spacing(), spacing);
    for (size_t i = 1; i < days.size(); ++i) ASSERT_EQ(timeline.step_of(days[i]), timeline.step_of(days[i - 1]) + 1);
  }
}

TEST_F(SeriesReader, TakesFieldsByPlaceWithOrWithoutAHeader) {
  for (const std::string header : {"", "t,a,flag,b\n"}) {
    const std::string table = write("a.csv", header + "0,1.5,7,2.5\n1,3.5,8,4.5\n2,5.5,9,6.5\n");
    const Nest all = CSVReader(table, {.column_names = {kTimes, kValues, "x", kValues}}).read_full();
    EXPECT_THAT(numbers(all.at(kValues)), ElementsAre(1.5, 2.5, 3.5, 4.5, 5.5, 6.5));
    EXPECT_THAT(numbers(all.at("x")), ElementsAre(7, 8, 9));
  }
}

TEST_F(SeriesReader, NamesWhatItCannotMend) {
  const auto read = [&](std::string_view text, const CSVReaderOptions& options = {}) {
    return [=, this] { CSVReader(write("bad.csv", text), options); };
  };
  EXPECT_TRUE(throws(read("1,2.5\n2,3.5\n3,1.5\n", {.time = "t"}), {"no header", "column_1"}));
  EXPECT_TRUE(throws(read("t,v\n1,2\n,3\n"), {"Row 2 has a value and no time"}));
  EXPECT_TRUE(throws(read("t,v\n1,2\n2,3\n3,4\n900000,5\n"), {"from 3 to 900000", "too many"}));
  EXPECT_TRUE(throws(read("t,v\nspring,2\nsummer,3\n"), {"bad.csv:2", "spring"}));
  EXPECT_TRUE(throws(read("t,v,w\n1,a,c\n2,b,d\n"), {"no field of numbers"}));
  EXPECT_TRUE(throws(read("t,v\n1,5\n2,oops\n3,7\n4,6\n"), {"bad.csv:3", "oops"}));
  EXPECT_TRUE(throws(read("t,v\n1,2\n", {.column_names = {kTimes, kValues, kValues}}), {"has 2 fields"}));
  EXPECT_TRUE(throws([] { NumpyReader({{kTimes, range(3)}, {kValues, zeros({2})}}); }, {"each of the 3 times"}));
  EXPECT_TRUE(
      throws([] { RandomWindowInputFn(reader_of({1, 2, 3}), {.window_size = 4}); }, {"3 steps", "window_size, 4"}));
}

TEST(SeriesInput, EachWindowComesOnceInAPass) {
  std::vector<double> starts;
  for (const Nest& batch : RandomWindowInputFn(reader_of({0, 1, 2, 3, 4, 5}), {3, 2})(Mode::kEval)) {
    EXPECT_EQ(numbers(batch.at(kTimes)), numbers(batch.at(kValues)));
    for (const double start : numbers(strided_slice(batch.at(kTimes), {kAll, 0}))) starts.push_back(start);
  }
  EXPECT_THAT(starts, testing::UnorderedElementsAre(0, 1, 2, 3));
}

class SeriesModel : public testing::TestWithParam<std::string>, public Scratch {
 protected:
  TimeSeriesRegressor make(const std::string& folder, int64_t width = 1, const FeatureColumns& columns = {},
                           RunConfig config = {}, const std::optional<Optimizer>& optimizer = std::nullopt) {
    config.tf_random_seed = 1;
    const EstimatorOptions options{path(folder), config};
    if (GetParam() == "structural") {
      return StructuralEnsembleRegressor({{8}, width, 2, true, columns, nullptr, optimizer}, options);
    }
    if (GetParam() == "lstm") {
      return LSTMAutoRegressor({{8}, 8, 4, width, columns, 1, ARLoss::kNormalLikelihood, 4, optimizer}, options);
    }
    const std::vector<int64_t> hidden(GetParam() == "hidden" ? 1 : 0, 8);
    return ARRegressor({{8}, 8, 4, width, columns, 1, ARLoss::kNormalLikelihood, hidden, optimizer}, options);
  }

  void train(const TimeSeriesRegressor& model, const TimeSeriesReader& reader) {
    const bool is_structural = GetParam() == "structural";
    model.train(RandomWindowInputFn(reader, {is_structural ? 40 : 12, is_structural ? 4 : 32}),
                {.steps = is_structural ? 120 : 400});
  }

  CapturedLog log_;
};

INSTANTIATE_TEST_SUITE_P(, SeriesModel, testing::Values("linear", "hidden", "lstm", "structural"),
                         [](const auto& test) { return test.param; });

// Each of many new series is forecast once, so that the misses are independent.
TEST_P(SeriesModel, IntervalsOfNinetyPercentCoverAboutThatNearAndFar) {
  constexpr int64_t kSeries = 600, kKnown = 40, kHorizon = 12;
  const TimeSeriesRegressor model = make("model");
  train(model, reader_of(wandering(1500, 1)));
  std::vector<double> all;
  for (unsigned i = 0; i < kSeries; ++i) {
    std::ranges::copy(wandering(kKnown + kHorizon, 100 + i), std::back_inserter(all));
  }
  const Tensor values = cast(reshape(constant(all), {kSeries, -1, 1}), DType::kFloat32),
               actual = slice(values, 1, kKnown, kHorizon);
  const Tensor times = tile(expand_dims(range(kKnown + kHorizon), 0), {kSeries, 1}), past = slice(values, 1, 0, kKnown);
  const auto features = [&] { return Nest{{kTimes, times}, {kValues, past}}; };
  const Nest forecast = *model.predict(features, {.yield_single_examples = false}).begin();
  const Tensor inside =
      cast(logical_and(less(forecast.at("lower"), actual), less(actual, forecast.at("upper"))), DType::kFloat32);
  for (const int64_t first : {0, 4, 8}) {
    EXPECT_NEAR(reduce_mean(slice(inside, 1, first, 4)).item<double>(), 0.9, 0.05) << "from step " << first;
  }
  EXPECT_LT(reduce_mean(abs(forecast.at("mean").tensor() - actual)).item<double>(), 1.5);
}

TEST_P(SeriesModel, LearnsSeveralValuesAndExogenousEffectsAcrossGaps) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  std::normal_distribution<double> normal;
  std::vector<double> values, prices;
  std::vector<std::string> days;
  for (int64_t t = 0; t < 400; ++t) {
    prices.push_back(100 + 10 * normal(random));
    days.emplace_back(normal(random) > 0.5 ? "sale" : "plain");
    values.push_back(t % 17 == 5 ? NAN : 2000 - 3 * prices.back() + normal(random));
    values.push_back(t % 29 == 7 ? NAN
                                 : (days.back() == "sale" ? 0.02 : 0) + 0.01 * wave(t, 8) + 0.0003 * normal(random));
  }
  const NumpyReader reader = reader_of(values, {{"price", constant(prices)}, {"day", constant(days)}}, 2);
  const TimeSeriesRegressor model = make(
      "model", 2,
      {numeric_column("price"), indicator_column(categorical_column_with_vocabulary_list("day", {"plain", "sale"}))});
  train(model, reader);
  const Nest plan = {{"price", constant<float>({90, 110, 100})},
                     {"day", constant<std::string>({"plain", "sale", "plain"})}};
  const Nest forecast = forecast_of(model, reader, {.steps = 3, .exogenous_features = plan});
  const std::vector<double> mean = numbers(forecast.at("mean"));
  for (const auto& [i, first] : {std::pair(0, 1730), {1, 1670}, {2, 1700}}) {
    EXPECT_NEAR(mean[size_t{2} * i], first, 5);
    EXPECT_NEAR(mean[2 * i + 1], (i == 1 ? 0.02 : 0) + 0.01 * wave(400 + i, 8), 0.002);
  }
  EXPECT_EQ(forecast.at("covariance").tensor().shape(), (Shape{3, 2, 2}));
  EXPECT_TRUE(throws([&] { forecast_of(model, reader, {.steps = 3}); }, {"\"day\"", "future values"}));
}

TEST_P(SeriesModel, AnExportForecastsAlikeFromValuesFromAStateAndFromBoth) {
  const NumpyReader reader = reader_of(wandering(300, 2));
  const TimeSeriesRegressor model = make("model");
  model.train(RandomWindowInputFn(reader, {16, 4}), {.steps = 10});
  const Nest expected = forecast_of(model, reader, {.steps = 9});
  EXPECT_EQ(numbers(expected.at(kTimes)).front(), 300);
  const Predictor served(model.export_saved_model(path("export"), model.build_raw_serving_input_receiver_fn()));
  const auto stretch = [&](int64_t first, int64_t count, int64_t end) {
    return Nest{{kTimes, expand_dims(range(first, end, int64_t{1}), 0)},
                {kValues, expand_dims(reader.slice(first, count).read_full().at(kValues), 0)}};
  };
  Nest update = stretch(295, 5, 309);
  const Nest early = served(stretch(0, 295, 295));
  for (const std::string& key : early.keys()) {
    if (key.starts_with("model_state")) update.set(key, early.at(key));
  }
  const Nest from_state = continuation_features(served(stretch(0, 300, 300)), {.steps = 9});
  for (const Nest& features : {stretch(0, 300, 309), from_state, update}) {
    for (const char* key : {"mean", "upper"}) {
      EXPECT_LT(largest_difference(served(features).at(key), expected.at(key)), 1e-3);
    }
  }
  const Nest chosen = forecast_of(model, reader, {.times = constant<int64_t>({301, 308})});
  EXPECT_LT(largest_difference(chosen.at("upper"), gather(expected.at("upper"), constant<int>({1, 8}))), 1e-3);
  EXPECT_TRUE(throws([&] { forecast_of(model, reader, {.times = constant<int64_t>({299})}); }, {"after the end"}));
}

TEST_P(SeriesModel, ResumesToTheSameBitsAndMirrorsToTheSameForecast) {
  const NumpyReader reader = reader_of(wandering(100, 4));
  const RandomWindowInputFn windows(reader, {16, 8});
  const TimeSeriesRegressor whole = make("whole"), resumed = make("resumed");
  const TimeSeriesRegressor mirrored =
      make("mirrored", 1, {}, {.train_distribute = MirroredStrategy({"cpu:0", "cpu:1"})});
  whole.train(windows, {.steps = 30});
  mirrored.train(windows, {.steps = 30});
  for (int i = 0; i < 2; ++i) resumed.train(windows, {.steps = 15, .continue_input = true});
  const Tensor expected = forecast_of(whole, reader, {.steps = 4}).at("upper");
  EXPECT_EQ(numbers(forecast_of(resumed, reader, {.steps = 4}).at("upper")), numbers(expected));
  // Only the first step differs, in which each replica scales by its own rows.
  EXPECT_LT(largest_difference(forecast_of(mirrored, reader, {.steps = 4}).at("upper"), expected), 0.3);
}

TEST_P(SeriesModel, ForecastsAConstant) {
  const NumpyReader reader = reader_of(std::vector<double>(30, 7));
  const TimeSeriesRegressor model = make("model");
  model.train(WholeDatasetInputFn(reader), {.steps = 30});
  EXPECT_LT(largest_difference(forecast_of(model, reader, {.steps = 20}).at("mean"), 7), 1e-4);
}

TEST(SeriesModels, NetworksLearnWhatALineCannot) {
  const Scratch folder;
  std::vector<double> values = {0.3};
  while (values.size() < 600) values.push_back(3.9 * values.back() * (1 - values.back()));
  const NumpyReader reader = reader_of(values);
  const auto miss_of = [&](const TimeSeriesRegressor& model) {
    model.train(RandomWindowInputFn(reader, {5, 32}), {.steps = 1000});
    return model.evaluate(WholeDatasetInputFn(reader)).at("mean_absolute_error");
  };
  const auto in = [&](const char* name) { return EstimatorOptions{folder.path(name), {.tf_random_seed = 1}}; };
  const double linear = miss_of(ARRegressor({.input_window_size = 4}, in("linear")));
  EXPECT_LT(miss_of(ARRegressor({.input_window_size = 4, .hidden_layer_sizes = {32}}, in("hidden"))), linear / 2);
  EXPECT_LT(miss_of(LSTMAutoRegressor({.input_window_size = 4, .num_units = 16}, in("lstm"))), linear / 2);
}

TEST(SeriesModels, NameWhatDoesNotFit) {
  const Scratch folder;
  const ARRegressor model({.input_window_size = 5, .output_window_size = 2}, {folder.path()});
  const NumpyReader reader = reader_of(wandering(20, 1));
  EXPECT_TRUE(throws([&] { model.train(RandomWindowInputFn(reader, {6}), {.steps = 1}); }, {"have 6 steps", "need 7"}));
  EXPECT_TRUE(
      throws([&] { model.train(WholeDatasetInputFn(reader.slice(0, 3)), {.steps = 1}); }, {"have 3 steps", "need 7"}));
  model.train(RandomWindowInputFn(reader, {7}), {.steps = 1});
  EXPECT_TRUE(
      throws([&] { model.evaluate(WholeDatasetInputFn(reader.slice(0, 4))); }, {"4 steps", "input_window_size, 5"}));
  EXPECT_TRUE(
      throws([&] { model.evaluate(WholeDatasetInputFn(reader_of(wandering(20, 1), {}, 2))); }, {"num_features"}));
  const auto skipping = [] { return Nest{{kTimes, expand_dims(range(0, 16, 2), 0)}, {kValues, zeros({1, 8})}}; };
  EXPECT_TRUE(throws([&] { model.evaluate(skipping, {.steps = 1}); }, {"must rise by 1"}));
  EXPECT_TRUE(throws([] { ARRegressor({.periodicities = {1}}); }, {"periodicity is 1"}));
  EXPECT_TRUE(throws([] { StructuralEnsembleRegressor({.interval = 90}); }, {"interval is 90"}));
}

// The filter, in a loop, and the forecast, in closed form, are two ways through steps without values.
TEST(StructuralModel, ForecastsWhatItsFilterExpectsOfAGap) {
  const Scratch folder;
  const auto is_change = [](const Tensor& times, const Nest&) { return equal(times, 45); };
  const StructuralEnsembleRegressor model({.periodicities = {8}, .exogenous_update_condition = is_change},
                                          {folder.path()});
  std::vector<double> values = wandering(51, 5);
  std::fill(values.begin() + 40, values.end() - 1, NAN);
  const NumpyReader reader = reader_of(values);
  model.train(WholeDatasetInputFn(reader), {.steps = 3});
  const EvaluateResult filtered = model.evaluate(WholeDatasetInputFn(reader));
  const Nest forecast = forecast_of(model, reader.slice(0, 40), {.steps = 11});
  for (const char* key : {"mean", "upper"}) {
    EXPECT_LT(largest_difference(slice(filtered.tensors.at(key), 1, 40, 11), forecast.at(key)), 1e-3);
  }
  const std::vector<double> variances = numbers(forecast.at("covariance"));
  EXPECT_GT(variances[5], 2 * variances[4]);
}

// A step of plain descent moves each variable by its gradient, so the loss falls by the squared length of the step.
TEST(StructuralModel, TheGradientThroughTheFilterIsTheLossesSlope) {
  constexpr double kRate = 0.02;
  const Scratch folder;
  const StructuralEnsembleRegressor model({.periodicities = {8}, .optimizer = SGD({kRate})}, {folder.path()});
  const WholeDatasetInputFn input(reader_of(wandering(30, 6)));
  const auto after_a_step = [&] {
    model.train(input, {.steps = 1});
    Tensors weights;
    for (const std::string& name : model.get_variable_names()) {
      if (name.ends_with("log_deviation") || name.ends_with("logit")) {
        weights.push_back(reshape(model.get_variable_value(name), {-1}));
      }
    }
    return std::pair(concat(weights, 0), model.evaluate(input).at("loss"));
  };
  const auto [before, loss_before] = after_a_step();
  const auto [after, loss_after] = after_a_step();
  EXPECT_NEAR((loss_before - loss_after) * kRate / reduce_sum(square(after - before)).item<double>(), 1, 0.03);
}

}  // namespace
}  // namespace reckon::timeseries
