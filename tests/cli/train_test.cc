#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "cli/workspace.h"

namespace reckon {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Train = Workspace;

const std::string kTrain = "reckon train job.yaml --model-dir model --json ";

TEST_F(Train, LearnsAndPrintsOneFlatObject) {
  const Outcome trained = ok(kTrain);
  EXPECT_THAT(trained.out, testing::MatchesRegex(R"(\{("[a-z_/]+": [-+.e0-9]+, )+"export_dir": "[a-z/0-9]+"\}.)"));
  EXPECT_EQ(trained.err, "");
  EXPECT_GT(trained["auc"], 0.9);
  EXPECT_EQ(trained["global_step"], 60);
  EXPECT_EQ(trained["train_examples"], 1200);
  EXPECT_EQ(trained["eval_examples"], 100);
  EXPECT_EQ(ok("reckon evaluate model --json")["auc"], trained["auc"]);
  EXPECT_THAT(ok("reckon evaluate model --data train.csv").out, testing::ContainsRegex("eval_examples +400"));
}

TEST_F(Train, EpochsAndStepsAreTotalsForTheFolder) {
  const double at_once = ok("reckon train job.yaml --model-dir other --json --set train.epochs=4")["average_loss"];
  EXPECT_EQ(ok(kTrain + "--set train.max_steps=25")["global_step"], 25);
  EXPECT_EQ(ok(kTrain)["train_examples"], 700);
  EXPECT_EQ(ok(kTrain)["train_examples"], 0);
  const Outcome longer = ok(kTrain + "--set train.epochs=4");
  EXPECT_EQ(longer["average_loss"], at_once);
  EXPECT_THAT(longer.err, Not(HasSubstr("note:")));
}

TEST_F(Train, EvalStepsShortenOnlyTheEvaluationAfterTraining) {
  EXPECT_EQ(ok(kTrain + "--set 'eval={steps: 2, batch_size: 10}'")["eval_examples"], 20);
  EXPECT_EQ(ok("reckon evaluate model --json")["eval_examples"], 100);
  EXPECT_EQ(ok("reckon evaluate model --json --set eval.steps=3")["eval_examples"], 30);
}

TEST_F(Train, WithoutEvalDataItOnlyTrains) {
  EXPECT_THAT(ok(kTrain + "--set data.eval=null").out, AllOf(HasSubstr("global_step"), Not(HasSubstr("loss"))));
  EXPECT_TRUE(refuses("reckon evaluate model", {"data.eval", "--data"}));
}

TEST_F(Train, ASignalSavesAndTheNextRunGoesOn) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Outcome stopped = shell(fmt::format(R"(rm -rf model
      {} --set train.epochs=1e9 &
      while [[ ! -f model/job.yaml ]] && kill -0 $!; do sleep 0.02; done
      kill -{} $!
      wait $!)",
                                              kTrain, signal));
    EXPECT_EQ(stopped.code, 128 + signal);
    const auto step = static_cast<int64_t>(ok("reckon evaluate model --json")["global_step"]);
    EXPECT_THAT(stopped.err, HasSubstr(fmt::format("saved at step {}.", step)));
    EXPECT_EQ(ok(fmt::format("{} --set 'train={{max_steps: {}}}'", kTrain, step + 1))["train_examples"], 128);
  }
}

TEST_F(Train, AJobThatIsRefusedOrFailsLeavesTheSavedOne) {
  ok(kTrain);
  const std::string saved = read("model/job.yaml");
  EXPECT_TRUE(refuses(kTrain + "--set columns.plan.num_oov_buckets=2", {"num_oov_buckets", "it is 2, and was 0"}));
  EXPECT_TRUE(refuses("reckon evaluate model --set 'model.label_vocabulary=[yes, no]'", {"does not fit"}));
  EXPECT_TRUE(refuses(kTrain + "--set data.eval=absent.csv", {"--set data.eval=absent.csv", "absent.csv"}));
  EXPECT_TRUE(refuses(kTrain + "--set data.label=city --set train.epochs=9", {"train.csv:", "label_vocabulary"}));
  EXPECT_EQ(read("model/job.yaml"), saved);
  EXPECT_THAT(ok(kTrain + "--set train.batch_size=10").err, HasSubstr("train.batch_size (20 -> 10)"));
}

