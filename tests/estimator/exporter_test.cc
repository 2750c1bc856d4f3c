#include <cmath>
#include <filesystem>

#include "base/files.h"
#include "estimator/fixture.h"
#include "saved_model/folder.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

const ServingInputReceiverFn kLineReceiver = build_raw_serving_input_receiver_fn({{"x", {DType::kFloat32, {-1}}}});

bool has_lower_error(const EvaluateResult& best, const EvaluateResult& current) {
  return current.at("error") < best.at("error");
}

// Notes its calls, and can fail in one as if the process had been killed there.
struct Witness : Exporter {
  explicit Witness(int64_t fatal_step = -1) : Exporter("witness"), dies_at(fatal_step) {}

  std::optional<std::string> export_model(const Estimator& estimator, const std::string& export_path,
                                          const std::string& checkpoint_path, const EvaluateResult& eval_result,
                                          bool is_the_final_export) override {
    if (eval_result.global_step == dies_at) throw std::runtime_error("killed");
    EXPECT_EQ(export_path, estimator.model_dir() + "/export/witness");
    EXPECT_EQ(checkpoint_path, estimator.latest_checkpoint());
    calls.emplace_back(eval_result.global_step, is_the_final_export);
    return std::nullopt;
  }

  int64_t dies_at;
  std::vector<std::pair<int64_t, bool>> calls;
};

class ExporterTest : public LineTest {
 protected:
  // Its metric "error" is scores[k] from step 10 k on.
  [[nodiscard]] Estimator scored() const {
    return make({.tf_random_seed = 1}, line_model_with([this](EstimatorSpec& spec, Mode mode) {
                  if (mode != Mode::kEval) return;
                  const Tensor index = floor_div(global_step(), 10);
                  spec.eval_metric_ops["error"] = metrics::mean(gather(constant(scores), index));
                  spec.eval_metric_ops["undefined"] = metrics::mean(Tensor(NAN));
                }));
  }

  TrainAndEvaluateResult run(int64_t steps, Exporters exporters, Hooks hooks = {}, std::string name = "") const {
    return train_and_evaluate(
        scored(), {for_ever, steps, std::move(hooks)},
        {.input_fn = four_batches, .name = std::move(name), .exporters = std::move(exporters), .every_steps = 10});
  }

  static BestExporter best(std::optional<int64_t> keep = std::nullopt) {
    return {"best", kLineReceiver, {.compare_fn = has_lower_error, .exports_to_keep = keep}};
  }

  [[nodiscard]] std::vector<int64_t> exported(const std::string& name) const {
    std::vector<int64_t> steps;
    for (const ExportVersion& version : list_versions(path("model/export/" + name))) {
      steps.push_back(load_variable(join_path(version.path, kVariablesPrefix), "global_step").item<int64_t>());
    }
    return steps;
  }

  std::vector<float> scores = {0, 9, 7, 8, 5, 6, 5, 7, 1, 8, 8};
  CapturedLog log;
};

TEST_F(ExporterTest, EachKindKeepsItsOwnCheckpoints) {
  const TrainAndEvaluateResult result =
      run(65, {best(2), LatestExporter("latest", kLineReceiver, {.exports_to_keep = 3}),
               FinalExporter("final", kLineReceiver)});
  EXPECT_THAT(exported("best"), ElementsAre(20, 40));
  EXPECT_THAT(exported("latest"), ElementsAre(50, 60, 65));
  EXPECT_THAT(exported("final"), ElementsAre(65));
  EXPECT_THAT(result.export_results, ElementsAre(std::nullopt, find_export(path("model/export/latest")),
                                                 find_export(path("model/export/final"))));
  EXPECT_NEAR(Predictor(path("model/export/final"))(constant<float>({1})).at("output").tensor().item<float>(), 3, 0.1);
}

TEST_F(ExporterTest, TheLowestLossIsBestByDefault) {
  Experiment(make(), for_ever, four_batches, 4,
             {.train_steps = 30, .eval_every_steps = 10, .exporters = BestExporter("best", kLineReceiver)})
      .run();
  EXPECT_THAT(exported("best"), ElementsAre(10, 20, 30));
}

