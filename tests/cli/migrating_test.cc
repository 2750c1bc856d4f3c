// The command on folders without a job.yaml, as TensorFlow leaves them.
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
  EXPECT_EQ(ok("reckon evaluate m --job job.yaml --json")["average_loss"], first["average_loss"]);
  EXPECT_NEAR(first["loss"], 100 * first["average_loss"], 1e-3);
  ok("reckon predict m --job job.yaml --data test.csv");

  const auto names = list_variables(path("m"));
  EXPECT_TRUE(names.contains("linear/linear_model/plan/weights/part_0/Ftrl_1"));
  const Outcome second = ok("reckon train job.yaml --model-dir m --json");
  EXPECT_THAT(second.err, HasSubstr("set model.compat to v1"));
  EXPECT_EQ(second["global_step"], 2 * first["global_step"]);
  EXPECT_EQ(list_variables(path("m")), names);
  EXPECT_THAT(ok("reckon train job.yaml --model-dir m --set model.compat=v1 --set train.epochs=4").err,
              Not(HasSubstr("slots")));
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
