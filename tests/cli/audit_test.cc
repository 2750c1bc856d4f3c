#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>

#include "cli/workspace.h"

namespace reckon {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Audit : public Workspace {
 protected:
  void write_rows(std::string_view name, std::string text, int rows,
                  const std::function<std::string(int)>& line) const {
    for (int row = 0; row < rows; ++row) text += '\n' + line(row);
    write(name, text + '\n');
  }

  // Half of the ages are missing, and a fifth of the plans are misspelled.
  void write_flawed() const {
    write_rows("flawed.csv", "age,plan,churned", 200, [](int row) {
      return fmt::format("{},{},{}", row % 2 == 0 ? "None" : "30", row % 5 == 0 ? "Basic" : "family",
                         row % 3 == 0 ? "yes" : "no");
    });
  }

  static constexpr std::string_view kTold =
      "note: {0}: \"age\" is missing in 50% of the rows.\n"
      "warning: {0}: 20% of the values of \"plan\" are out of its vocabulary, such as \"Basic\". If that means "
      "\"basic\", mend it or map it with data.replace.\n";
};

TEST_F(Audit, EachCommandTellsOfMissingAndUnknownValues) {
  write_flawed();
  EXPECT_EQ(ok("reckon train job.yaml --model-dir model; reckon predict model --data test.csv").err, "");
  for (const char* command : {"evaluate model", "predict model", "predict model/export/final"}) {
    EXPECT_EQ(ok(fmt::format("reckon {} --data flawed.csv", command)).err, fmt::format(kTold, "flawed.csv")) << command;
  }
  EXPECT_EQ(ok("cat flawed.csv | reckon predict model --data /dev/stdin").err, fmt::format(kTold, "/dev/stdin"));
}

TEST_F(Audit, TrainingTellsOnceHoweverOftenOrLittleItReads) {
  write_flawed();
  const std::string told = fmt::format(kTold, path("flawed.csv"));
  for (const char* change : {"data.train=flawed.csv", "data.eval=flawed.csv --set eval.every_steps=7"}) {
    const std::string err =
        ok(fmt::format("rm -rf model; reckon train job.yaml --model-dir model --set {}", change)).err;
    EXPECT_THAT(err, HasSubstr(told));
    EXPECT_EQ(err.find("is missing"), err.rfind("is missing"));
  }
  write_rows("long.csv", "age,plan,churned", 100'000, [](int) { return "30,gold,no"; });
  EXPECT_THAT(ok("reckon train job.yaml --model-dir brief --set data.train=long.csv --set train.max_steps=1").err,
              HasSubstr(R"(100% of the values of "plan" are out of its vocabulary, such as "gold". The model cannot)"));
}

TEST_F(Audit, AFieldThatGoesBadLateCounts) {
  write_rows("late.csv", "age,plan", 40'000, [](int row) { return row < 38'000 ? "30,basic" : ",gold"; });
  EXPECT_THAT(
      ok("reckon train job.yaml --model-dir model; reckon predict model --data late.csv").err,
      AllOf(ContainsRegex(R"("age" is missing in [456]% of the rows \(100% in a stretch from late.csv:380..\))"),
            ContainsRegex(R"([456]% of the values of "plan" .* \(100% in a stretch from late.csv:380..\))")));
}

TEST_F(Audit, RareUnknownValuesGetOnlyANotice) {
  write_rows("tail.csv", "age,plan", 100,
             [](int row) { return row % 10 < 7 ? "30,basic" : fmt::format("30,p{}", row); });
  EXPECT_THAT(
      ok("reckon train job.yaml --model-dir model; reckon predict model --data tail.csv").err,
      HasSubstr(R"(note: tail.csv: rare values that are out of vocabulary make up 30% of "plan" (such as "p17").)"));
}

TEST_F(Audit, ManyFieldsShareALine) {
  std::string header = "y", columns, names;
  for (int i = 0; i < 20; ++i) {
    header += fmt::format(",f{}", i);
    names += fmt::format("f{}, ", i);
    columns += fmt::format(
        "  f{}: {{type: {}}}\n", i,
        i % 2 == 0 ? "vocabulary_list, vocabulary_list: [1, 2]" : "identity, num_buckets: 3, default_value: 0");
  }
  write_rows("wide.csv", header, 30, [](int row) {
    std::string line = std::to_string(row);
    for (int i = 0; i < 20; ++i) line += row % 3 == 0 ? "," : row % 3 == 1 ? ",1" : ",7";
    return line;
  });
  write("wide.yaml", fmt::format("data: {{train: wide.csv, label: y}}\ncolumns:\n{}train: {{epochs: 1}}\n"
                                 "model: {{type: linear_regressor, feature_columns: [{}]}}\n",
                                 columns, names));
  const std::string err = ok("reckon train wide.yaml --model-dir model").err;
  EXPECT_EQ(std::ranges::count(err, '\n'), 5) << err;
  EXPECT_THAT(err, AllOf(HasSubstr(R"("f1" in 33%, "f10" in 33%)"), HasSubstr("and 12 more fields likewise."),
                         HasSubstr(R"(50% of the values of "f1" are out of its vocabulary, such as "7")")));
}

TEST_F(Audit, AColumnThatGivesTheLabelAwayIsNamedOnce) {
  write_rows("leaky.csv", "age,plan,churned", 200,
             [](int row) { return fmt::format("{},{}", 20 + row % 7, row % 3 == 0 ? "basic,yes" : "family,no"); });
  const std::string err =
      ok("cp leaky.csv train.csv; cp leaky.csv test.csv; reckon train job.yaml --model-dir model").err;
  EXPECT_THAT(err,
              AllOf(HasSubstr(R"(: "plan" alone gives the label in 100% of the rows)"), Not(HasSubstr("\"age\""))));
  EXPECT_EQ(std::ranges::count(err, '\n'), 1) << err;
  EXPECT_THAT(ok("reckon evaluate model --data leaky.csv").err, HasSubstr(R"(warning: leaky.csv: "plan" alone)"));
}

TEST_F(Audit, PredictNamesAllTheFieldsThatATableLacks) {
  write("other.csv", "id,aeg\n1,30\n");
  ok("reckon train job.yaml --model-dir model");
  for (const char* folder : {"model", "model/export/final"}) {
    EXPECT_TRUE(refuses(fmt::format("reckon predict {} --data other.csv --keep key", folder),
                        {"other.csv has no field", "\"age\"", "\"plan\"", "\"key\"", "It has id, aeg"}));
  }
}

}  // namespace
}  // namespace reckon
