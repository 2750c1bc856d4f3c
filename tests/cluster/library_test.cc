// The library under TF_CONFIG. Each task is this program, running one test of the DISABLED_ suite.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <thread>

#include "base/files.h"
#include "cli/workspace.h"
#include "cluster/script.h"
#include "estimator/fixture.h"
#include "replicas/cases.h"
#include "support/programs.h"

namespace reckon {
namespace {

using testing::ElementsAre;

struct AfterEachStep : Hook {
  explicit AfterEachStep(std::function<void(RunContext&)> act) : action(std::move(act)) {}
  void after_run(RunContext& context, const Nest&) override { action(context); }

  std::function<void(RunContext&)> action;
};

Input own_rows(const RunConfig& config) {
  const int64_t count = config.num_worker_replicas();
  return case_rows().shard(count, config.is_chief() ? count - 1 : 0).batch(kWholeBatch / count);
}

class DISABLED_InEachTask : public testing::Test {  // NOLINT(readability-identifier-naming)
 protected:
  // So that both trainers take part, however quick the first is.
  static Hooks wait_for_partner() {
    return {AfterEachStep([](RunContext&) {
      write_file(RunConfig().task_type() + ".started", "");
      while (!path_exists("chief.started") || !path_exists("worker.started")) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    })};
  }

  const RunConfig config{.tf_random_seed = 1};
};

class ClusterLibrary : public Workspace {
 protected:
  void run_in_each(const std::vector<std::string>& tasks, std::string_view test) {
    std::map<std::string, int> counts;
    std::string starts, ends;
    for (const std::string& type : tasks) {
      starts += fmt::format("start {} {}\n", type, counts[type]);
      ends += fmt::format("finish {0}{1} || {{ cat {0}{1}.out >&2; false; }}\n", type, counts[type]++);
    }
    ok(cluster_script(loopback_cluster(tasks),
                      fmt::format("run_task() {{ exec {}; }}\n{}{}grep -q 'PASSED.* 1 test' chief0.out",
                                  test_program(fmt::format("InEachTask.{}", test)), starts, ends)));
  }

