// Runs that do not go together: with each other, with the folder's model, or with their own input.
#include <fmt/format.h>

#include <cmath>
#include <thread>

#include "base/files.h"
#include "base/machine.h"
#include "checkpoint/folder.h"
#include "estimator/fixture.h"
#include "faults/harness.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using FaultConflicts = FaultyWorkspace;

TEST_F(FaultConflicts, ASecondTrainerIsRefusedAndToldOfTheFirst) {
  write_job(/*steps=*/1'000'000'000, /*every=*/5000);
  const Outcome outcome = ok(fmt::format(R"({0} >/dev/null 2>&1 &
    trap 'kill -9 $! 2>/dev/null' EXIT
    until [[ -e model/checkpoint ]]; do kill -0 $!; sleep 0.02; done
    echo -n $!
    {0} --set model.dropout=0.1 && exit 1
    grep -q 'dropout: 0.3' model/job.yaml
    kill -9 $!
    wait $! || true
    trap - EXIT
    {0} --set train.max_steps=1 >/dev/null)",
                                         kTrain));
  EXPECT_THAT(outcome.err, HasSubstr(fmt::format("error: Another run is training in model: process {} on {}, since 20",
                                                 outcome.out, host_name())));
  EXPECT_THAT(litter(), testing::IsEmpty());
}

TEST_F(FaultConflicts, AChangedShapeIsRefusedWithBothShapes) {
  train_here();
  const std::string wider = fmt::format("{} --set 'model.hidden_units=[32, 8]'", kTrain);
  const std::string more_buckets = fmt::format("{} --set columns.city.hash_bucket_size=50", kTrain);
  EXPECT_TRUE(refuses(wider, {"hidden_units", "[32, 8]", "[16, 8]"}));
  EXPECT_TRUE(refuses(more_buckets, {"hash_bucket_size", "it is 50, and was 20"}));
  remove("model/job.yaml");
  EXPECT_TRUE(refuses(wider, {"hiddenlayer_0/kernel", "[5, 32]", "[5, 16]"}));
  EXPECT_TRUE(refuses(more_buckets, {"embedding_weights", "[50, 4]", "[20, 4]"}));
}

TEST_F(FaultConflicts, EvaluationsFinishBesideATrainerThatKeepsOneCheckpoint) {
  write_job(/*steps=*/1'000'000'000, /*every=*/20);
  ok(fmt::format(R"({} --set run.keep_checkpoint_max=1 --set eval.keep_best.use=true >/dev/null 2>&1 &
    trap 'kill -9 $!' EXIT
    until [[ -e model/best/ranking ]]; do kill -0 $!; sleep 0.02; done
    for use in false true false; do
      reckon evaluate model --set eval.keep_best.use=$use
      reckon predict model --data test.csv --set eval.keep_best.use=$use
      reckon export model --to out --set eval.keep_best.use=$use
    done
    reckon report model
    reckon inspect model)",
                 kTrain));
}

using FaultLibrary = LineTest;

TEST_F(FaultLibrary, ACallFinishesWithTheCheckpointThatItBeganWith) {
  const Estimator trainer = make({.keep_checkpoint_max = 1});
  int64_t step = trainer.train(for_ever, {.steps = 5}).global_step;
  const auto rotating_input = [&] {
    std::jthread([&] { step = trainer.train(for_ever, {.steps = 5}).global_step; }).join();
    return four_batches();
  };
  for (const bool is_named : {false, true}) {
    const int64_t began_at = step;
    const double loss = make().evaluate(four_batches).at("loss");
    const std::string prefix = checkpoint_prefix(path("model"), step);
    const EvaluateResult result = make().evaluate(rotating_input, {.checkpoint_path = is_named ? prefix : ""});
    EXPECT_EQ(result.global_step, began_at);
    EXPECT_EQ(result.at("loss"), loss);
    EXPECT_THAT(indexes(), ElementsAre(fmt::format("model.ckpt-{}.index", began_at + 5)));
    EXPECT_TRUE(throws<NotFound>([&] { list_variables(prefix); }, {prefix}));
  }
}

TEST_F(FaultLibrary, ATrainerThatComesAndGoesIsNotOverwritten) {
  const auto overtaken = [&] {
    std::jthread([&] { make().train(four_batches); }).join();
    return for_ever();
  };
  EXPECT_TRUE(throws<FailedPrecondition>([&] { make().train(overtaken, {.steps = 1}); }, {"Another run has trained"}));
  EXPECT_EQ(make().evaluate(four_batches).global_step, 4);
}

// Five batches of 2 rows, with `value` in the third.
InputFn rows_with(float value, const std::string& where) {
  return [=] {
    const auto column = [&](const std::string& name) {
      std::vector<float> numbers(10, 0.5F);
      if (name == where) numbers[5] = value;
      return constant(numbers);
    };
    return Dataset::from_tensor_slices(Nest::tuple({{{"x", column("x")}, {"z", column("z")}}, column("label")}))
        .batch(2);
  };
}

TEST_F(FaultLibrary, NanOnASavingStepIsNeverSavedAndItsColumnIsNamed) {
  const Estimator estimator = make({.save_checkpoints_steps = 1});
  EXPECT_TRUE(throws<NanLossDuringTraining>([&] { estimator.train(rows_with(NAN, "x")); },
                                            {"at step 3", "NaN or infinity: \"x\" in step 3."}));
  EXPECT_EQ(estimator.evaluate(four_batches).global_step, 2);
  EXPECT_TRUE(throws<NanLossDuringTraining>([&] { estimator.train(rows_with(INFINITY, "label")); },
                                            {"NaN or infinity: the labels in step"}));
}

TEST_F(FaultLibrary, SoIsOneThatReachesTheWeightsAndNotTheLoss) {
  const auto model = [](const Nest& features, const Nest& labels, Mode mode) {
    EstimatorSpec spec = line_model_with()(features, labels, mode, {}, {});
    const Variable unread = get_variable("unread", {});
    spec.train_op = group({spec.train_op, unread.assign_add(reduce_sum(features.at("z")))});
    return spec;
  };
  const Estimator estimator = make({.save_checkpoints_steps = 4}, model);
  EXPECT_TRUE(throws<NanLossDuringTraining>([&] { estimator.train(rows_with(NAN, "z")); },
                                            {"at step 4: unread has become NaN", "\"z\" 1 batch before"}));
  EXPECT_THAT(indexes(), ElementsAre("model.ckpt-0.index"));
}

}  // namespace
}  // namespace reckon
