#include <gmock/gmock.h>

#include "cli/workspace.h"

namespace reckon {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

class Predict : public Workspace {
 protected:
  void SetUp() override { ok("reckon train job.yaml --model-dir model --set model.weight_column=spend"); }
};

TEST_F(Predict, GivesTensorFlowsKeysForEachRowInOrder) {
  write("new.csv", "plan,age\nbasic,79\nfamily,20\n");
  EXPECT_THAT(ok("reckon predict model --data new.csv").out,
              testing::MatchesRegex("all_class_ids_0,all_class_ids_1,all_classes_0,all_classes_1,class_ids,classes,"
                                    "logistic,logits,probabilities_0,probabilities_1\n"
                                    "0,1,no,yes,1,yes(,[-.e0-9]+){4}\n0,1,no,yes,0,no(,[-.e0-9]+){4}\n"));
  ok("reckon predict model --data new.csv --keep age --output out.jsonl");
  EXPECT_THAT(read("out.jsonl"), StartsWith(R"({"age": "79", "all_class_ids": [0, 1], "all_classes": ["no", "yes"], )"
                                            R"("class_ids": [1], "classes": ["yes"], "logistic": [0.)"));
  ok("reckon predict model --data train.csv --keep id --set eval.batch_size=7 | cut -d, -f1 | cmp - <(cut -d, -f1 "
     "train.csv)");
}

TEST_F(Predict, KeepsCellsAsTheyAre) {
  write("new.csv", "id,plan,age,logits\nNA,basic,007,\n\"a,\"\"b\",basic,?,\ncaf\xE9 \xC3\xA9\x01,basic,1,\n");
  EXPECT_THAT(ok("reckon predict model --data new.csv --keep id --keep age --keep id").out,
              AllOf(StartsWith("id,age,all"), HasSubstr("\nNA,007,"), HasSubstr("\n\"a,\"\"b\",?,")));
  EXPECT_THAT(ok("reckon predict model --data new.csv --keep id --json").out,
              AllOf(HasSubstr(R"("a,\"b")"), HasSubstr("\"café \xC3\xA9\\u0001\"")));
  EXPECT_TRUE(refuses("reckon predict model --data new.csv --keep logits", {"--keep \"logits\" clashes"}));
  EXPECT_TRUE(refuses("reckon predict model --data new.csv --keep idd", {"idd", "\"id\""}));
}

TEST_F(Predict, AFileWithoutAHeaderMayLackTheLabel) {
  for (const char* rows : {"79,basic\n", "79,yes,basic\n"}) {
    write("new.csv", rows);
    EXPECT_THAT(ok("reckon predict model --data new.csv --set 'data.names=[age, churned, plan]'").out,
                ContainsRegex(",1,yes,"));
  }
}

TEST_F(Predict, ARowOfMissingValuesGetsAResultUnlessItEndsTheFile) {
  write("new.csv", "age,plan\n,\n79,basic\n\n,\n,\n20,family\n,\n,\n");
  const Outcome outcome = ok("reckon predict model --data new.csv --keep age | cut -d, -f1");
  EXPECT_EQ(outcome.out, "age\n\n79\n\n\n20\n");
  EXPECT_THAT(outcome.err, HasSubstr("new.csv:8"));
}

TEST_F(Predict, AFileNeedNotBeLaidOutAsTheJobsOwn) {
  ok(R"(for name in train test; do (echo 2,no,names; tail -n +2 $name.csv | cut -d, -f2,3,11) >own-$name.csv; done
        reckon train job.yaml --model-dir own --set 'data={train: own-train.csv, eval: own-test.csv, label: churned,
                                                          names: [age, plan, churned], skip_rows: 1}')");
  for (const char* rows : {"2,no,names\n79,basic,yes\n20,family,no\n", "79,basic\n20,family\n",
                           "id;plan;age\n1;basic;79\n2;family;20\n"}) {
    write("new.csv", rows);
    EXPECT_EQ(ok("reckon predict own --data new.csv --keep age | cut -d, -f1").out, "age\n79\n20\n") << rows;
  }
  write("new.csv", "79,basic,yes\n20,family,no\n");
  EXPECT_EQ(ok("reckon evaluate own --data new.csv --json")["eval_examples"], 2);
  EXPECT_EQ(ok("reckon evaluate own --data new.csv --json --set data.skip_rows=1")["eval_examples"], 1);
}

TEST_F(Predict, AResultThatIsNotFiniteIsPointedOut) {
  ok("reckon train job.yaml --model-dir steep --set 'columns.age={type: numeric, transform: standardize, mean: 50, "
     "stddev: 0.01}'");
  write("new.csv", "age,plan\n1,basic\n3e38,basic\n");
  const Outcome outcome = ok("reckon predict steep --data new.csv");
  EXPECT_THAT(outcome.err, HasSubstr("row 2 is NaN or infinite"));
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("-nan")));
}

TEST_F(Predict, TheOutputAppearsWholeOrNotAtAll) {
  write("out.csv", "earlier\n");
  ok("cp train.csv bad.csv; echo short,row >>bad.csv");
  const std::vector<std::string> before = list();
  EXPECT_TRUE(
      refuses("reckon predict model --data bad.csv --output out.csv --set eval.batch_size=8 --set data.max_bad_rows=5",
              {"bad.csv:402"}));
  EXPECT_EQ(list(), before);
  EXPECT_TRUE(refuses("reckon predict model --data 't*.csv' --output ./test.csv", {"overwrite the input"}));
  EXPECT_TRUE(refuses("reckon predict model --data test.csv --output model/job.yaml", {"own job.yaml"}));
  EXPECT_TRUE(refuses("reckon predict model --data test.csv --output out.parquet", {"not as .parquet"}, /*code=*/2));
  ok("reckon predict model --data test.csv --output /dev/stdout >>out.csv");
  EXPECT_THAT(read("out.csv"), StartsWith("earlier\nall_class_ids_0"));
}

TEST_F(Predict, AClosedPipeIsQuietAndAFullDiskIsNot) {
  EXPECT_EQ(ok("reckon predict model --json $(printf -- '--data train.csv %.0s' {1..20}) | head -n 1").err, "");
  EXPECT_TRUE(refuses("reckon predict model --data test.csv >/dev/full", {"standard output"}));
  EXPECT_TRUE(refuses("reckon evaluate model >/dev/full", {"standard output"}));
}

TEST_F(Predict, AFolderWithoutAModelSaysWhatToDo) {
  EXPECT_TRUE(refuses("reckon predict absent --data test.csv", {"no folder absent", "reckon train"}));
  EXPECT_TRUE(refuses("reckon predict . --data test.csv", {"no checkpoint", "reckon train"}));
}

}  // namespace
}  // namespace reckon
