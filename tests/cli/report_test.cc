#include <gmock/gmock.h>

#include "cli/workspace.h"

namespace reckon {
namespace {

using testing::HasSubstr;
using testing::Not;
using Report = Workspace;

TEST_F(Report, TrainPointsToACommandThatAddsOnlyThePage) {
  const std::string hint = ok("reckon train job.yaml --model-dir \"it's mine\"").hint;
  const std::string before = ok("find it* -type f | sort | xargs -d '\\n' cksum").out;
  const Outcome outcome = ok(hint.substr(hint.find("reckon")));
  EXPECT_EQ(outcome.out, "it's mine/report.html\n");
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(ok("mv it*/report.html .; find it* -type f | sort | xargs -d '\\n' cksum").out, before);
  EXPECT_THAT(read("report.html"), HasSubstr("100 rows of test.csv"));
  EXPECT_THAT(ok("cat train.csv | reckon report it* --data /dev/stdin --output -").out, HasSubstr("400 rows of stdin"));
}

TEST_F(Report, WithoutItsTablesItShowsWhatTheFolderHolds) {
  ok("reckon train job.yaml --model-dir model; rm train.csv; mv test.csv moved.csv");
  EXPECT_THAT(ok("reckon report model").err, HasSubstr("name a table with --data"));
  const std::string page = read("model/report.html");
  for (const char* part : {"data-metric=\"auc_exact\"", "data-chart=\"loss\"", "data-chart=\"weights\"", "test.csv"}) {
    EXPECT_THAT(page, HasSubstr(part));
  }
  EXPECT_THAT(page, Not(HasSubstr("data-chart=\"roc\"")));
  EXPECT_EQ(ok("reckon report model --data moved.csv --output page --json").out, "{\"report\": \"page\"}\n");
  EXPECT_THAT(read("page"), testing::AllOf(HasSubstr("data-chart=\"roc\""), HasSubstr("11 fields in <bdi>moved.csv")));
}

TEST_F(Report, AFolderWithoutAJobTakesOne) {
  ok("reckon train job.yaml --model-dir model --set model.compat=v1; rm -r model/job.yaml model/eval model/events*");
  EXPECT_TRUE(refuses("reckon report model", {"--job"}));
  EXPECT_THAT(ok("reckon report model --job job.yaml --output -").out, HasSubstr("<bdi>basic</bdi>"));
  EXPECT_TRUE(
      refuses("rm *.csv; reckon report model --job job.yaml --set columns.age.transform=none --set "
              "'columns.plan.vocabulary_list=[basic]'",
              {"does not fit", "plan/weights"}));
}

TEST_F(Report, BadRequestsAreRefusedAndLoseNothing) {
  EXPECT_TRUE(refuses("reckon report model", {"There is no folder model"}));
  ok("reckon train job.yaml --model-dir model; echo kept > model/report.html; cut -d, -f1-10 test.csv > "
     "unlabelled.csv");
  EXPECT_TRUE(refuses("reckon report model --data absent.csv", {"absent.csv"}));
  EXPECT_TRUE(refuses("reckon report model --data unlabelled.csv", {"churned"}));
  EXPECT_TRUE(refuses("reckon report model --output train.csv", {"would overwrite train.csv"}));
  EXPECT_TRUE(refuses("reckon report model --output model", {"model/report.html"}));
  EXPECT_TRUE(refuses("reckon report model/export/final", {"is an export"}));
  EXPECT_EQ(read("model/report.html"), "kept\n");
}

}  // namespace
}  // namespace reckon
