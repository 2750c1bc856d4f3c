#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/files.h"
#include "cli/workspace.h"
#include "replicas/mpirun.h"

namespace reckon {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Profiling = Workspace;

TEST_F(Profiling, ThePagesCommandAndProgramRun) {
  const std::string page = join_path(RECKON_SOURCE_DIR, "docs/profiling.md");
  const Outcome outcome = ok(fmt::format("source <(grep '^reckon ' '{}')", page));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("Profile of 60 steps"), ContainsRegex("csv_dataset[^\n]* 1200\n"),
                                 ContainsRegex("batch[^\n]* 60\n"), HasSubstr(" the limit")));
  EXPECT_THAT(outcome.out, AllOf(ContainsRegex("profile_trace +model/trace.json"), Not(HasSubstr("Profile of"))));
  EXPECT_THAT(read("model/trace.json"), HasSubstr(R"("cat":"checkpoint")"));
  EXPECT_EQ(ok("docs_profiling_0").out, "input profiled/trace.json\n");
}

TEST_F(Profiling, JsonStaysOneObjectAndTheModelTheSame) {
  const Outcome profiled = ok("reckon train job.yaml --model-dir a --profile --json");
  const Outcome plain = ok("reckon train job.yaml --model-dir b --json");
  EXPECT_THAT(profiled.out, testing::MatchesRegex("\\{[^\n]*\"profile_limit\": \"(input|compute)\"[^\n]*\\}\n"));
  EXPECT_THAT(plain.out + plain.err, Not(HasSubstr("rofile")));
  ok("cmp {a,b}/model.ckpt-60.data-00000-of-00001; test ! -e b/trace.json");
}

TEST_F(Profiling, EachTrainerHasItsOwn) {
  for (const std::string& start : {std::string("reckon launch --set run.sync=true"), mpirun(2) + " reckon train"}) {
    const Outcome outcome = ok(fmt::format("rm -rf model; {} job.yaml --model-dir model --profile", start));
    EXPECT_THAT(outcome.err, ContainsRegex("other processes.*other processes"));
    EXPECT_THAT(read("model/trace.json"), HasSubstr(R"("cat":"peers")"));
    EXPECT_THAT(read("model/trace-worker-0.json"), HasSubstr(R"("cat":"peers")"));
  }
}

}  // namespace
}  // namespace reckon
