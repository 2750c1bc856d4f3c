#include <filesystem>

#include "estimator/fixture.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class OptionsTest : public LineTest {
 protected:
  ~OptionsTest() override {
    for (const char* name : variables_) unsetenv(name);
  }

  void set(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 1);
    variables_.push_back(name);
  }

 private:
  std::vector<const char*> variables_;
};

TEST_F(OptionsTest, TheFunctionsGetWhatTheyAskFor) {
  std::string folder;
  const auto model_fn = [&](const Nest& features, const Nest& labels, Mode mode, const HParams&, const RunConfig& c) {
    folder = c.model_dir;
    return line_model_with()(features, labels, mode);
  };
  const auto input_fn = [](Mode mode, const HParams& params) {
    return line_points().take(mode == Mode::kTrain ? 100 : 30).batch(params.get<int>("batch_size"));
  };
  const Estimator estimator(model_fn, {.config = {.model_dir = path("model")}, .params = {{"batch_size", 10}}});
  EXPECT_EQ(estimator.train(input_fn).global_step, 10);
  EXPECT_EQ(estimator.evaluate(input_fn).examples, 30);
  EXPECT_EQ(estimator.evaluate([](const HParams&) { return four_batches(); }).examples, 100);
  EXPECT_EQ(folder, path("model"));
  EXPECT_EQ(estimator.eval_dir("test"), path("model/eval_test"));
  EXPECT_TRUE(throws([&] { estimator.train(std::function<Input()>()); }, {"input function"}));
}

TEST_F(OptionsTest, TheScaffoldStartsOnlyANewModelAndLocalVariablesAlways) {
  int starts = 0;
  const Estimator estimator = make({}, line_model_with([&](EstimatorSpec& spec, Mode) {
                                     const Variable table(0.0F, {.name = "table", .role = VariableRole::kState});
                                     const Variable local(0.0F, {.role = VariableRole::kLocal});
                                     const Tensor given = placeholder(DType::kFloat32, {});
                                     spec.eval_metric_ops["local"] = metrics::mean(local);
                                     spec.scaffold = {.init_op = table.assign(given),
                                                      .init_feed_dict = {{given, 7}},
                                                      .init_fn = [&](Session&) { ++starts; },
                                                      .local_init_op = local.assign(table.read() + 1)};
                                   }));
  for (int i = 0; i < 2; ++i) estimator.train(four_batches);
  EXPECT_EQ(estimator.evaluate(four_batches).at("local"), 8);
  EXPECT_EQ(starts, 1);
}

TEST_F(OptionsTest, TheScaffoldsSaverChoosesTheVariablesAndHowManyStay) {
  const CapturedLog log;
  const Estimator estimator = make({.save_checkpoints_steps = 50}, line_model_with([](EstimatorSpec& spec, Mode) {
                                     const Variables both = trainable_variables();
                                     spec.scaffold.saver = Saver({{{"slope", both[0]}, {"b", both[1]}}, 1});
                                   }));
  estimator.train(for_ever, {.steps = 200});
  EXPECT_THAT(indexes(), ElementsAre("model.ckpt-200.index"));
  EXPECT_THAT(estimator.get_variable_names(), ElementsAre("b", "global_step", "slope"));
  EXPECT_LT(estimator.evaluate(four_batches).at("loss"), 1e-4);
  EXPECT_THAT(log.text(), HasSubstr("leaves out training/SGD/"));
}

TEST_F(OptionsTest, AddedMetricsMayBeTensorsOrSummaries) {
  make().train(for_ever, {.steps = 200});
  const Estimator richer = add_metrics(make(), [](const Nest& labels, const Nest& predictions) {
    const Metric gap = metrics::mean(square(labels.tensor() - predictions));
    return Metrics{{"gap", gap},
                   {"pair", {fill({2}, gap.value), gap.update_op}},
                   {"spread", {summary::histogram("gaps", gap.value), gap.update_op}}};
  });
  const EvaluateResult result = richer.evaluate(four_batches);
  EXPECT_LT(result.at("gap"), 1e-3);
  EXPECT_EQ(result.tensors.at("pair").shape(), Shape{2});
  EXPECT_THAT(steps_of(richer.eval_dir(), "gaps"), ElementsAre(200));
  EXPECT_FALSE(make().evaluate(four_batches).metrics.contains("gap"));

  const auto plain = [](const Nest&, const Nest& labels, const Nest&) { return Metrics{{"raw", {labels}}}; };
  EXPECT_TRUE(throws([&] { add_metrics(make(), plain).evaluate(four_batches); }, {"\"raw\"", "metrics::mean"}));
}

TEST_F(OptionsTest, ATensorFromAnEarlierCallIsRefused) {
  Tensor kept;
  const Estimator estimator = make({}, line_model_with([&](EstimatorSpec& spec, Mode) {
                                     if (!kept.defined()) kept = spec.train_op;
                                     spec.train_op = kept;
                                   }));
  estimator.train(four_batches);
  EXPECT_TRUE(throws([&] { estimator.train(four_batches); }, {"train_op is from another graph"}));
}

