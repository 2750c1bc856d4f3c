#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cli/workspace.h"

namespace reckon {
namespace {

using testing::HasSubstr;
using testing::Not;

class Fitting : public Workspace {
 protected:
  Fitting() {
    write("job.yaml", R"(data: {train: train.csv, eval: test.csv, label: churned}
columns:
  age: {type: numeric, default_value: mean, transform: [asinh, standardize, clip]}
  ages: {type: bucketized, source_column: age, num_buckets: 8}
  age_values: {type: vocabulary_list, key: age, dtype: float32}
  age_missing: {type: missing, key: age}
  plan: {type: vocabulary_list}
  id: {type: vocabulary_file}
model: {type: linear_classifier, feature_columns: [age, ages, age_values, age_missing, plan, id]}
train: {batch_size: 20, epochs: 3}
run: {tf_random_seed: 1}
)");
  }

  const std::string train = "reckon train job.yaml --model-dir model --json ";
};

TEST_F(Fitting, WhatIsLeftOutIsFittedOnceAndKeptInTheFolder) {
  const Outcome first = ok(train);
  EXPECT_GT(first["auc"], 0.95);
  EXPECT_THAT(first.err, HasSubstr("The classes are no, yes"));
  EXPECT_EQ(list("model/vocabularies").size(), 1);
  const std::string saved = read("model/job.yaml");

  write("train.csv", "id,age,plan,churned\nz,1,other,no\n");
  EXPECT_THAT(ok(train).err, Not(HasSubstr("changes")));
  EXPECT_EQ(read("model/job.yaml"), saved);
  EXPECT_TRUE(refuses(train + "--set columns.plan.min_count=5", {"columns.plan.min_count", "it is 5, and was 1"}));

  ok("rm train.csv; mv model moved");
  EXPECT_EQ(ok("reckon evaluate moved --json")["auc"], first["auc"]);
  EXPECT_EQ(ok("reckon evaluate moved --job job.yaml --json")["auc"], first["auc"]);
  EXPECT_EQ(ok("reckon predict moved --data test.csv").out,
            ok("reckon predict moved/export/final --data test.csv").out);
}

TEST_F(Fitting, ARegressorLearnsPricesInMillions) {
  std::string table = "age,price,floors\n";
  for (int i = 0; i < 400; ++i) table += fmt::format("{},{},{}\n", i % 50, 5'000'000 + i % 50 * 20'000, i % 50 * 0.01);
  write("train.csv", table);
  write("job.yaml", R"(data: {train: train.csv, eval: train.csv, label: [price, floors]}
columns: {age: {type: numeric, transform: standardize}}
model: {type: linear_regressor, feature_columns: age, label_transform: standardize}
train: {batch_size: 20, epochs: 10}
)");
  const Outcome trained = ok(train);
  EXPECT_LT(trained["rmse"], 1000);
  EXPECT_NEAR(trained["prediction/mean"], 2'745'000, 1000);
  EXPECT_THAT(read("model/job.yaml"), HasSubstr("label_mean: [54"));
  EXPECT_THAT(ok(train).err, Not(HasSubstr("changes")));
  EXPECT_EQ(ok("reckon predict model --data train.csv").out,
            ok("reckon predict model/export/final --data train.csv").out);
}

TEST_F(Fitting, AWarmStartKeepsTheIdsThatItsWeightsGoBy) {
  const double auc = ok(train)["auc"];
  const std::string warm =
      "reckon train job.yaml --json --set data.train=test.csv --set train.max_steps=1 --set "
      "model.warm_start_from=model --set model.optimizer=sgd ";
  EXPECT_NEAR(ok(warm + "--model-dir second")["auc"], auc, 0.02);
  EXPECT_EQ(list("second/vocabularies"), list("model/vocabularies"));
  EXPECT_THAT(ok(warm + "--model-dir third --set columns.plan.min_count=2").err, HasSubstr("\"plan\" are fitted anew"));
}

TEST_F(Fitting, APipeCannotBeFittedOn) {
  EXPECT_TRUE(refuses("mkfifo pipe; " + train + "--set data.train=pipe", {"columns.age.default_value", "not a pipe"}));
}

}  // namespace
}  // namespace reckon
