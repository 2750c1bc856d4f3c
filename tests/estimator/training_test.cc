#include <malloc.h>

#include <cmath>
#include <filesystem>

#include "base/files.h"
#include "estimator/fixture.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<int64_t> steps_in(const auto& results) {
  std::vector<int64_t> steps;
  steps.reserve(results.size());
  for (const auto& result : results) steps.push_back(result.global_step);
  return steps;
}

// Fails in the evaluation of one step, as if the process had been killed there.
struct Crash : Hook {
  explicit Crash(int64_t at) : step(at) {}
  void after_run(RunContext& context, const Nest&) override {
    if (context.global_step == step) throw std::runtime_error("killed");
  }

  int64_t step;
};

class TrainingTest : public LineTest {
 protected:
  // Its metric "error" is scores[k] from step 10 k on.
  Estimator scripted(const std::vector<float>& scores, const RunConfig& config = {}) {
    return make(config, line_model_with([scores](EstimatorSpec& spec, Mode) {
                  const Tensor step = cast(global_step(), DType::kFloat32);
                  const Tensor index = cast(reshape(step / 10 + 0.01, {1}), DType::kInt64);
                  const Variable table(constant(scores), {.role = VariableRole::kLocal});
                  spec.eval_metric_ops["error"] = metrics::mean(table.gather_rows(index));
                }));
  }

  static int64_t stop_of(const Estimator& estimator, const Shared<Hook>& hook) {
    return train_and_evaluate(estimator, {for_ever, 100, {hook}}, {.input_fn = four_batches, .every_steps = 10})
        .evaluation.global_step;
  }

  const std::vector<float> dips = {0, 9, 7, 8, 5, 6, 5, 7, 1, 8, 8};
  CapturedLog log;
};

TEST_F(TrainingTest, EvaluatingDoesNotChangeTraining) {
  const RunConfig config{.tf_random_seed = 1, .save_checkpoints_steps = 10};
  const TrainAndEvaluateResult result =
      train_and_evaluate(make(config), {for_ever, 35}, {.input_fn = four_batches, .name = "dev", .throttle_secs = 0});
  EXPECT_THAT(steps_in(result.history), ElementsAre(10, 20, 30, 35));
  EXPECT_THAT(steps_of(path("model/eval_dev"), "loss"), ElementsAre(10, 20, 30, 35));
  EXPECT_EQ(result.evaluation.at("loss"), make().evaluate(four_batches).at("loss"));

  Estimator(line_model_with(), {path("plain"), config}).train(for_ever, {.max_steps = 35});
  EXPECT_EQ(read("model/model.ckpt-35.data-00000-of-00001"), read("plain/model.ckpt-35.data-00000-of-00001"));
}

TEST_F(TrainingTest, TheThrottleAndTheDelaySpareAllButTheFinalCheckpoint) {
  const Estimator estimator = make({.save_checkpoints_steps = 10});
  EXPECT_THAT(steps_in(train_and_evaluate(estimator, {for_ever, 40}, {four_batches}).history), ElementsAre(10, 40));
  const EvalSpec late{.input_fn = four_batches, .start_delay_secs = 1000, .throttle_secs = 0};
  for (int i = 0; i < 2; ++i) {
    EXPECT_THAT(steps_in(train_and_evaluate(estimator, {for_ever, 80}, late).history), ElementsAre(80));
  }
}

TEST_F(TrainingTest, EveryStepsIsExactAcrossRestartsAndCrashes) {
  const Estimator estimator = make({.save_checkpoints_steps = 25});
  EvalSpec spec{.input_fn = four_batches, .hooks = {Crash(40)}, .every_steps = 20};
  SaveLog saves;
  train_and_evaluate(estimator, {for_ever, 33, {}, {&saves}}, spec);
  EXPECT_THAT(saves.steps, ElementsAre(0, 20, 25, 33));
  EXPECT_THROW(train_and_evaluate(estimator, {for_ever, 80}, spec), std::runtime_error);
  spec.hooks.clear();
  train_and_evaluate(estimator, {for_ever, 80}, spec);
  EXPECT_THAT(steps_of(estimator.eval_dir(), "loss"), ElementsAre(20, 33, 40, 60, 80));
}

TEST_F(TrainingTest, ARestartEvaluatesTheStepsThatAnUnbrokenRunWould) {
  struct Signal : Hook {
    void after_run(RunContext& context, const Nest&) override {
      if (context.global_step == 13) context.request_stop();
    }
  };
  const Estimator estimator = make({.save_checkpoints_steps = 10});
  const auto run = [&](int64_t crash) {
    train_and_evaluate(estimator, {for_ever, 40, {Signal()}},
                       {.input_fn = four_batches, .hooks = {Crash(crash)}, .throttle_secs = 0});
  };
  EXPECT_THROW(run(13), std::runtime_error);
  EXPECT_THROW(run(30), std::runtime_error);
  run(-1);
  EXPECT_THAT(steps_of(estimator.eval_dir(), "loss"), ElementsAre(10, 20, 30, 40));
}