TEST_F(Train, AfterAnEarlyNanAnotherModelMayTakeTheFolder) {
  EXPECT_TRUE(
      refuses(kTrain + "--set 'model.optimizer={type: sgd, learning_rate: 3e38}' --set model.loss_reduction=sum",
              {"diverged at step", "NaN", "learning rate"}));
  const Outcome mended = ok(kTrain);
  EXPECT_THAT(mended.err, HasSubstr("only the initial weights"));
  EXPECT_EQ(mended["global_step"], 60);
}

TEST_F(Train, AWrongEvalFileIsFoundBeforeTraining) {
  write("other.csv", "a,b\n1,2\n");
  EXPECT_TRUE(refuses(kTrain + "--set data.eval=other.csv", {"other.csv", "age"}));
  EXPECT_THAT(list(), Not(testing::Contains("model")));
}

TEST_F(Train, ATableTooBigForMemoryIsNamed) {
  for (const char* size : {"1000000000000", "9000000000000000000"}) {
    EXPECT_TRUE(refuses(kTrain + "--set 'columns.plan={type: hash_bucket, hash_bucket_size: " + size + "}'",
                        {"linear_model/plan/weights", size, "hash_bucket_size"}));
  }
}

TEST_F(Train, ARunThatIsKilledEndsBitForBitAsAnUnbrokenOne) {
  ok(R"(options='job.yaml --set train.epochs=1500 --set train.shuffle_buffer=50 --set run.save_checkpoints_steps=777'
        reckon train $options --model-dir unbroken
        for step in 1554 7770; do
          reckon train $options --model-dir killed --set run.keep_checkpoint_max=0 &
          until [[ -e killed/model.ckpt-$step.index ]] || ! kill -0 $!; do sleep 0.005; done
          kill -9 $! || true
          wait $! || true
        done
        reckon train $options --model-dir killed --set run.threads=1
        cmp {unbroken,killed}/model.ckpt-30000.data-00000-of-00001)");
}

TEST_F(Train, TheFolderStandsAlone) {
  write("plans.txt", "basic\nfamily\nbusiness\n");
  const Outcome trained = ok(kTrain + "--set 'columns.plan={type: vocabulary_file, vocabulary_file: plans.txt}'");
  ok("rm plans.txt job.yaml; mkdir far; mv model far/away; head -n 50 train.csv >few.csv; rm train.csv");
  EXPECT_EQ(ok("cd far; reckon evaluate away --json")["average_loss"], trained["average_loss"]);
  ok("reckon train far/away/job.yaml --model-dir far/away --set data.train=few.csv --set train.epochs=9");
}

TEST_F(Train, StatisticsAreFittedOnce) {
  write("train.csv", "age,plan,churned\n10,basic,no\n30,basic,yes\n99,basic,\n");
  ok(kTrain);
  EXPECT_THAT(read("model/job.yaml"), HasSubstr("mean: 20, stddev: 10"));
  ok(kTrain + "--set data.train=test.csv --set train.epochs=9");
  EXPECT_THAT(read("model/job.yaml"), HasSubstr("mean: 20, stddev: 10"));

  write("train.csv", "age,plan,churned\n0.1,basic,no\n0.1,basic,yes\n0.1,basic,yes\n");
  ok("rm -r model; " + kTrain);
  EXPECT_THAT(read("model/job.yaml"), HasSubstr("stddev: 1}"));
}

TEST_F(Train, GoesOnInAFolderWithoutAJob) {
  ok(kTrain + "; rm model/job.yaml");
  EXPECT_TRUE(refuses("reckon evaluate model", {"no job.yaml", "--job"}));
  EXPECT_GT(ok("reckon evaluate model --job job.yaml --json")["auc"], 0.9);
  EXPECT_TRUE(
      refuses(kTrain + "--set columns.plan.num_oov_buckets=2 --set train.max_steps=1 --set data.eval=", {"plan"}));
  EXPECT_EQ(ok(kTrain + "--set train.epochs=4")["global_step"], 80);
}

TEST_F(Train, NeverOverwritesTheUsersOwnJob) {
  EXPECT_TRUE(refuses("reckon train job.yaml --model-dir .", {"job.yaml", "another --model-dir"}));
}

