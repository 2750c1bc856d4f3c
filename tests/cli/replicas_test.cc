// `reckon train` on mirrored devices, and under a real mpirun.
#include <gmock/gmock.h>

#include <csignal>

#include "cli/workspace.h"
#include "replicas/cases.h"
#include "replicas/mpirun.h"

namespace reckon {
namespace {

using testing::HasSubstr;

class Replicas : public Workspace {
 protected:
  static std::string train(std::string_view folder, std::string_view flags = "") {
    return fmt::format("reckon train job.yaml --model-dir {} --json {}", folder, flags);
  }

  /// Starts two ranks that train without end, and sets $job and $rank_1 once they do.
  static std::string start_endless() {
    return fmt::format(R"({} bash -c 'echo $$ >pid_$OMPI_COMM_WORLD_RANK; exec {}' &
      job=$!
      until compgen -G 'model/model.ckpt-[1-9]*.index' >/dev/null; do kill -0 $job; sleep 0.02; done
      rank_1=$(cat pid_1)
      )",
                       mpirun(2), train("model", "--set train.epochs=1e9 --set run.save_checkpoints_steps=50"));
  }
};

TEST_F(Replicas, DevicesAndRanksEndWhereOneProcessDoes) {
  const Outcome alone = ok(train("alone", "--set train.batch_size=42"));
  for (const auto& [folder, command] : std::map<std::string, std::string>{
           {"devices", train("devices", "--set train.batch_size=42 --set 'run.devices=[cpu:0, /cpu:1]'")},
           {"counted", train("counted", "--set train.batch_size=42 --set run.devices=1")},
           {"ranks", mpirun(3) + train("ranks", "--set train.batch_size=14")}}) {
    const Outcome outcome = ok(command);
    EXPECT_TRUE(end_alike(path("alone"), path(folder))) << folder;
    EXPECT_EQ(std::ranges::count(outcome.out, '{'), 1) << outcome.out;
    EXPECT_EQ(outcome["train_examples"], 1200) << folder;
    EXPECT_NEAR(outcome["loss"], alone["loss"], 1e-5) << folder;
    EXPECT_EQ(list(folder + "/export/final").size(), 1) << folder;
    EXPECT_EQ(ok(command)["train_examples"], 0) << folder;
  }
}

TEST_F(Replicas, BadDevicesAndLaunchersAreRefused) {
  EXPECT_TRUE(refuses(train("model", "--set 'run.devices=[cpu:0, cpu:1, cpu:2]'"),
                      {"job.yaml", "train.batch_size", "20", "does not divide", "3 devices"}));
  EXPECT_TRUE(refuses(train("model", "--set run.devices=abacus"), {"run.devices", "abacus"}));
  EXPECT_TRUE(refuses(train("model", "--set run.devices=gpu:63"), {"run.devices", "gpu:63"}));
  EXPECT_TRUE(refuses(train("model", "--set 'run.devices=[]'"), {"run.devices", "empty"}));
  EXPECT_TRUE(refuses("PMI_SIZE=2 " + train("model"), {"PMI_SIZE", "Open MPI"}));
  EXPECT_TRUE(refuses("OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=0 " + train("model"), {"mpirun has not started"}));
  EXPECT_THAT(list(), testing::Not(testing::Contains("model")));
}

TEST_F(Replicas, AFolderFromAGpuIsUsedWithoutOne) {
  ok(train("model", "--set run.devices=cpu:7") + "; sed -i s/cpu:7/gpu:63/ model/job.yaml");
  EXPECT_THAT(ok("reckon evaluate model").err, HasSubstr("gpu:63"));
  EXPECT_TRUE(refuses("reckon evaluate model --set run.devices=gpu:63", {"run.devices", "gpu:63"}));
}

TEST_F(Replicas, EarlyStoppingEndsAllRanks) {
  const Outcome outcome = ok(mpirun(2) + train("model",
                                               "--set train.epochs=1e9 --set eval.every_steps=20 "
                                               "--set 'train.early_stopping={metric: accuracy, patience: 1}'"));
  EXPECT_LT(outcome["global_step"], 2000);
  EXPECT_EQ(list("model/export/final").size(), 1);
}

TEST_F(Replicas, ABadRowEndsAllRanksWithItsLine) {
  ok("sed -i '300s/^\\([^,]*\\),[0-9]*/\\1,old/' train.csv; sed -i 's/, transform: standardize//' job.yaml");
  const Outcome outcome = shell(mpirun(2) + train("model", "--set train.shuffle_buffer=0"));
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("train.csv:300"));
}

TEST_F(Replicas, ASignalToOneRankSavesAndTheNextRunEndsAsIfThereWasNone) {
  const Outcome stopped = shell(start_endless() + "kill $rank_1; wait $job");
  EXPECT_EQ(stopped.code, 128 + SIGTERM) << stopped.err;
  const auto step = static_cast<int64_t>(ok("reckon evaluate model --json")["global_step"]);
  EXPECT_THAT(stopped.err, HasSubstr(fmt::format("Stopped and saved at step {}.", step)));
  for (const char* folder : {"model", "straight"}) {
    ok(mpirun(2) + train(folder, fmt::format("--set train.epochs=1e9 --set train.max_steps={}", step + 15)));
  }
  EXPECT_TRUE(end_alike(path("model"), path("straight"), 0));
}

TEST_F(Replicas, ASignalDuringAnEvaluationIsNoErrorOnTheOtherRanks) {
  const Outcome stopped = shell(fmt::format(R"(mkfifo rows
      {} bash -c 'echo $$ >pid_$OMPI_COMM_WORLD_RANK; exec {}' &
      job=$!
      (cat test.csv; while tail -n +2 test.csv; do :; done) >rows 2>/dev/null &
      trap "kill $! 2>/dev/null || :" EXIT
      until [[ -f model/model.ckpt-30.index ]]; do kill -0 $job; sleep 0.02; done
      kill $(cat pid_0)
      wait $job)",
                                            mpirun(2), train("model", "--set data.eval=rows")));
  EXPECT_EQ(stopped.code, 128 + SIGTERM) << stopped.err;
  EXPECT_THAT(stopped.err, testing::Not(HasSubstr("error:")));
}

TEST_F(Replicas, ARankThatDiesEndsTheJob) {
  const Outcome outcome = shell(start_endless() + "kill -KILL $rank_1; wait $job");
  EXPECT_EQ(outcome.code, 128 + SIGKILL) << outcome.err;
}

}  // namespace
}  // namespace reckon