TEST_F(TrainingTest, AThrottleThatHidesCheckpointsFromKeepBestIsPointedOut) {
  const Estimator estimator = make({.save_checkpoints_steps = 10});
  train_and_evaluate(estimator, {for_ever, 40}, {four_batches});
  const EvalSpec spec{.input_fn = four_batches, .keep_best = {.metric = "loss"}};
  train_and_evaluate(estimator, {for_ever, 55}, spec);
  EXPECT_THAT(log.text(), Not(HasSubstr("throttle_secs")));
  train_and_evaluate(estimator, {for_ever, 100}, spec);
  EXPECT_THAT(log.text(),
              testing::AllOf(HasSubstr("throttle_secs is 600, so step 70 was not"), Not(HasSubstr("step 80"))));
}

TEST_F(TrainingTest, EvaluatingAgainOnOtherRowsLeavesTheBestCheckpoint) {
  const EvalSpec spec{.input_fn = four_batches, .every_steps = 10, .keep_best = {.metric = "error"}};
  train_and_evaluate(scripted(dips), {for_ever, 50}, spec);
  const Estimator easier = scripted(std::vector<float>(dips.size()));
  EXPECT_EQ(train_and_evaluate(easier, {for_ever, 50}, spec).evaluation.at("error"), 0);
  EXPECT_THAT(steps_in(best_checkpoints(path("model"))), ElementsAre(40));

  std::filesystem::remove_all(path("model/best"));
  train_and_evaluate(easier, {for_ever, 50}, spec);
  EXPECT_THAT(steps_in(best_checkpoints(path("model"))), ElementsAre(50));
}

TEST_F(TrainingTest, TheDefaultOfAHundredBatchesIsPointedOut) {
  train_and_evaluate(make(), {for_ever, 1}, {[] { return line_points(100).batch(1); }});
  EXPECT_THAT(log.text(), Not(HasSubstr("100 batches")));
  const auto longer = [] { return line_points(101).batch(1); };
  EXPECT_EQ(train_and_evaluate(make(), {for_ever, 1}, {longer}).evaluation.examples, 100);
  EXPECT_THAT(log.text(), HasSubstr("100 batches"));
}

// The steps at which TensorFlow 2.15 stops with the same scores and a checkpoint every 10 steps.
TEST_F(TrainingTest, TheFourFormsStopWhereTensorFlowsDo) {
  const Estimator estimator = scripted(dips);
  const EarlyStoppingOptions often{.run_every_steps = 10}, later{.min_steps = 50, .run_every_steps = 10};
  for (const auto& [hook, step] : {std::pair{stop_if_lower_hook(estimator, "error", 7, often), 41},
                                   std::pair{stop_if_higher_hook(estimator, "error", 7, later), 91},
                                   std::pair{stop_if_no_decrease_hook(estimator, "error", 20, often), 61},
                                   std::pair{stop_if_no_increase_hook(estimator, "error", 15, often), 31}}) {
    std::filesystem::remove_all(path("model"));
    EXPECT_EQ(stop_of(estimator, hook), step);
  }
  EXPECT_THAT(log.text(), HasSubstr("a better model has a lower error. Did you mean stop_if_no_decrease_hook?"));
}

TEST_F(TrainingTest, PatienceCountsEvaluationsAndAStoppedRunStaysStopped) {
  const Estimator estimator = scripted(dips);
  train_and_evaluate(estimator, {for_ever, 50}, {.input_fn = four_batches, .every_steps = 10});
  EXPECT_EQ(stop_of(estimator, stop_if_no_improvement_hook(estimator, "error", 2)), 60);
  EXPECT_THAT(log.text(), HasSubstr("at step 60: error was 5 at step 40, and has not fallen in 2 evaluations"));
  EXPECT_EQ(stop_of(estimator, stop_if_no_improvement_hook(estimator, "error", 2)), 60);
  EXPECT_THAT(log.text(), HasSubstr("stays stopped at step 60"));
  EXPECT_EQ(estimator.train(for_ever, {{stop_if_no_decrease_hook(estimator, "error", 20)}}).steps, 0);
  EXPECT_EQ(stop_of(estimator, stop_if_no_improvement_hook(estimator, "error", 4)), 100);
}