TEST_F(Train, ReadsListsOfFilesAndPatternsFromAnOddFolder) {
  ok("mkdir 'a [b]'; mv *.* 'a [b]'; cd 'a [b]'; sed -i 's/train: train.csv/train: [test.csv, \"t*.csv\"]/' job.yaml");
  EXPECT_EQ(ok("reckon train 'a [b]/job.yaml' --model-dir model --json")["train_examples"], 3 * 600);
}

TEST_F(Train, OneFieldCanBeReadInSeveralWays) {
  write("job.yaml", R"(data: {train: train.csv, eval: test.csv, label: tier}
columns:
  tiers: {type: indicator, categorical_column: plan}
  plan: {type: hash_bucket, hash_bucket_size: 50}
  raw_age: {type: numeric, key: age}
  age: {type: numeric, transform: log1p, default_value: 40}
  ages: {type: bucketized, source_column: raw_age, boundaries: [30, 50]}
  visits: {type: numeric, dtype: int64, transform: standardize}
  visit_ids: {type: identity, key: visits, num_buckets: 5}
  cross: {type: crossed, keys: [{field: age}, {field: visits}, visit_ids], hash_bucket_size: 10}
model:
  type: dnn_linear_combined_classifier
  n_classes: 3
  weight_column: age
  linear_feature_columns: [cross, ages]
  dnn_feature_columns: [tiers, age, visits]
  dnn_hidden_units: [16]
  dnn_optimizer: {type: Adam, learning_rate: 0.02}
train: {max_steps: 200}
run: {tf_random_seed: 1}
)");
  EXPECT_EQ(ok(kTrain)["accuracy"], 1);
  EXPECT_TRUE(
      refuses("rm -r model; " + kTrain + "--set columns.visit_ids.num_buckets=4", {"train.csv:", "num_buckets"}));
}

TEST_F(Train, ALabelMayBeSeveralFieldsOrAList) {
  const std::string regress =
      kTrain + "--set 'model={type: linear_regressor, feature_columns: age, label_dimension: 2}' ";
  write("train.csv", "age,a,b,both\n1,1,3,1|3\n2,1,3,1|3\n3,,,\n");
  write("test.csv", "age,a,b,both\n1,1,3,1|3\n2,1,,1|?\n");
  for (const char* label : {"'data.label=[a, b]'", "data.label=both --set data.lists.both='|'"}) {
    EXPECT_EQ(ok(fmt::format("rm -rf model; {} --set data.eval=train.csv --set {}", regress, label))["label/mean"], 2);
    EXPECT_TRUE(refuses("reckon evaluate model --data test.csv", {"test.csv:3", "missing"}));
  }
}

TEST_F(Train, ABadLabelIsReportedWithItsLineAndRemedy) {
  const std::string ids = kTrain + "--set model.label_vocabulary=null ";
  EXPECT_TRUE(refuses(ids + "--set data.label=city --set model.n_classes=3", {"5 classes", "label_vocabulary"}));
  EXPECT_TRUE(refuses(ids + "--set data.label=tier --set model.n_classes=2", {"train.csv:", "\"2\"", "n_classes"}));
  ok("echo 'x,1,basic,0,c,t,1,1|1,1,1,maybe' >>train.csv");
  EXPECT_TRUE(refuses(kTrain, {"train.csv:402", "maybe", "no, yes"}));
  ok(kTrain + "--set data.max_bad_rows=1");
}

TEST_F(Train, WrongUsageAndLaterFeaturesAreToldApart) {
  EXPECT_TRUE(refuses("reckon", {"--help"}, 2));
  EXPECT_TRUE(refuses("reckon trian", {"Did you mean \"train\"?"}, 2));
  EXPECT_TRUE(refuses("reckon train job.yaml --model_dir m", {"Did you mean \"--model-dir\"?"}, 2));
  EXPECT_TRUE(refuses("reckon predict model", {"--data"}, 2));
  EXPECT_TRUE(refuses(kTrain + "--set epochs", {"KEY=VALUE"}, 2));
  EXPECT_THAT(ok("reckon predict --help").out, AllOf(HasSubstr("--keep FIELD"), HasSubstr("Examples:")));
  EXPECT_THAT(ok("reckon --version").out, testing::StartsWith("reckon "));
}

}  // namespace
}  // namespace reckon