// TensorFlow's would export steps 30 and 50, the first of each run, and rotate step 20 and then 40 away.
TEST_F(ExporterTest, TheBestIsTheSameAfterRestarts) {
  for (const int64_t steps : {20, 30}) run(steps, best(1));
  EXPECT_THAT(exported("best"), ElementsAre(20));
  for (const int64_t steps : {40, 70}) run(steps, best(1));
  EXPECT_THAT(exported("best"), ElementsAre(40));
}

TEST_F(ExporterTest, AKillBeforeOrAfterAnExportChangesNothing) {
  const LatestExporter latest("latest", kLineReceiver, {.exports_to_keep = std::nullopt});
  const FinalExporter last("final", kLineReceiver);
  for (const int64_t step : {20, 40, 50}) {
    EXPECT_THROW(run(50, {Witness(step), best(), latest, last}), std::runtime_error);
    EXPECT_THROW(run(50, {best(), latest, Witness(step), last}), std::runtime_error);
  }
  for (int again = 0; again < 2; ++again) {
    const TrainAndEvaluateResult result = run(50, {best(), latest, last});
    EXPECT_EQ(result.export_results[2], find_export(path("model/export/final")));
    EXPECT_THAT(exported("best"), ElementsAre(10, 20, 40));
    EXPECT_THAT(exported("latest"), ElementsAre(10, 20, 30, 40, 50));
    EXPECT_THAT(exported("final"), ElementsAre(50));
  }
  run(50, best(1));
  EXPECT_THAT(exported("best"), ElementsAre(40));
}

TEST_F(ExporterTest, AFinishedRunExportsAgainWhatHasChangedOrIsGone) {
  run(10, FinalExporter("final", kLineReceiver));
  const auto doubled = [] {
    const Tensor x = placeholder(DType::kFloat32, {-1});
    return ServingInputReceiver{{{"x", x * 2}}, x};
  };
  run(10, FinalExporter("final", doubled));
  const FinalExporter with_notes("final", doubled, {.assets_extra = {{"notes.txt", write("notes", "v1")}}});
  for (int again = 0; again < 2; ++again) run(10, with_notes);
  EXPECT_THAT(exported("final"), ElementsAre(10, 10, 10));
  std::filesystem::remove_all(path("model/export"));
  EXPECT_EQ(read_file(*run(10, {with_notes, best()}).export_results[0] + "/assets.extra/notes.txt"), "v1");
  EXPECT_THAT(exported("best"), ElementsAre(10));
}

TEST_F(ExporterTest, AFinishedRunReplacesADamagedExportAndClearsDrafts) {
  const FinalExporter exporter("final", kLineReceiver);
  for (const char* file : {"variables/variables.data-00000-of-00001", kTfGraphFile, kOwnGraphFile}) {
    const std::string damaged = *run(10, exporter).export_results[0];
    std::filesystem::remove(join_path(damaged, file));
    const std::string whole = *run(10, exporter).export_results[0];
    EXPECT_NE(whole, damaged);
    EXPECT_NO_THROW(Predictor{whole});
  }
  make_folder(path("model/export/final/temp-reckon-0123/variables"));
  run(10, exporter);
  EXPECT_THAT(list("model/export/final"), testing::SizeIs(4));
}

TEST_F(ExporterTest, NanIsNeverTheBestWhateverTheComparison) {
  scores = {0, NAN, 5, NAN, 6, 4};
  const auto is_no_worse = [](const EvaluateResult& best, const EvaluateResult& current) {
    return !(current.at("error") > best.at("error"));
  };
  run(50, {best(), BestExporter("lax", kLineReceiver, {.compare_fn = is_no_worse})});
  EXPECT_THAT(exported("best"), ElementsAre(20, 50));
  EXPECT_THAT(exported("lax"), ElementsAre(20, 50));
}

TEST_F(ExporterTest, OnlyItsOwnEvaluationsCount) {
  run(10, best(), {}, "dev");
  const std::vector<float> real = std::exchange(scores, std::vector<float>(scores.size()));
  for (const char* name : {"", "dev"}) scored().evaluate(four_batches, {.name = name});
  scores = real;
  run(20, best(), {}, "dev");
  EXPECT_THAT(exported("best"), ElementsAre(10, 20));
  EXPECT_TRUE(
      throws<FailedPrecondition>([&] { run(30, best(), {}, "test"); }, {"by the evaluation \"dev\", not by \"test\""}));
}

