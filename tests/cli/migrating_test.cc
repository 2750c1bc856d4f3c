// The command on folders without a job.yaml, as TensorFlow leaves them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cli/workspace.h"
#include "reckon/checkpoint/checkpoint.h"
#include "reckon/saved_model/predictor.h"

namespace reckon {
namespace {

using testing::HasSubstr;
using testing::Not;

using Migrating = Workspace;

TEST_F(Migrating, AJobGoesOnInAV1FolderAndSaysWhatDiffers) {
  const Outcome first =
      ok("reckon train job.yaml --model-dir m --set model.compat=v1 --json; rm m/job.yaml m/*.reckon");
  EXPECT_TRUE(refuses("reckon evaluate m", {"no job.yaml", "--job"}));
  EXPECT_EQ(ok("reckon evaluate m --job job.yaml --set model.compat=v2 --json")["loss"], first["average_loss"]);
  EXPECT_NEAR(first["loss"], 100 * first["average_loss"], 1e-3);
  ok("reckon predict m --job job.yaml --data test.csv");

  const auto names = list_variables(path("m"));
  EXPECT_TRUE(names.contains("linear/linear_model/plan/weights/part_0/Ftrl_1"));
  const Outcome second = ok("reckon train job.yaml --model-dir m --set model.compat=v2 --json");
  EXPECT_THAT(second.err, HasSubstr("set model.compat to v1"));
  EXPECT_EQ(second["global_step"], 2 * first["global_step"]);
  EXPECT_EQ(list_variables(path("m")), names);
  EXPECT_THAT(ok("reckon train job.yaml --model-dir m --set model.compat=v1 --set train.epochs=4").err,
              Not(HasSubstr("slots")));
}

TEST_F(Migrating, AJobWithoutCompatTakesTheFoldersVersion) {
  for (const std::string optimizer : {"ftrl", "sgd"}) {
    for (const std::string version : {"v1", "v2"}) {
      const std::string train = "reckon train job.yaml --json --set model.optimizer=" + optimizer;
      const std::string told = fmt::format("{} --set model.compat={}", train, version);
      const Outcome first = ok("rm -rf m n; " + told + " --model-dir m; rm m/job.yaml m/*.reckon; cp -r m n");
      const Outcome evaluated = ok("reckon evaluate m --job job.yaml --json");
      EXPECT_EQ(evaluated["loss"], first["loss"]);
      EXPECT_EQ(evaluated.err.find("model.compat is taken to be v1") != std::string::npos, version == "v1");
      // The second run finds the job.yaml of the first.
      for (const std::string epochs : {" --set train.epochs=1", " --set train.epochs=2"}) {
        EXPECT_EQ(ok(train + epochs + " --model-dir m")["loss"], ok(told + epochs + " --model-dir n")["loss"]);
      }
    }
  }
}

TEST_F(Migrating, AJobThatLeavesWeightsUnusedIsRefused) {
  ok("reckon train job.yaml --model-dir m; rm m/job.yaml m/*.reckon");
  for (const std::string command : {"evaluate m --job job.yaml", "predict m --job job.yaml --data test.csv",
                                    "export m --job job.yaml --to e", "train job.yaml --model-dir m"}) {
    EXPECT_TRUE(refuses("reckon " + command + " --set 'model.feature_columns=[age]'",
                        {"does not fit", "linear/linear_model/plan/weights", "all the columns"}));
  }
  ok("test ! -e m/job.yaml");

  write("job.yaml", R"(data: {train: train.csv, eval: test.csv, label: spend}
columns: {age: {type: numeric}}
model: {type: dnn_regressor, feature_columns: [age], hidden_units: [3, 3]}
)");
  const std::string whole = " --set model.batch_norm=true";
  ok("reckon train job.yaml --model-dir d" + whole + "; rm d/job.yaml; reckon evaluate d --job job.yaml" + whole);
  EXPECT_TRUE(refuses("reckon evaluate d --job job.yaml", {"batchnorm_0/moving_mean", "Set model.batch_norm to true"}));
  EXPECT_TRUE(refuses("reckon evaluate d --job job.yaml --set 'model.hidden_units=[3]'" + whole, {"hiddenlayer_1"}));
}

TEST_F(Migrating, SaysWhatTheFolderWasTrainedWith) {
  ok("reckon train job.yaml --model-dir m; rm m/job.yaml m/*.reckon; cp -r m n");
  EXPECT_TRUE(refuses("reckon train job.yaml --model-dir m --set model.optimizer=adam",
                      {"has no training/Adam/", "it has training/Ftrl/", "Use the optimizer"}));
  EXPECT_TRUE(refuses("reckon evaluate m/model.ckpt-60 --job job.yaml", {"is one checkpoint", "its folder"}));
  EXPECT_THAT(ok("reckon train job.yaml --model-dir m --set model.optimizer.learning_rate=0.5").err,
              HasSubstr("training/Ftrl/learning_rate 0.2, which TensorFlow would keep"));
  EXPECT_THAT(ok("reckon train job.yaml --model-dir n").err, Not(HasSubstr("learning_rate")));
}

TEST_F(Migrating, ANumericColumnTakesItsElementsFromSeveralFields) {
  write("job.yaml", R"(data: {train: train.csv, eval: test.csv, label: spend}
columns:
  x: {type: numeric, fields: [visits, age], transform: standardize}
model: {type: linear_regressor, feature_columns: [x]}
)");
  ok("reckon train job.yaml --model-dir m");
  const std::string folder = ok("ls -d \"$PWD\"/m/export/final/* | tr -d '\\n'").out;
  EXPECT_EQ(ok("reckon predict m --data test.csv").out, ok("reckon predict " + folder + " --data test.csv").out);
  EXPECT_EQ(Predictor(folder).signatures().at("raw:predict").inputs.at("x").shape, Shape({-1, 2}));
  EXPECT_EQ(list_variables(path("m")).at("linear/linear_model/x/weights"), Shape({2, 1}));
  EXPECT_THAT(read("m/job.yaml"), testing::ContainsRegex("mean: .[12]\\.[0-9]+, [45][0-9]\\."));
  EXPECT_TRUE(refuses("reckon evaluate m --set 'columns.x.fields=[age, visits]'", {"fields does not fit"}));
  EXPECT_TRUE(refuses("reckon train job.yaml --model-dir n --set 'data.replace={age: {1: 2}}'", {"a plain number"}));
  EXPECT_TRUE(refuses("reckon train job.yaml --model-dir n --set columns.x.shape=3", {"but fields lists 2"}));
  EXPECT_TRUE(
      refuses("reckon train job.yaml --model-dir n --set 'columns.x.fields=[age, spend]'", {"reads the label"}));
  EXPECT_TRUE(refuses("reckon train job.yaml --model-dir n --set 'columns.x.fields=[age, plan]'",
                      {"train.csv:2", "\"plan\"", "not a number"}));
}

}  // namespace
}  // namespace reckon