TEST_F(TrainingTest, NanAndSmallGainsAreNoImprovement) {
  const Estimator estimator = scripted({0, NAN, 5, 4.9F, NAN, 1});
  EXPECT_EQ(stop_of(estimator, stop_if_no_improvement_hook(estimator, "error", 2, {.min_delta = 0.5})), 40);
}

TEST_F(TrainingTest, EarlyStoppingFollowsANamedEvaluation) {
  const Estimator estimator = scripted(dips);
  const TrainSpec spec{for_ever, 100, {stop_if_lower_hook(estimator, "error", 6)}};
  const EvalSpec named{.input_fn = four_batches, .name = "dev", .every_steps = 10};
  EXPECT_EQ(train_and_evaluate(estimator, spec, named).training.global_step, 40);
}

TEST_F(TrainingTest, AnyFunctionCanStopTraining) {
  int asked = 0;
  const auto hook = make_early_stopping_hook(make(), [&] { return ++asked == 3; }, {.run_every_steps = 5});
  EXPECT_EQ(make().train(for_ever, {{hook}}).global_step, 11);
}

TEST_F(TrainingTest, AnUnknownMetricIsRefusedAsSoonAsCanBe) {
  const Estimator estimator = scripted(dips);
  const auto hook = stop_if_lower_hook(estimator, "eror", 1);
  EXPECT_TRUE(throws<NotFound>([&] { stop_of(estimator, hook); }, {"\"eror\"", "It has error, loss."}));
  const EvalSpec spec{.input_fn = four_batches, .keep_best = KeepBest{"auc"}};
  EXPECT_TRUE(throws<NotFound>([&] { train_and_evaluate(estimator, {for_ever}, spec); }, {"keep_best", "\"auc\""}));
  EXPECT_THAT(list(), ElementsAre());

  train_and_evaluate(estimator, {for_ever, 1}, {four_batches});
  EXPECT_TRUE(throws<NotFound>([&] { estimator.train(for_ever, {{hook}}); }, {"It has error, loss."}));
  EXPECT_TRUE(throws([&] { stop_if_no_improvement_hook(estimator, "score", 1); }, {"\"score\"", "goal"}));
}

TEST_F(TrainingTest, TheBestCheckpointsOutliveRotationAndRestarts) {
  const Estimator estimator = scripted(dips, {.keep_checkpoint_max = 1});
  EvalSpec spec{.input_fn = four_batches, .every_steps = 10, .keep_best = KeepBest{"error", 2}};
  train_and_evaluate(estimator, {for_ever, 50}, spec);
  EXPECT_THAT(steps_in(best_checkpoints(path("model"))), ElementsAre(40, 50));
  write("model/best/model.ckpt-55.data-00000-of-00001", "left by a killed run");
  for (int i = 0; i < 2; ++i) train_and_evaluate(estimator, {for_ever, 100}, spec);

  const std::vector<BestCheckpoint> best = best_checkpoints(path("model"));
  EXPECT_THAT(steps_in(best), ElementsAre(80, 40));
  EXPECT_EQ(read("model/best/ranking"), "reckon best checkpoints, version 1\nmin error\n80 1\n40 5\n");
  EXPECT_EQ(list("model/best").size(), 6);
  EXPECT_THAT(indexes(), ElementsAre("model.ckpt-100.index"));
  EXPECT_EQ(estimator.evaluate(four_batches, {.checkpoint_path = best[1].path}).at("error"), best[1].value);
  EXPECT_EQ(latest_checkpoint(path("model/best")), best[0].path);

  spec.keep_best = KeepBest{"loss"};
  const auto again = [&] { train_and_evaluate(estimator, {for_ever, 100}, spec); };
  EXPECT_TRUE(throws<FailedPrecondition>(again, {"by min error, not by min loss"}));
  write("model/best/ranking", "reckon best checkpoints, version 2\n");
  EXPECT_TRUE(throws<DataLoss>(again, {"ranking", "later version"}));
}

TEST_F(TrainingTest, NothingGrowsOverManyRounds) {
  set_log_sink(nullptr);
  const auto usage = [&] {
    return std::tuple(list_folder("/proc/self/fd").size(), list_folder("/proc/self/task").size(), list("model").size(),
                      list("model/eval").size());
  };
  const auto rounds = [&](int count) {
    for (int i = 0; i < count; ++i) {
      const Estimator estimator = make({.keep_checkpoint_max = 1});
      estimator.train(for_ever, {.steps = 2});
      estimator.evaluate(four_batches);
    }
    return static_cast<int64_t>(mallinfo2().uordblks);
  };
  const int64_t bytes = rounds(10);
  const auto before = usage();
  EXPECT_LT(rounds(40) - bytes, 40 * 1000);
  EXPECT_EQ(usage(), before);
}

}  // namespace
}  // namespace reckon
