// kill -9, and the signals that ask.
#include <fmt/format.h>

#include <chrono>
#include <csignal>

#include "base/files.h"
#include "base/random.h"
#include "estimator/history.h"
#include "faults/harness.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {
namespace {

using testing::HasSubstr;

class FaultKills : public FaultyWorkspace {
 protected:
  // Starts the command again after each kill, and in a new folder when it has ended.
  void kill_at_random(std::string_view command, int64_t kills) {
    const auto start = std::chrono::steady_clock::now();
    ASSERT_EQ(with_fault("none", 0, command).code, 0);
    const auto microseconds = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
    const Contents unbroken = contents();

    const RandomStream random(1);
    for (int64_t killed = 0, draws = 0; killed < kills;) {
      remove("model");
      // The moments spread out after each kill, so that the run ends also on a machine that has become busy.
      for (int64_t span = microseconds / 12;; ++killed, span += span / 8) {
        const Outcome run = with_fault("timer", static_cast<int64_t>(random.below(draws++, span)), command);
        if (run.code == 0) break;
        ASSERT_EQ(run.code, kKilled) << run.out << run.err;
        ASSERT_THAT(run.err, testing::Not(testing::AnyOf(HasSubstr("warning"), HasSubstr("beginning"))));
        ASSERT_TRUE(is_sound()) << "after " << calls().back();
      }
      ASSERT_EQ(contents(), unbroken);
    }
  }

  [[nodiscard]] int64_t saved_step(std::string_view folder = "model") const {
    return load_variable(path(folder), "global_step").item<int64_t>();
  }
};

TEST_F(FaultKills, AJobEndsAsAnUnbrokenOneAfter200) {
  write_job(/*steps=*/3000, /*every=*/250);
  kill_at_random(kTrain, 200);
}

TEST_F(FaultKills, SoDoesAProgramWithAParallelMapAndPrefetch) { kill_at_random(test_program("Program.Trains"), 25); }

TEST_F(FaultKills, AKillBeforeEachCallThatChangesTheFolderLosesNothing) {
  ASSERT_EQ(with_fault("none", 0).code, 0);
  const std::vector<std::string> all = calls();
  const Contents unbroken = contents();
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].starts_with("fsync")) continue;  // It leaves what a kill before the next call does.
    remove("model");
    ASSERT_EQ(with_fault("kill", static_cast<int64_t>(i) + 1).code, kKilled) << all[i];
    ASSERT_TRUE(is_sound()) << all[i];
    train_here();
    ASSERT_EQ(contents(), unbroken) << all[i];
  }
}

TEST_F(FaultKills, ASignalHasAProgramSaveAndExit) {
  ok(test_program("Program.Trains"));
  const Contents unbroken = contents();
  for (const int signal : {SIGTERM, SIGINT}) {
    remove("model");
    write("signal", std::to_string(signal));
    EXPECT_EQ(shell("env --default-signal " + test_program("Program.TrainsUntilItsSignal")).code, 128 + signal);
    EXPECT_EQ(saved_step(), 75);
    EXPECT_THAT(litter(), testing::IsEmpty());
    EXPECT_FALSE(path_exists(path("went on")));
    EXPECT_THAT(read_history(path("model/eval")), testing::ElementsAre(testing::Key(50)));
    remove("model/eval");
    ok(test_program("Program.Trains"));
    EXPECT_EQ(contents(), unbroken);
  }
}

TEST_F(FaultKills, EachThreadThatTrainsSavesFirst) {
  write("signal", std::to_string(SIGTERM));
  EXPECT_EQ(shell(test_program("Program.TrainsOnTwoThreadsUntilItsSignal")).code, 143);
  EXPECT_EQ(saved_step(), 75);
  EXPECT_THAT(litter("other"), testing::IsEmpty());
  EXPECT_TRUE(is_sound("other"));
}

TEST_F(FaultKills, ASignalThatTheProgramHandlesIsLeftToIt) {
  write("signal", std::to_string(SIGTERM));
  EXPECT_EQ(ok("env --default-signal " + test_program("Program.HandlesItsSignal") + " >/dev/null || echo $?").out,
            "130\n");
  EXPECT_EQ(saved_step(), 100);
}

TEST_F(FaultKills, ASignalEndsTheWaitForAPipeThatHasStalled) {
  const Outcome stopped = shell(R"(mkfifo rows
    reckon train job.yaml --model-dir model --set data.train=rows --set 'train={batch_size: 100, epochs: 1}' \
      --set 'columns.age={type: numeric}' --set run.save_checkpoints_steps=1000 --set train.shuffle_buffer=0 &
    exec 3>rows
    head -n 1 train.csv >&3
    for ((i = 0; i < 300; ++i)); do tail -n +2 train.csv >&3; done
    until [[ -e model/model.ckpt-1000.index ]]; do kill -0 $!; sleep 0.02; done
    sleep 0.5
    kill -TERM $!
    wait $!)");
  EXPECT_EQ(stopped.code, 143) << stopped.err;
  EXPECT_GT(saved_step(), 1000);
}

}  // namespace
}  // namespace reckon