  void expect_cases_end_as_in_one_process() {
    for (const auto& [name, model_fn] : replica_cases()) {
      const Estimator alone(model_fn, {path(name + "_alone"), {.tf_random_seed = 1}});
      alone.train([] { return case_rows().batch(kWholeBatch); });
      EXPECT_TRUE(end_alike(path(name), alone.model_dir())) << name;
    }
  }
};

TEST_F(DISABLED_InEachTask, TrainsEachCase) {
  const RunConfig own = config.replace({.cluster = ClusterOptions{.sync = config.num_worker_replicas() > 1}});
  for (const auto& [name, model_fn] : replica_cases()) {
    const TrainResult result = Estimator(model_fn, {name, own}).train([&] { return own_rows(own); });
    if (own.is_chief()) {
      EXPECT_EQ(result.examples, kCaseRows) << name;
    }
  }
}

TEST_F(ClusterLibrary, AnyModelRunsOnServersAsInOneProcess) {
  run_in_each({"chief", "ps", "ps"}, "TrainsEachCase");
  expect_cases_end_as_in_one_process();
}

TEST_F(ClusterLibrary, AnyModelRunsOnSynchronousWorkersAsInOneProcess) {
  run_in_each({"chief", "worker", "ps"}, "TrainsEachCase");
  expect_cases_end_as_in_one_process();
}

// Each step counts itself on one server and, through the global step, on the other.
TEST_F(DISABLED_InEachTask, CountsTurns) {
  Variable turns;
  const ModelFn model = line_model_with([&](EstimatorSpec& spec, Mode mode) {
    std::ignore = get_variable("ballast", {100});
    const Variable own(zeros({2}, DType::kInt64), {"turns", VariableRole::kState});
    if (mode != Mode::kTrain) return;
    turns = own;
    const Tensor count = own.scatter_add(constant<int64_t>({config.is_chief() ? 0 : 1}), ones({1}, DType::kInt64));
    spec.train_op = group({spec.train_op, count});
  });
  Hooks hooks = wait_for_partner();
  hooks.emplace_back(AfterEachStep([&](RunContext& context) {
    EXPECT_GE(reduce_sum(context.session.get_value(turns)).item<int64_t>(), context.global_step);
  }));
  const Estimator estimator(model, {"model", config.replace({.save_checkpoints_steps = 50})});
  const auto eval_input = [&] {
    write_file(config.task_type() + ".evaluated", "");
    return four_batches();
  };
  const TrainAndEvaluateResult result = Experiment(estimator, for_ever, eval_input, 4, {200, hooks}).run();
  if (config.is_chief() || config.task_type() == "evaluator") {
    EXPECT_EQ(result.history.size(), 4);
    EXPECT_LT(result.evaluation.at("loss"), 1e-4);
  }
}

TEST_F(ClusterLibrary, AsynchronousCheckpointsAreConsistentAndTheEvaluatorSeesEach) {
  run_in_each({"chief", "worker", "ps", "ps", "evaluator"}, "CountsTurns");
  for (const int64_t step : {50, 100, 150, 200}) {
    const Tensor turns = load_variable(fmt::format("{}-{}", path("model/model.ckpt"), step), "turns");
    EXPECT_EQ(reduce_sum(turns).item<int64_t>(), step);
  }
  EXPECT_GT(reduce_min(load_variable(path("model"), "turns")).item<int64_t>(), 0);
  EXPECT_THAT(steps_of(path("model/eval"), "loss"), ElementsAre(50, 100, 150, 200));
  EXPECT_TRUE(path_exists(path("evaluator.evaluated")));
  EXPECT_FALSE(path_exists(path("chief.evaluated")));
}

TEST_F(DISABLED_InEachTask, TrainsAllOfItsOwnInput) {
  const int64_t rows = config.is_chief() ? 10 : 300;
  const Estimator estimator(line_model_with(), {"model", config});
  const TrainResult result = estimator.train([&] { return line_points(rows).batch(10); });
  if (config.is_chief()) {
    EXPECT_EQ(result.examples, 310);
    EXPECT_EQ(estimator.get_variable_value("global_step").item<int64_t>(), 31);
  }
}

TEST_F(ClusterLibrary, TheChiefWaitsForAWorkerWithMoreInput) {
  run_in_each({"chief", "worker"}, "TrainsAllOfItsOwnInput");
}

TEST_F(DISABLED_InEachTask, SetsAVariableInAHookAndStopsByIt) {
  Variable flag;
  const ModelFn model = line_model_with(
      [&](EstimatorSpec&, Mode) { flag = Variable(zeros({3'000'000}), {"flag", VariableRole::kState}); });
  const AfterEachStep signal([&](RunContext& context) {
    if (!config.is_chief()) return context.session.set_value(flag, ones({3'000'000}));
    if (reduce_min(context.session.get_value(flag)).item<float>() == 1) context.request_stop();
  });
  const TrainResult result = Estimator(model, {"model", config}).train(for_ever, {.hooks = {AfterEachStep(signal)}});
  EXPECT_EQ(result.stopped, config.is_chief());
}

TEST_F(ClusterLibrary, HooksReadAndWriteTheServersVariables) {
  run_in_each({"chief", "worker", "ps", "ps"}, "SetsAVariableInAHookAndStopsByIt");
}

TEST_F(DISABLED_InEachTask, RefusesAnotherModel) {
  const ModelFn model =
      line_model_with([&](EstimatorSpec&, Mode) { get_variable("extra", {config.is_chief() ? 1 : 2}); });
  const auto train = [&] { Estimator(model, {"model", config}).train(four_batches); };
  if (config.is_chief()) return train();
  EXPECT_TRUE(throws<FailedPrecondition>(train, {"\"extra\"", "same model"}));
}

TEST_F(ClusterLibrary, AWorkerWithAnotherModelIsTurnedAway) { run_in_each({"chief", "worker"}, "RefusesAnotherModel"); }

}  // namespace
}  // namespace reckon