TEST_F(OptionsTest, AWarmStartHappensOnlyInAFolderWithoutACheckpoint) {
  make().train(for_ever, {.steps = 200});
  const Estimator second(line_model_with(), {.model_dir = path("second"), .warm_start_from = path("model")});
  EXPECT_EQ(second.train(for_ever, {.steps = 1}).global_step, 1);
  EXPECT_NEAR(second.get_variable_value("w").item<float>(), 2, 1e-3);

  const WarmStartSettings nothing{path("model"), "absent"};
  const Estimator third(line_model_with(), {.model_dir = path("third"), .warm_start_from = nothing});
  EXPECT_TRUE(throws([&] { third.train(four_batches); }, {"absent"}));
  EXPECT_THAT(list(), Not(Contains("third")));

  std::filesystem::remove_all(path("model"));
  EXPECT_EQ(second.train(for_ever, {.steps = 1}).global_step, 2);
  EXPECT_LT(second.evaluate(four_batches).at("loss"), 1e-4);
}

TEST_F(OptionsTest, ReplaceKeepsTheRestAndOnlyOnePeriod) {
  const RunConfig config =
      RunConfig{.save_checkpoints_secs = 5, .keep_checkpoint_max = 3}.replace({.save_checkpoints_steps = 0});
  EXPECT_EQ(config.save_checkpoints_secs, std::nullopt);
  EXPECT_EQ(config.keep_checkpoint_max, 3);
  make(config).train(four_batches);
  EXPECT_THAT(indexes(), ElementsAre("model.ckpt-0.index", "model.ckpt-4.index"));

  EXPECT_TRUE(throws([&] { (void)config.replace({.keep_checkpoint_max = -1}); }, {"keep_checkpoint_max is -1"}));
  EXPECT_TRUE(throws([&] { (void)make({.model_dir = "elsewhere"}); }, {path("model"), "elsewhere"}));
  EXPECT_TRUE(throws<Unimplemented>([] { Estimator(line_model_with(), {"s3://a/b"}); }, {"s3://a/b", "Mount"}));
}

TEST_F(OptionsTest, TheConfigSetsTheThreads) {
  const int before = num_threads();
  make({.threads = before + 1}).train(four_batches);
  EXPECT_EQ(num_threads(), before + 1);
  set_num_threads(before);
}

TEST_F(OptionsTest, AnExperimentTakesWhatIsUnsetFromThePlatform) {
  set("SM_MODEL_DIR", path("sagemaker"));
  set("RECKON_SAVE_CHECKPOINTS_STEPS", "3");
  const Estimator estimator(line_model_with());
  const Estimator richer = add_metrics(estimator, [](const Nest&, const Nest&) { return Metrics(); });
  const std::filesystem::path temporary = estimator.model_dir();
  const TrainAndEvaluateResult result = Experiment(richer, four_batches, four_batches, 2).run();
  EXPECT_EQ(result.evaluation.examples, 50);
  EXPECT_THAT(steps_of(path("sagemaker/eval"), "loss"), ElementsAre(3, 4));
  EXPECT_EQ(estimator.model_dir(), path("sagemaker"));
  EXPECT_FALSE(std::filesystem::exists(temporary));

  Experiment(make({.save_checkpoints_steps = 2}), for_ever, four_batches, std::nullopt, {.train_steps = 5}).run();
  EXPECT_THAT(steps_of(path("model/eval"), "loss"), ElementsAre(2, 4, 5));
}

TEST_F(OptionsTest, ThePlatformsVariablesHaveAnOrderAndAreChecked) {
  const auto folder = [] { return RunConfig().with_environment().model_dir; };
  set("AIP_MODEL_DIR", "gs://no-such-bucket/model/");
  EXPECT_TRUE(throws<Unimplemented>([&] { folder(); }, {"/gcs/no-such-bucket", "RECKON_MODEL_DIR"}));
  set("TF_CONFIG", R"({"job": {"job_dir": "job"}})");
  EXPECT_EQ(folder(), "job");
  set("TF_CONFIG", R"({"model_dir": "tf"})");
  EXPECT_EQ(Estimator(line_model_with()).model_dir(), "tf");
  set("TF_CONFIG", R"({"model_dir": 3})");
  EXPECT_TRUE(throws([&] { folder(); }, {"TF_CONFIG", "model_dir is a string"}));
  set("RECKON_MODEL_DIR", "own");
  EXPECT_EQ(folder(), "own");
  set("RECKON_SAVE_CHECKPOINTS_SECS", "soon");
  EXPECT_TRUE(throws([&] { folder(); }, {"RECKON_SAVE_CHECKPOINTS_SECS is \"soon\""}));
}

}  // namespace
}  // namespace reckon
