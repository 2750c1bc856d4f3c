#include "harness.h"
#include "reckon/base/errors.h"
#include "reckon/estimator/tpu_estimator.h"
#include "reckon/nn/v1_optimizers.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/control.h"
#include "reckon/ops/custom.h"
#include "reckon/ops/math.h"

namespace reckon::parity {
namespace {

using tpu::InputPipelineConfig;

// A line through the origin, which notes what it is given.
struct Line {
  // The batch size and use_tpu, or -1 for one that is not there.
  void note(const HParams& params) {
    told.push_back(params.get<int64_t>("batch_size", -1));
    told.push_back(params.contains("use_tpu") ? static_cast<int64_t>(params.get<bool>("use_tpu")) : -1);
  }

  tpu::TPUEstimatorSpec build(const Nest& features, const Nest& labels, Mode mode, const HParams& params) {
    note(params);
    const Variable slope = get_variable("slope", {}, {.initializer = zeros_initializer()});
    const Tensor x = features.at("x"), y = slope.read() * x;
    const auto count_rows = [this](const Tensor& batch) {
      hosted.push_back(batch.shape()[0]);
      return batch;
    };
    tpu::TPUEstimatorSpec spec{
        .predictions = {{"y", y}},
        .scaffold_fn = [=] { return Scaffold{.init_fn = [=](Session& session) { session.set_value(slope, 0.5); }}; },
        .host_call = {[=](const Tensor& batch) { return host_function(count_rows, batch, batch.type()); }, x}};
    if (mode == Mode::kPredict) return spec;
    spec.loss = reduce_mean(square(y - labels.tensor()));
    if (mode == Mode::kTrain) spec.train_op = v1::MomentumOptimizer({0.1, 0.5}).minimize(spec.loss, global_step());
    const auto metric_fn = [](const Tensor& wanted, const Tensor& got) {
      return Metrics{{"error", metrics::mean_absolute_error(wanted, got)}};
    };
    if (mode == Mode::kEval) spec.eval_metrics = {metric_fn, labels, y};
    return spec;
  }

  tpu::TPUEstimator estimator(const tpu::TPUEstimatorOptions& options) {
    return {std::bind_front(&Line::build, this), options};
  }

  InputFn input(In x) {
    return [this, x](Mode mode, const HParams& params) {
      note(params);
      const Dataset rows = Dataset::from_tensor_slices(Nest::tuple({{{"x", x[0]}}, x[1]}));
      return rows.repeat(mode == Mode::kTrain ? -1 : 1).batch(params.get<int64_t>("batch_size", 5));
    };
  }

  std::vector<int64_t> told, hosted;
};

Nest whole_life(In x, const tpu::TPUEstimatorOptions& options) {
  Line line;
  const Estimator model = line.estimator(options);
  model.train(line.input(x), {.steps = 7});
  const EvaluateResult scores = model.evaluate(line.input(x));
  std::vector<float> predicted;
  for (const Nest& row : model.predict(line.input(x))) predicted.push_back(row.at("y").tensor().item<float>());
  model.export_saved_model(options.model_dir + "/export",
                           build_raw_serving_input_receiver_fn({{"x", {DType::kFloat32, {-1}}}}));
  return {{"told", longs(line.told)},
          {"hosted", longs(line.hosted)},
          {"scores", reals({static_cast<float>(scores.at("loss")), static_cast<float>(scores.at("error"))})},
          {"predicted", reals(predicted)},
          {"names", texts(model.get_variable_names())}};
}

// Whether each attempt is refused.
Nest refusals(In x) {
  Nest refused;
  const auto attempt = [&](const std::string& name, const std::function<void()>& action) {
    try {
      action();
      refused.set(name, false);
    } catch (const InvalidArgument&) {
      refused.set(name, true);
    }
  };
  const std::map<std::string, tpu::TPUConfig> configs{
      {"no steps", {0}},
      {"minutes", {"30m"}},
      {"digits", {"30"}},
      {"days", {"2d"}},
      {"no seconds", {"0s"}},
      {"no shards", {.num_shards = 0}},
      {"3 cores", {.num_cores_per_replica = 3}},
      {"128 cores", {.num_cores_per_replica = 128}},
      {"256 cores", {.num_cores_per_replica = 256}},
      {"negative sleep", {.initial_infeed_sleep_secs = -1}},
      {"partitions", {2, {}, 2, InputPipelineConfig::kPerHostV2, "", 0, {{1, 2}}}},
      {"three partitions", {2, {}, 2, InputPipelineConfig::kPerHostV2, "", 0, {{1}, {1}, {1}}}},
      {"partitions in v1", {2, {}, 2, true, "", 0, {{1, 2}}}},
      {"partitions without cores", {2, {}, {}, InputPipelineConfig::kPerHostV2, "", 0, {{1, 2}}}},
      {"broadcast evaluation", {.eval_training_input_configuration = InputPipelineConfig::kBroadcast}}};
  for (const auto& [name, config] : configs) attempt(name, [&] { std::ignore = tpu::RunConfig(config); });

  Line line;
  for (const std::string key : {"batch_size", "context", "use_tpu"}) {
    attempt(key, [&] { line.estimator({.model_dir = "unused", .params = {{key, 1}}, .use_tpu = false}); });
  }
  const tpu::RunConfig config({.eval_training_input_configuration = InputPipelineConfig::kSliced});
  const Estimator sliced = line.estimator({.model_dir = "sliced", .config = config, .use_tpu = false});
  attempt("input without params", [&] { sliced.train([&] { return line.input(x)(); }, {.steps = 1}); });
  attempt("sliced training", [&] { sliced.train(line.input(x), {.steps = 1}); });
  attempt("sliced evaluation", [&] { sliced.evaluate(line.input(x)); });
  attempt("sliced prediction", [&] { std::ignore = sliced.predict(line.input(x)).begin(); });
  return refused;
}

const Family kFamily("tpu", [] {
  const Tensors rows{noise({10}), noise({10})};
  const auto with_sizes = [](In x) { return whole_life(x, {"sizes", {{50, 8}}, {{"use_tpu", true}}, false, 3, 4, 6}); };
  const auto without_sizes = [](In x) { return whole_life(x, {.model_dir = "no_sizes", .use_tpu = false}); };
  return Cases{{"with_sizes", rows, with_sizes, Ways::kEagerOnly, false},
               {"without_sizes", rows, without_sizes, Ways::kEagerOnly, false},
               {"refusals", rows, refusals, Ways::kEagerOnly, false}};
});

}  // namespace
}  // namespace reckon::parity
