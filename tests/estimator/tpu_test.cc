#include "estimator/fixture.h"

namespace reckon {
namespace {

using testing::Each;
using testing::ElementsAre;
using tpu::InputPipelineConfig;

Input sized_batches(Mode mode, const HParams& params) {
  return line_points().repeat(mode == Mode::kTrain ? -1 : 1).batch(params.get<int64_t>("batch_size"));
}

Metrics error_metrics(const Tensor& labels, const Nest& outputs) {
  return {{"mae", metrics::mean_absolute_error(labels, outputs.at("y"))}};
}

tpu::TPUEstimatorSpec tpu_line(const Nest& features, const Nest& labels, Mode mode, const HParams&) {
  const Tensor y = get_variable("w", {}).read() * features.at("x") + get_variable("b", {}).read();
  if (mode == Mode::kPredict) return {.predictions = y};
  const Tensor loss = losses::mean_squared_error(labels, y);
  if (mode == Mode::kEval) return {.loss = loss, .eval_metrics = {error_metrics, labels, Nest{{"y", y}}}};
  return {.loss = loss,
          .train_op = tpu::CrossShardOptimizer(SGD({.learning_rate = 0.1})).minimize(loss, global_step())};
}

class TpuTest : public testing::Test, public Scratch {
 protected:
  tpu::TPUEstimatorOptions options_{.model_dir = path("model"),
                                    .config = {{.iterations_per_loop = 50, .num_shards = 8}, {.tf_random_seed = 1}},
                                    .use_tpu = false,
                                    .train_batch_size = 8,
                                    .eval_batch_size = 25,
                                    .predict_batch_size = 50};
};

TEST_F(TpuTest, ItTrainsExactlyAsAnEstimatorDoes) {
  const tpu::TPUEstimator model(tpu_line, options_);
  const Estimator plain(line_model_with(), {path("plain"), options_.config, {{"batch_size", 8}}});
  EXPECT_EQ(model.train(sized_batches, {.steps = 201}).examples, 201 * 8);
  plain.train(sized_batches, {.steps = 201});
  EXPECT_EQ(model.get_variable_value("w").item<float>(), plain.get_variable_value("w").item<float>());
  EXPECT_LT(model.evaluate(sized_batches).at("mae"), 0.01);
  EXPECT_THAT(steps_of(path("model"), "examples/sec"), ElementsAre(101, 201));
  EXPECT_FALSE(model.params().contains("batch_size"));
}

TEST_F(TpuTest, AMirroredModelIsToldTheSizeOfItsOwnShare) {
  const auto shaped = [](const Nest& features, const Nest& labels, Mode mode, const HParams& params) {
    return tpu_line({{"x", reshape(features.at("x"), {params.get<int64_t>("batch_size")})}}, labels, mode, params);
  };
  const tpu::TPUEstimator alone(shaped, options_);
  options_.model_dir = path("mirrored");
  options_.config.train_distribute = MirroredStrategy({"cpu:0", "cpu:1"});
  const tpu::TPUEstimator mirrored(shaped, options_);
  for (const Estimator& model : {alone, mirrored}) model.train(sized_batches, {.steps = 10});
  EXPECT_NEAR(mirrored.evaluate(sized_batches).at("mae"), alone.evaluate(sized_batches).at("mae"), 1e-5);
  options_.train_batch_size = 7;
  EXPECT_TRUE(
      throws([&] { tpu::TPUEstimator(shaped, options_).train(sized_batches, {.steps = 1}); }, {"7", "2 devices"}));
}

TEST_F(TpuTest, AnExperimentWithExportersGivesEachModeItsBatchSize) {
  std::map<Mode, std::vector<int64_t>> sizes;
  const auto model_fn = [&](const Nest& features, const Nest& labels, Mode mode, const HParams& params,
                            const tpu::RunConfig& config) {
    EXPECT_FALSE(params.get<bool>("use_tpu"));
    EXPECT_EQ(config.tpu_config.num_shards, 8);
    EXPECT_EQ(config.model_dir, path("model"));
    sizes[mode].push_back(params.get<int64_t>("batch_size", -1));
    return tpu_line(features, labels, mode, params);
  };
  const Estimator model = add_metrics(tpu::TPUEstimator(model_fn, options_), [](const Nest& labels, const Nest&) {
    return Metrics{{"rows", metrics::mean(cast(dimension(labels, 0), DType::kFloat32))}};
  });
  const auto receiver = build_raw_serving_input_receiver_fn({{"x", {DType::kFloat32, {-1}}}});
  const TrainAndEvaluateResult result =
      Experiment(model, sized_batches, sized_batches, std::nullopt,
                 {.train_steps = 200, .eval_every_steps = 100, .exporters = FinalExporter("final", receiver)})
          .run();
  EXPECT_EQ(result.evaluation.at("rows"), 25);
  EXPECT_THAT(sizes[Mode::kTrain], ElementsAre(8));
  EXPECT_THAT(sizes[Mode::kEval], ElementsAre(25, 25));
  EXPECT_THAT(sizes[Mode::kPredict], Each(-1));
  const Predictor exported(result.export_results.at(0).value_or(""));
  EXPECT_NEAR(exported({{"x", constant<float>({3})}}).flatten().at(0).item<float>(), 7, 0.05);
  EXPECT_EQ((*model.predict(sized_batches, {.yield_single_examples = false}).begin()).tensor().shape(), Shape{50});
}

TEST_F(TpuTest, AHostCallRunsInEachStepOfEachModeAndItsSummariesAreWritten) {
  std::vector<int64_t> rows;
  const auto on_host = [&](const Tensor& x) {
    const auto note = [&](const Tensor& batch) {
      rows.push_back(batch.shape()[0]);
      return batch;
    };
    return Tensors{host_function(note, x, x.type()), summary::scalar("mean_x", reduce_mean(x))};
  };
  const auto model_fn = [&](const Nest& features, const Nest& labels, Mode mode, const HParams& params) {
    tpu::TPUEstimatorSpec spec = tpu_line(features, labels, mode, params);
    spec.host_call = {on_host, features.at("x")};
    return spec;
  };
  options_.config = options_.config.replace({.save_summary_steps = 2});
  const tpu::TPUEstimator model(model_fn, options_);
  EXPECT_EQ(model.tpu_config().num_shards, 8);
  model.train(sized_batches, {.steps = 3});
  model.evaluate(sized_batches, {.steps = 2});
  EXPECT_EQ(std::ranges::distance(model.predict(sized_batches)), 100);
  EXPECT_THAT(rows, ElementsAre(8, 8, 8, 25, 25, 50, 50));
  EXPECT_THAT(steps_of(path("model"), "mean_x"), ElementsAre(1, 3));
  // The host function is no part of an export.
  model.export_saved_model(path("export"), build_raw_serving_input_receiver_fn({{"x", {DType::kFloat32, {-1}}}}));
}

TEST_F(TpuTest, AScaffoldFnStartsFromACheckpointAndItsScaffoldIsUsed) {
  tpu::TPUEstimator(tpu_line, options_).train(sized_batches, {.steps = 200});
  const auto model_fn = [&](const Nest& features, const Nest& labels, Mode mode, const HParams& params) {
    tpu::TPUEstimatorSpec spec = tpu_line(features, labels, mode, params);
    spec.scaffold_fn = [&] {
      init_from_checkpoint(path("model"), {{"w", "w"}});
      return Scaffold{.init_op = trainable_variables("b").at(0).assign(5)};
    };
    return spec;
  };
  options_.model_dir = path("tuned");
  tpu::TPUEstimator(model_fn, options_).train(sized_batches, {.steps = 1});
  EXPECT_NEAR(load_variable(path("tuned/model.ckpt-0"), "w").item<float>(), 2, 0.02);
  EXPECT_EQ(load_variable(path("tuned/model.ckpt-0"), "b").item<float>(), 5);
}

TEST_F(TpuTest, MistakesAreRefusedByName) {
  tpu::TPUEstimator(tpu_line, options_).train(sized_batches, {.steps = 1});
  const auto refuses = [&](const tpu::TPUConfig& config, std::string_view part) {
    tpu::TPUEstimatorOptions options = options_;
    options.config.tpu_config = config;
    return throws([&] { tpu::TPUEstimator(tpu_line, options).evaluate(sized_batches); }, {part});
  };
  EXPECT_TRUE(refuses({.iterations_per_loop = "2d"}, "iterations_per_loop is \"2d\""));
  EXPECT_TRUE(refuses({.num_shards = 0}, "num_shards is 0"));
  EXPECT_TRUE(refuses({.num_cores_per_replica = 3}, "power of two"));
  EXPECT_TRUE(refuses({.input_partition_dims = {{1, 2}}}, "kPerHostV2"));
  EXPECT_TRUE(refuses({.eval_training_input_configuration = InputPipelineConfig::kSliced}, "needs a TPU"));

  EXPECT_TRUE(
      throws<Unimplemented>([&] { tpu::TPUEstimator(tpu_line, {path("tpu")}); }, {"no TPU", "use_tpu to false"}));
  EXPECT_TRUE(throws([&] { tpu::TPUEstimator(tpu_line, options_).train(for_ever); }, {"must take the params"}));
  EXPECT_TRUE(throws([] { tpu::CrossShardOptimizer(SGD(), {Reduction::kNone}); }, {"kMean or kSum"}));
  options_.params = {{"batch_size", 4}};
  EXPECT_TRUE(throws([&] { tpu::TPUEstimator(tpu_line, options_); }, {"train_batch_size"}));
}

}  // namespace
}  // namespace reckon
