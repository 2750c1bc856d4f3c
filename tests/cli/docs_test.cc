#include <fmt/format.h>
#include <gmock/gmock.h>

#include <vector>

#include "base/files.h"
#include "cli/workspace.h"
#include "replicas/mpirun.h"

namespace reckon {
namespace {

using Docs = Workspace;

std::vector<std::string> fenced_blocks(std::string_view page, std::string_view language) {
  const std::string text = read_file(join_path(RECKON_SOURCE_DIR, page));
  const std::string fence = fmt::format("```{}\n", language);
  std::vector<std::string> blocks;
  for (size_t start = text.find(fence); start != std::string::npos; start = text.find(fence, start)) {
    start += fence.size();
    blocks.push_back(text.substr(start, text.find("```", start) - start));
  }
  EXPECT_FALSE(blocks.empty()) << page;
  return blocks;
}

TEST_F(Docs, EachJobTrainsAndPredicts) {
  for (const char* page : {"README.md", "docs/job-file.md"}) {
    for (const std::string& job : fenced_blocks(page, "yaml")) {
      write("job.yaml", job);
      ok("rm -rf model; reckon train job.yaml --model-dir model; reckon predict model --data test.csv");
    }
  }
}

TEST_F(Docs, TheCommandsRunInOrder) {
  write("job.yaml", fenced_blocks("docs/job-file.md", "yaml").at(0));
  for (const std::string& script : fenced_blocks("docs/command.md", "sh")) ok(script);
}

TEST_F(Docs, TheClustersCommandsRun) { ok(fenced_blocks("docs/cluster.md", "sh").at(0)); }

TEST_F(Docs, AClusterTrainsOverTls) {
  EXPECT_THAT(ok(fenced_blocks("docs/tf-config.md", "sh").at(0)).out, testing::HasSubstr("auc"));
}

TEST_F(Docs, AModelIsInferred) {
  for (const std::string& script : fenced_blocks("docs/inference.md", "sh")) ok(script);
}

TEST_F(Docs, TheReportsCommandsRun) {
  EXPECT_THAT(ok(fenced_blocks("docs/report.md", "sh").at(0)).out,
              testing::EndsWith("model/report.html\non-train.html\n"));
}

TEST_F(Docs, TheLibrarysProgramsLearn) {
  for (size_t i = 0; i < fenced_blocks("docs/library.md", "cpp").size(); ++i) {
    EXPECT_THAT(ok(fmt::format("docs_library_{}", i)).out, testing::ContainsRegex("^(auc|accuracy) (0\\.9|1\n)"));
  }
}

TEST_F(Docs, TheGuidesProgramLearnsAndPrintsWhatItSays) {
  const std::string out = ok("docs_guide_0 units=8").out;
  EXPECT_THAT(out, testing::ContainsRegex("^accuracy (0\\.9|1\n)"));
  EXPECT_THAT(out, testing::ContainsRegex("\n(2|1\\.99|2\\.00)[0-9]*\n6\n\\[2, 4]\n$"));
}

// In place of TensorFlow's folder and tables, which are not ours to keep here, ones of the same form.
TEST_F(Docs, TheMigrationsCommandsAndProgramRun) {
  write("iris.yaml", fenced_blocks("docs/migrating.md", "yaml").at(0));
  write("iris_training.csv", "3,4,setosa,versicolor,virginica\n5,3.4,1.5,0.2,0\n6,2.8,4.3,1.3,1\n6.6,3,5.6,2,2\n");
  ok("cp iris_training.csv iris_test.csv; reckon train iris.yaml --model-dir iris --set train.max_steps=2000; "
     "rm iris/job.yaml iris/*.reckon");
  const Outcome outcome = ok(fenced_blocks("docs/migrating.md", "sh").at(0));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("global_step +2000.*global_step +2500"));
  EXPECT_THAT(ok("docs_migrating_0").out, testing::HasSubstr("line/bias/Adam\n"));
}

TEST_F(Docs, TheDevicesPagesCommandsAndProgramRun) {
  for (const std::string& script : fenced_blocks("docs/devices.md", "sh")) {
    ok(fmt::format("rm -rf model; mpirun() {{ {} \"${{@:3}}\"; }}; {}", mpirun(2), script));
  }
  EXPECT_THAT(ok("docs_devices_0").out, testing::StartsWith("loss 0.1"));
}

TEST_F(Docs, TheGpuPagesProgramKeepsItsTableOnTheCpu) {
  const Outcome outcome = ok("docs_gpu_0 sim:0");
  EXPECT_EQ(outcome.out, "20\n");
  EXPECT_THAT(outcome.err,
              testing::AllOf(testing::HasSubstr("(ApplySparse): cpu:0"), testing::HasSubstr("(ApplyDense): sim:0")));
}

TEST_F(Docs, TheTpuPagesProgramLearns) {
  EXPECT_THAT(ok("docs_tpu_0").out, testing::ContainsRegex("^accuracy (0\\.9|1\n)"));
}

TEST_F(Docs, TheServingPagesProgramPredicts) { EXPECT_EQ(ok("docs_serving_0").out, "[[\"yes\"], [\"no\"]]\n"); }

TEST_F(Docs, TheServingPagesRequestsAreAnswered) {
  write("job.yaml", fenced_blocks("docs/serving.md", "yaml").at(0));
  const std::vector<std::string> scripts = fenced_blocks("docs/serving.md", "sh");
  ASSERT_EQ(scripts.size(), 3);
  write("serve.sh", scripts[1]);
  write("ask.sh", scripts[2]);
  ok(scripts[0]);
  const Outcome replies = ok(R"sh(
      source <(sed 's/8501/0 >address/' serve.sh); server=$!; trap 'kill $server' EXIT
      until grep -qs . address; do kill -0 $server; sleep 0.02; done
      curl() { command curl --fail --silent --show-error --noproxy localhost "$@"; }
      source <(sed "s/8501/$(sed 's|.*:||; s|/.*||' address)/" ask.sh))sh");
  for (const char* part : {R"("classes": ["yes"])", R"("classes": [["yes"], ["no"]])", R"({"results": [[["no", 0.)",
                           R"({"results": [0.9)", R"("raw:predict": )", R"(status="OK"} 4)"}) {
    EXPECT_THAT(replies.out, testing::HasSubstr(part));
  }
}

TEST_F(Docs, EachOfOurNamesIsInAPublicHeader) {
  const Outcome unknown = ok(fmt::format(
      R"(cd '{}'; grep '^|' docs/names.md | cut -d'|' -f3 | grep -o '`[^`]*`' | grep -oE '\w+' | sort -u |
         while read -r name; do grep -rqw "$name" include || echo "$name"; done; echo end)",
      RECKON_SOURCE_DIR));
  EXPECT_EQ(unknown.out, "end\n");
}

