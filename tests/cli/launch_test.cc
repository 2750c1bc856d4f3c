#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cli/workspace.h"

namespace reckon {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Launch : public Workspace {
 protected:
  // Runs `action` once an endless job is training, then waits for the end of `launch` and of each task. Prints launch's
  // exit code. `task TYPE` gives the id of a task.
  Outcome during_training(std::string_view action, std::string_view options = "") const {
    return ok(fmt::format(R"sh(
        set -m  # or SIGINT would start out ignored
        reckon launch job.yaml --model-dir model --set train.epochs=10000000 --set run.save_checkpoints_steps=200 {} &
        launch=$!; set +m; trap 'kill -KILL $launch 2>/dev/null || true' EXIT
        newest() {{ sed -n '1s/.*-\([0-9]*\)"/\1/p' model/checkpoint 2>/dev/null || echo 0; }}
        await_step() {{ until (($(newest) >= $1)); do kill -0 $launch; sleep 0.02; done; }}
        await_step 200
        tasks=$(grep -ls "^PPid:.$launch$" /proc/[0-9]*/status | cut -d/ -f3 || true)
        test "$(wc -w <<<"$tasks")" -ge 3
        task() {{ for id in $tasks; do if grep -qz "\"type\": \"$1\"" /proc/$id/environ; then echo $id; fi; done; }}
        {}
        code=0; wait $launch 2>/dev/null || code=$?
        for id in $tasks; do timeout 30 bash -c "while grep -qs '^State:.[^Z]' /proc/$id/status; do sleep 0.02; done"; done
        echo $code)sh",
                          options, action));
  }
};

TEST_F(Launch, PrintsWhatTrainDoesAndNamesTheTaskOfEachLogLine) {
  const Outcome outcome = ok("TF_CONFIG=stale reckon launch job.yaml --model-dir model --workers 2 --ps 2 --json -v");
  EXPECT_THAT(outcome.out, testing::MatchesRegex("\\{[^\n]*\\}\n"));
  EXPECT_EQ(outcome["train_examples"], 3 * 400);
  EXPECT_EQ(outcome["eval_examples"], 100);
  EXPECT_GT(outcome["auc"], 0.9);
  EXPECT_THAT(outcome.err, testing::MatchesRegex("(\\[(chief|worker [01]|ps [01])\\] [^\n]*\n)+"));
}

TEST_F(Launch, TakesATableAnEvaluatorAndNoServer) {
  const Outcome outcome = ok("reckon launch train.csv --label churned --model-dir model --ps 0 --evaluator --json");
  EXPECT_GT(outcome["auc"], 0.9);
}

TEST_F(Launch, TellsOfAMistakeOnce) {
  const std::string launch = "reckon launch job.yaml --model-dir model ";
  EXPECT_TRUE(refuses(launch + "--set train.epoch=1", {"Did you mean \"epochs\"?"}));
  EXPECT_TRUE(refuses(launch + "--set data.train=none.csv", {"none.csv"}));
  EXPECT_TRUE(refuses(launch + "--workers -1", {"--workers"}, 2));
  EXPECT_TRUE(refuses("reckon launch <(cat job.yaml) --model-dir model", {"pipe"}, 2));
}

TEST_F(Launch, TheChiefSavesBeforeASignalStopsAll) {
  for (const auto& [signal, code] : {std::pair{"INT", "130\n"}, {"TERM", "143\n"}}) {
    const Outcome outcome = during_training(fmt::format("kill -{} -- -$launch", signal));
    EXPECT_EQ(outcome.out, code);
    EXPECT_THAT(outcome.err, HasSubstr("[chief] Stopped and saved at step"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("error")));
    ok("rm -r model");
  }
}

TEST_F(Launch, ItsTasksDieWithIt) { EXPECT_EQ(during_training("kill -KILL $launch").out, "137\n"); }

TEST_F(Launch, EndsWithTheChiefOrAServer) {
  EXPECT_EQ(during_training("kill -KILL $(task chief)").out, "137\n");
  ok("rm -r model");
  const Outcome outcome = during_training("kill -KILL $(task ps)");
  EXPECT_EQ(outcome.out, "138\n");
  EXPECT_THAT(outcome.err, HasSubstr("[ps 0] Ended by signal 9"));
}

TEST_F(Launch, GoesOnWithoutAWorker) {
  const Outcome outcome = during_training("kill -KILL $(task worker); await_step $(($(newest) + 600)); kill $launch");
  EXPECT_EQ(outcome.out, "143\n");
  EXPECT_THAT(outcome.err, ContainsRegex("worker 0\\] Ended by signal 9.*Stopped and saved"));
}

}  // namespace
}  // namespace reckon
