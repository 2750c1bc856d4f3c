#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cli/workspace.h"
#include "estimator/fixture.h"

namespace reckon {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Schedule = Workspace;

const std::string kTrain = "reckon train job.yaml --model-dir model --json ";

TEST_F(Schedule, EachCheckpointIsEvaluatedUnlessEveryStepsIsSet) {
  EXPECT_EQ(ok(kTrain + "--set run.save_checkpoints_steps=25").err, "");
  EXPECT_THAT(steps_of(path("model/eval"), "auc"), ElementsAre(25, 50, 60));
  const Outcome more =
      ok(kTrain + "--set run.save_checkpoints_steps=25 --set eval.every_steps=40 --set train.epochs=7");
  EXPECT_THAT(steps_of(path("model/eval"), "auc"), ElementsAre(25, 50, 60, 80, 120, 140));
  EXPECT_THAT(more.err, HasSubstr("eval at step 80  accuracy "));
}

TEST_F(Schedule, APipeIsEvaluatedOnce) {
  const std::string piped = "cat test.csv | " + kTrain + "--set data.eval=/dev/stdin ";
  EXPECT_EQ(ok(piped + "--set run.save_checkpoints_steps=25")["eval_examples"], 100);
  EXPECT_TRUE(refuses(piped + "--set eval.every_steps=5", {"eval.every_steps", "pipe"}));
}

TEST_F(Schedule, AJobThatStoppedEarlyStaysStoppedUntilItHasMorePatience) {
  const std::string train = kTrain +
                            "--set train.epochs=1000 --set eval.every_steps=10 --set eval.keep_best.metric=auc "
                            "--set 'train.early_stopping={metric: auc, patience: 2, min_delta: 1}' ";
  const Outcome first = ok(train);
  EXPECT_EQ(first["global_step"], 30);
  EXPECT_THAT(first.err, HasSubstr("Stopped early, at step 30: auc was "));
  ok("reckon evaluate model --data train.csv");
  EXPECT_THAT(steps_of(path("model/eval"), "auc"), ElementsAre(10, 20, 30));

  const Outcome again = ok(train);
  EXPECT_EQ(again["train_examples"], 0);
  EXPECT_THAT(again.err, AllOf(HasSubstr("stays stopped"), Not(HasSubstr("finished"))));
  EXPECT_EQ(ok(train + "--set train.early_stopping.patience=4")["global_step"], 50);
  EXPECT_NEAR(ok("reckon evaluate model/best --job model/job.yaml --json")["auc"],
              best_checkpoints(path("model")).at(0).value, 1e-6);
}

TEST_F(Schedule, TheBestCheckpointsAreNeverRankedOnOtherRows) {
  const std::string train = kTrain + "--set eval.every_steps=10 --set eval.keep_best.metric=auc ";
  ok(train + "; head -n 9 test.csv >few.csv; cp test.csv copy.csv");
  EXPECT_TRUE(refuses(train + "--set data.eval=few.csv", {"data.eval has changed", "model/best", "Move"}));
  EXPECT_TRUE(refuses(train + "--set eval.steps=1", {"eval.steps has changed"}));
  ok(train + "--set data.eval=copy.csv");
  ok(train + "; mkdir far; mv model job.yaml *.csv far; cd far; " + train);
  ok("cd far; rm -r model/best; " + train + "--set data.eval=few.csv");
}

TEST_F(Schedule, AJobKeepsItsCountOfEpochsOnOtherFiles) {
  ok(kTrain);
  EXPECT_EQ(ok(kTrain + "--set data.train=test.csv --set train.epochs=4")["train_examples"], 100);
}

TEST_F(Schedule, MistakesAreRefusedBeforeAnythingIsWritten) {
  const auto stopping = [](const std::string& value) { return kTrain + "--set 'train.early_stopping=" + value + "' "; };
  EXPECT_TRUE(refuses(stopping("{metric: acuracy, patience: 1}"), {"early_stopping", "\"acuracy\"", "accuracy, "}));
  EXPECT_TRUE(refuses(stopping("{metric: prediction/mean, patience: 1}"), {"early_stopping", "goal"}));
  EXPECT_TRUE(refuses(stopping("{metric: auc}"), {"patience is missing"}));
  EXPECT_TRUE(refuses(stopping("3"), {"must be a map"}));
  EXPECT_TRUE(refuses(stopping("{patience: 1}") + "--set data.eval=null", {"data.eval"}));
  EXPECT_TRUE(refuses(kTrain + "--set model.warm_start_from=absent", {"warm_start_from", "no checkpoint"}));
  EXPECT_THAT(list(), Not(testing::Contains("model")));
  EXPECT_THAT(ok(stopping("{metric: auc, patience: 1, goal: min}")).err, HasSubstr("a better model has a higher auc"));
}

TEST_F(Schedule, KillsChangeNeitherTheEvaluationsNorTheBestCheckpoints) {
  ok(R"(options='job.yaml --set train.epochs=15 --set eval.every_steps=20 --set run.keep_checkpoint_max=1
                 --set eval.keep_best.keep=3'
        reckon train $options --model-dir unbroken
        for lines in 1 2 3; do
          : > log
          reckon train $options --model-dir killed 2> log &
          until (( $(grep -c eval log) >= lines )) || ! kill -0 $!; do sleep 0.002; done
          kill -9 $! || true
          wait $! || true
        done
        reckon train $options --model-dir killed
        diff -r {unbroken,killed}/best)");
  std::vector<int64_t> steps = steps_of(path("killed/eval"), "auc");
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());  // A finished job evaluates its last step again.
  EXPECT_EQ(steps, steps_of(path("unbroken/eval"), "auc"));
}