TEST_F(Docs, EachPathAndNameOfTheContributorsPageIsThere) {
  const Outcome unknown = ok(fmt::format(
      R"(cd '{}'; grep -oP '`\K[\w./]+(?=`)' CONTRIBUTING.md | sort -u | while read -r name; do
           [[ -e $name ]] || grep -rqwF "$name" src include || echo "$name"; done; echo end)",
      RECKON_SOURCE_DIR));
  EXPECT_EQ(unknown.out, "end\n");
}

TEST_F(Docs, TheDemoRunsAndSoDoesWhatItAndTheReadmeSuggest) {
  const Outcome demo =
      ok(fmt::format("python3 '{}/examples/demo/demo.py' '{}' 'the demo'", RECKON_SOURCE_DIR, RECKON_COMMAND));
  EXPECT_THAT(demo.out, testing::ContainsRegex("auc +0.8[0-9]+ +0.8[0-9]+"));
  const std::string_view heading = "Try next:";
  ok(demo.out.substr(demo.out.find(heading)).substr(heading.size()));

  ok(fmt::format("mkdir -p build/release; ln -s '{}' build/release/bin; mv 'the demo' build/demo",
                 parent_folder(RECKON_COMMAND)));
  for (const std::string& script : fenced_blocks("README.md", "sh")) ok(script);
}

}  // namespace
}  // namespace reckon
