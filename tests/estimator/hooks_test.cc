#include "estimator/fixture.h"
#include "support/allocations.h"

namespace reckon {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using HooksTest = LineTest;

struct Tally : Hook {
  void after_run(RunContext&, const Nest&) override { ++runs; }
  void end(RunContext&) override { ++ends; }

  int runs = 0;
  int ends = 0;
};

TEST_F(HooksTest, TheSpecsHooksRunInTheirOwnMode) {
  Tally chief, training, evaluation, prediction, callers;
  const Estimator estimator = make({}, line_model_with([&](EstimatorSpec& spec, Mode) {
                                     spec.training_chief_hooks = {&chief};
                                     spec.training_hooks = {&training};
                                     spec.evaluation_hooks = {&evaluation};
                                     spec.prediction_hooks = {&prediction};
                                   }));
  estimator.train(for_ever, {.steps = 3});
  estimator.evaluate(four_batches, {.steps = 2});
  const Predictions all = estimator.predict(four_batches, {.hooks = {&callers}});
  EXPECT_EQ(std::ranges::distance(all.begin(), std::default_sentinel), 100);
  EXPECT_THAT((std::vector{chief.runs, training.runs, evaluation.runs, prediction.runs, callers.runs, callers.ends}),
              ElementsAre(3, 3, 2, 4, 4, 1));

  const Predictions some = estimator.predict(four_batches, {.hooks = {StopAtStepHook({.num_steps = 1})}});
  EXPECT_EQ(std::ranges::distance(some.begin(), std::default_sentinel), 25);
}

TEST_F(HooksTest, AHookCanFeed) {
  Tensor amount;
  const Estimator estimator = make({}, [&](const Nest&, const Nest&, Mode) {
    amount = placeholder(DType::kFloat32, {}, "amount");
    const Variable total(0.0F, {.name = "total"});
    return EstimatorSpec{.loss = amount, .train_op = group({total.assign_add(amount), global_step().assign_add(1)})};
  });
  float next = 0;
  estimator.train(for_ever, {.hooks = {FeedFnHook([&] { return Feeds{{amount, ++next}}; })}, .steps = 4});
  EXPECT_EQ(estimator.get_variable_value("total").item<float>(), 10);

  const FeedFnHook wrong([&] { return Feeds{{amount, zeros({2})}}; });
  EXPECT_TRUE(throws([&] { estimator.train(for_ever, {.hooks = {wrong}}); }, {"amount", "was fed float32 [2]"}));
}

TEST_F(HooksTest, LoggingStartsWithTheFirstStepOfEachCall) {
  const CapturedLog log;
  std::vector<int64_t> sizes;
  const LoggingTensorHook by_name({"y"}, {.every_n_iter = 20, .formatter = [&](const Nest& values) {
                                            sizes.push_back(values.at("y").tensor().shape()[0]);
                                            return "formatted";
                                          }});
  const Estimator estimator =
      make({}, line_model_with([](EstimatorSpec& spec, Mode) {
             spec.training_hooks = {LoggingTensorHook({{"step", global_step()}, {"loss", spec.loss}}, {30})};
           }));
  for (int i = 0; i < 2; ++i) estimator.train(for_ever, {.hooks = {by_name}, .steps = 41});
  EXPECT_THAT(sizes, ElementsAre(8, 8, 8, 8, 8, 8));
  EXPECT_THAT(log.text(), AllOf(HasSubstr("formatted"), HasSubstr("step 31: step = 30, loss = "),
                                HasSubstr("step 42: "), HasSubstr("step 72: "), Not(HasSubstr("step 61: "))));
  EXPECT_TRUE(throws<NotFound>([&] { estimator.train(for_ever, {{LoggingTensorHook({"why"}, {1})}}); }, {"\"why\""}));
}

TEST_F(HooksTest, LoggingAtTheEndNeedsNoFurtherBatch) {
  const CapturedLog log;
  make({}, line_model_with([](EstimatorSpec& spec, Mode) {
         spec.training_hooks = {LoggingTensorHook({{"step", global_step()}, {"loss", spec.loss}}, {.at_end = true})};
       }))
      .train(four_batches);
  EXPECT_THAT(log.text(), AllOf(HasSubstr("step 4: step = 4, loss = "), Not(HasSubstr("step = 0"))));
}

TEST_F(HooksTest, SummariesGoWhereEachSaverSays) {
  const auto add_summaries = [&](EstimatorSpec& spec, Mode) {
    const Tensor rate = summary::scalar("rate", 0.5);
    summary::histogram("y", spec.predictions);
    spec.training_hooks = {SummarySaverHook({.save_steps = 20, .output_dir = path("curves"), .summary_op = rate}),
                           StepCounterHook({.every_n_steps = 15})};
  };
  make({.save_summary_steps = 30, .log_step_count_steps = 2}, line_model_with(add_summaries))
      .train(for_ever, {.steps = 45});
  EXPECT_THAT(steps_of(path("curves"), "rate"), ElementsAre(1, 21, 41));
  EXPECT_THAT(steps_of(path("curves"), "y"), ElementsAre());
  for (const char* tag : {"rate", "y", "loss"}) EXPECT_THAT(steps_of(path("model"), tag), ElementsAre(1, 31));
  EXPECT_THAT(steps_of(path("model"), "global_step/sec"), ElementsAre(16, 31));
}

TEST_F(HooksTest, SummariesKeepToTheirStepsAfterACallThatWasCutShort) {
  struct Failure : Hook {
    void after_run(RunContext& context, const Nest&) override {
      if (context.global_step == 27) throw std::logic_error("cut short");
    }
  };
  const Estimator estimator = make({.save_summary_steps = 10, .save_checkpoints_steps = 25});
  EXPECT_THROW(estimator.train(for_ever, {.hooks = {Failure()}}), std::logic_error);
  estimator.train(for_ever, {.max_steps = 45});
  EXPECT_THAT(steps_of(path("model"), "loss"), ElementsAre(1, 11, 21, 31, 41));
  estimator.train(for_ever, {.max_steps = 60});  // After one that ended, they start anew, as in TensorFlow.
  EXPECT_THAT(steps_of(path("model"), "loss"), ElementsAre(1, 11, 21, 31, 41, 46, 56));
}

TEST_F(HooksTest, ListenersAreToldOfTensorFlowsSteps) {
  const Estimator estimator = make({.save_checkpoints_steps = 50});
  SaveLog saves;
  estimator.train(for_ever, {.steps = 120, .saving_listeners = {&saves}});
  estimator.train(for_ever, {.steps = 50, .saving_listeners = {&saves}});
  EXPECT_THAT(saves.steps, ElementsAre(0, 50, 100, 120, 120, 170));

  saves.stop_at = 220;
  const TrainResult result = estimator.train(for_ever, {.saving_listeners = {&saves}});
  EXPECT_EQ(result.global_step, 220);
  EXPECT_TRUE(result.stopped);
}

TEST_F(HooksTest, ASaverForTheModelFolderReplacesTheEstimatorsOwn) {
  SaveLog own, callers;
  make({.save_checkpoints_steps = 1})
      .train(for_ever, {.hooks = {CheckpointSaverHook(path("model/"), {.save_steps = 4, .listeners = {&own}}),
                                  CheckpointSaverHook(path("more"), {.save_steps = 5, .checkpoint_basename = "net"})},
                        .steps = 6,
                        .saving_listeners = {&callers}});
  EXPECT_THAT(indexes(), ElementsAre("model.ckpt-0.index", "model.ckpt-4.index", "model.ckpt-6.index"));
  EXPECT_THAT(indexes("more"), ElementsAre("net-0.index", "net-5.index", "net-6.index"));
  EXPECT_EQ(own.steps, callers.steps);
}

TEST_F(HooksTest, StopAtStep) {
  const StopAtStepHook three_more({.num_steps = 3}), at_ten({.last_step = 10});
  EXPECT_EQ(make().train(for_ever, {{three_more}}).global_step, 3);
  EXPECT_EQ(make().train(for_ever, {{three_more}}).global_step, 6);
  EXPECT_EQ(make().train(for_ever, {{at_ten}}).global_step, 10);
  EXPECT_EQ(make().train(for_ever, {{at_ten}}).steps, 0);
}

TEST_F(HooksTest, ANanInAnyTensorFailsOrStops) {
  const auto train = [&](bool should_fail) {
    return make({}, line_model_with([&](EstimatorSpec& spec, Mode) {
                  const Tensor root = identity(sqrt(2.5 - cast(global_step(), DType::kFloat32)), "root");
                  spec.training_hooks = {NanTensorHook(root, {.fail_on_nan_loss = should_fail})};
                }))
        .train(for_ever, {.steps = 10});
  };
  EXPECT_TRUE(throws<NanLossDuringTraining>([&] { train(true); }, {"step 4", "root:0 is NaN"}));
  const CapturedLog log;
  EXPECT_EQ(train(false).global_step, 4);
  EXPECT_THAT(log.text(), HasSubstr("Stopping at step 4"));
}

TEST_F(HooksTest, FinalOpsSeeTheLastStep) {
  std::optional<FinalOpsHook> last;
  make({},
       line_model_with([&](EstimatorSpec& spec, Mode) { spec.training_hooks = {last.emplace(global_step().read())}; }))
      .train(four_batches);
  EXPECT_EQ(last->final_ops_values().tensor().item<int>(), 4);
}

TEST_F(HooksTest, BadOptionsAreRefusedAtOnce) {
  EXPECT_TRUE(throws([] { LoggingTensorHook({"a"}); }, {"every_n_iter, every_n_secs or at_end"}));
  EXPECT_TRUE(throws([] { LoggingTensorHook({"a", "b"}, {1, 1.0}); }, {"every_n_iter and every_n_secs"}));
  EXPECT_TRUE(throws([] { SummarySaverHook({.save_steps = 0}); }, {"save_steps is 0"}));
  EXPECT_TRUE(throws([] { SummarySaverHook({.save_secs = 1, .summary_op = 2.0}); }, {"summary::scalar"}));
  EXPECT_TRUE(throws([] { CheckpointSaverHook("a", {}); }, {"save_steps or save_secs"}));
  EXPECT_TRUE(throws([] { StopAtStepHook({1, 2}); }, {"num_steps or last_step"}));
  EXPECT_TRUE(throws([&] { make().train(for_ever, {{std::shared_ptr<Hook>()}}); }, {"null"}));
  static_assert(!std::is_convertible_v<Tally&, Shared<Hook>>);
}

TEST_F(HooksTest, StepsInWhichNoHookIsDueAllocateNothing) {
  struct Meter : Hook {
    [[nodiscard]] Due next_due(const RunContext& context) const override { return {.step = context.steps + 500}; }
    Nest before_run(RunContext&) override {
      counts.push_back(allocations_so_far() - last);
      return {};
    }
    void after_run(RunContext&, const Nest&) override { last = allocations_so_far(); }

    std::vector<int64_t> counts;
    int64_t last = 0;
  } meter;
  const auto same_batch = [] { return Nest::tuple({{{"x", seeded({8}, 1)}}, seeded({8}, 2)}); };
  const Estimator estimator = make({.save_summary_steps = 5000, .log_step_count_steps = 5000});
  const CapturedLog log;
  estimator.train(same_batch, {.hooks = {LoggingTensorHook({"y"}, {5000}), stop_if_lower_hook(estimator, "loss", 0),
                                         StopAtStepHook({.num_steps = 1001}), &meter}});
  EXPECT_EQ(meter.counts.at(1), 0);
}

}  // namespace
}  // namespace reckon