TEST_F(ExporterTest, AnExportWithoutAnOriginIsLookedUpInTheEvents) {
  const auto forget_origin = [&] {
    remove_file(find_export(path("model/export/best")) + "/assets.extra/reckon.origin");
  };
  run(20, best());
  forget_origin();
  run(40, best());
  EXPECT_THAT(exported("best"), ElementsAre(10, 20, 40));
  forget_origin();
  std::filesystem::remove_all(path("model/eval"));
  const std::string newest = *run(50, best()).export_results[0];
  EXPECT_THAT(log.text(), HasSubstr("has no score to compare with, so step 50"));

  write_file(newest + "/assets.extra/reckon.origin", "reckon export origin, version 2\n");
  EXPECT_TRUE(throws<DataLoss>([&] { run(60, best()); }, {"reckon.origin", "later version"}));
  EXPECT_THAT(indexes(), testing::Not(testing::Contains("model.ckpt-60.index")));
}

TEST_F(ExporterTest, TheLastCallIsFinalHoweverTrainingEnds) {
  Witness at_limit, stopped_early, out_of_input, stopped_by_listener;
  run(20, &at_limit);
  EXPECT_THAT(at_limit.calls, ElementsAre(Pair(10, false), Pair(20, true)));
  run(100, &stopped_early, {stop_if_no_improvement_hook(scored(), "error", 2)});
  EXPECT_THAT(stopped_early.calls, ElementsAre(Pair(30, false), Pair(40, false), Pair(50, false), Pair(60, true)));

  train_and_evaluate(scored(), {[] { return line_points(20).batch(1); }},
                     {.input_fn = four_batches, .exporters = &out_of_input, .every_steps = 10});
  EXPECT_THAT(out_of_input.calls, ElementsAre(Pair(70, false), Pair(80, true)));

  SaveLog stopper;
  stopper.stop_at = 90;
  train_and_evaluate(scored(), {for_ever, 100, {}, {&stopper}},
                     {.input_fn = four_batches, .exporters = &stopped_by_listener, .every_steps = 10});
  EXPECT_THAT(stopped_by_listener.calls, ElementsAre(Pair(90, false), Pair(90, true)));
}

TEST_F(ExporterTest, ListenersHearWhichSaveIsTheLast) {
  struct LastSaveLog : SaveLog {
    void after_last_save(Session&, int64_t global_step) override { steps.push_back(-global_step); }
  } saves;
  const Estimator estimator = make({.save_checkpoints_steps = 2});
  estimator.train(four_batches, {.saving_listeners = {&saves}});
  estimator.train(for_ever, {.steps = 2, .saving_listeners = {&saves}});
  estimator.train(for_ever, {.steps = 3, .saving_listeners = {&saves}});
  EXPECT_THAT(saves.steps, ElementsAre(0, 2, -4, 4, -6, 6, 8, -9));
}

TEST_F(ExporterTest, MistakesAreFoundBeforeTraining) {
  const auto wrong = build_raw_serving_input_receiver_fn({{"z", {DType::kFloat32, {-1}}}});
  EXPECT_TRUE(throws<Error>([&] { run(10, FinalExporter("final", wrong)); }, {"\"x\""}));
  const auto on_host = [] {
    const Tensor x = placeholder(DType::kFloat32, {-1});
    return ServingInputReceiver{{{"x", host_function([](const Tensor& y) { return y; }, x, x.type())}}, x};
  };
  EXPECT_TRUE(throws<Unimplemented>([&] { run(10, FinalExporter("final", on_host)); }, {"cannot be exported"}));
  EXPECT_TRUE(throws<NotFound>(
      [&] { run(10, LatestExporter("latest", kLineReceiver, {.assets_extra = {{"a", path("absent")}}})); },
      {"absent"}));
  EXPECT_TRUE(throws([&] { run(10, {best(), best()}); }, {"Two exporters are named \"best\""}));
  EXPECT_THAT(list(), IsEmpty());

  EXPECT_TRUE(throws([] { FinalExporter("../up", kLineReceiver); }, {"\"../up\"", "name of a folder"}));
  EXPECT_TRUE(throws([] { FinalExporter("final", nullptr); }, {"needs a serving_input_receiver_fn"}));
  EXPECT_TRUE(throws([] { best(0); }, {"exports_to_keep"}));
}

}  // namespace
}  // namespace reckon