TEST_F(Schedule, AWarmStartTakesTheWeightsAndIsThenForgotten) {
  const double trained = ok("reckon train job.yaml --model-dir first --json")["average_loss"];
  const std::string frozen = "--set train.max_steps=1 --set 'model.optimizer={type: sgd, learning_rate: 0}' ";
  EXPECT_EQ(ok(kTrain + frozen + "--set model.warm_start_from=first")["average_loss"], trained);
  EXPECT_THAT(read("model/job.yaml"), HasSubstr(path("first")));

  write("old.txt", "basic\nfamily\nbusiness\n");
  write("new.txt", "business\nbasic\nfamily\n");
  const Outcome moved = ok("reckon train job.yaml --model-dir moved --json " + frozen +
                           "--set 'columns.plan={type: vocabulary_file, vocabulary_file: new.txt}' "
                           "--set 'model.warm_start_from={ckpt_to_initialize_from: first, vars_to_warm_start: linear, "
                           "var_name_to_vocab_info: {linear/linear_model/plan/weights: "
                           "{new_vocab: new.txt, old_vocab: old.txt}}}'");
  EXPECT_EQ(moved["average_loss"], trained);

  const Outcome later = ok("rm -r first *.txt; reckon train moved/job.yaml --model-dir moved --set train.max_steps=2");
  EXPECT_THAT(later.err, Not(HasSubstr("note:")));
  EXPECT_THAT(ok(kTrain + frozen + "--set model.warm_start_from=moved").err, HasSubstr("has no effect"));
}

TEST_F(Workspace, EachScheduleOfAJobSetsTheRate) {
  const auto loss_with = [&](std::string_view rate) {
    return ok(
        fmt::format("rm -rf model; reckon train job.yaml --model-dir model --json --set export=false "
                    "--set 'model.optimizer={{type: sgd, learning_rate: {}}}'",
                    rate))["average_loss"];
  };
  const double steady = loss_with("0.1");
  EXPECT_EQ(
      loss_with(
          "{type: exponential_decay, initial_learning_rate: 0.1, decay_steps: 99, decay_rate: 0, staircase: true}"),
      steady);
  EXPECT_EQ(loss_with("{type: cosine_decay, initial_learning_rate: 0.1, decay_steps: 5, alpha: 1}"), steady);
  for (const char* falling :
       {"type: inverse_time_decay, decay_steps: 1, decay_rate: 1", "type: polynomial_decay, decay_steps: 9",
        "type: cosine_decay_restarts, first_decay_steps: 5, m_mul: 0.5"}) {
    EXPECT_GT(loss_with(fmt::format("{{initial_learning_rate: 0.1, {}}}", falling)), steady + 0.05) << falling;
  }
  EXPECT_TRUE(
      refuses("reckon train job.yaml --model-dir other --set 'model.optimizer.learning_rate={type: cosine_decay, "
              "initial_learning_rate: 1}'",
              {"decay_steps is missing"}));
}

TEST_F(Workspace, ANetworkThatStartsLateAddsNothingUntilThen) {
  const auto loss_of = [&](std::string_view keys) {
    return ok(
        fmt::format("rm -rf model; reckon train job.yaml --model-dir model --json --set export=false --set 'model={{"
                    "type: dnn_linear_combined_classifier, linear_feature_columns: plan, {}}}'",
                    keys))["average_loss"];
  };
  const std::string network =
      "dnn_feature_columns: age, dnn_hidden_units: 8, dnn_optimizer: {type: adam, learning_rate: 0.05}";
  const double linear = loss_of("");
  EXPECT_EQ(loss_of(network + ", dnn_start_step: 60"), linear);
  EXPECT_LT(loss_of(network + ", dnn_start_step: 20"), linear - 0.05);
}

TEST_F(Workspace, AJobWithAHoldoutResumesBitForBit) {
  ok("t='reckon train job.yaml --set data.holdout=0.25 --set train.shuffle_buffer=50 --model-dir';"
     "$t whole; $t parts --set train.max_steps=20; $t parts; cmp {whole,parts}/model.ckpt-45.data*");
}

}  // namespace
}  // namespace reckon
