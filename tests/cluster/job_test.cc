// `reckon train` under TF_CONFIG, as real processes.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cli/workspace.h"
#include "cluster/script.h"
#include "replicas/cases.h"

namespace reckon {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// A table large enough to be partitioned, Adam's dense rule for it, and sparse FTRL.
const std::string kWideAndDeep = R"(data: {train: train.csv, eval: test.csv, label: churned}
columns:
  age: {type: numeric, transform: standardize}
  plan: {type: vocabulary_list}
  city: {type: hash_bucket, hash_bucket_size: 50001}
  city_vector: {type: embedding, categorical_column: city, dimension: 8}
model:
  type: dnn_linear_combined_classifier
  linear_feature_columns: [age, plan, city]
  dnn_feature_columns: [age, city_vector]
  dnn_hidden_units: [8]
  dnn_optimizer: {type: adam, learning_rate: 0.01}
  label_vocabulary: [no, yes]
train: {batch_size: 21, epochs: 2}
run: {tf_random_seed: 1}
)";

class ClusterJob : public Workspace {
 protected:
  /// Each task trains job.yaml in the folder model, with the words in $flags. The outcome has the chief's JSON.
  Outcome run(const std::vector<std::string>& tasks, const std::string& body, const std::string& chief = "chief0") {
    return run_on(loopback_cluster(tasks), body, chief);
  }

  Outcome run_on(const std::string& cluster, const std::string& body, const std::string& chief = "chief0") {
    return ok(cluster_script(cluster, fmt::format(R"(
      run_task() {{ exec ${{inside:-}} reckon train job.yaml --model-dir model --json ${{flags:-}} "$@"; }}
      saved() {{ ls model | sed -n 's/^model.ckpt-\([0-9]*\).index$/\1/p' | sort -n | tail -n 1; }}
      is_past() {{ (($(saved) + 0 > $1)); }}
      endless='--set train.epochs=1e6 --set run.save_checkpoints_steps=50 --set data.eval=null --set export=false'
      goes_on() {{ await is_past $(($(saved) + 50)); }}
      {}
      cat {}.out)",
                                                  body, chief)));
  }
};

TEST_F(ClusterJob, EachRowIsTrainedOnceAnEpochAndEveryRoleEnds) {
  const Outcome chief = run({"chief", "worker", "worker", "ps", "ps"}, R"(
    start worker 1; start ps 1; start chief 0; start worker 0; start ps 0
    for task in chief0 worker0 worker1 ps0 ps1; do finish $task; done)");
  EXPECT_EQ(chief["train_examples"], 1200);
  EXPECT_GT(chief["auc"], 0.9);
  EXPECT_EQ(read("worker0.out") + read("ps0.out"), "");
  EXPECT_EQ(list("model/export/final").size(), 1);
  EXPECT_EQ(ok("reckon evaluate model --json")["auc"], chief["auc"]);
}

TEST_F(ClusterJob, SynchronousWorkersEndLikeOneProcessWithTheirCombinedBatch) {
  write("job.yaml", kWideAndDeep);
  const Outcome alone = ok("reckon train job.yaml --model-dir alone --json --set train.batch_size=42");
  const Outcome chief = run({"chief", "worker", "ps", "ps"}, R"(flags='--set run.sync=true'
    start chief 0; start ps 0; start ps 1; start worker 0
    for task in chief0 worker0 ps0 ps1; do finish $task; done)");
  EXPECT_EQ(chief["global_step"], alone["global_step"]);
  EXPECT_EQ(chief["train_examples"], 800);
  EXPECT_TRUE(end_alike(path("model"), path("alone"), 1e-4));
}

TEST_F(ClusterJob, OneTrainerOnServersEndsLikeOneProcess) {
  write("job.yaml", kWideAndDeep);
  ok("reckon train job.yaml --model-dir alone");
  run({"chief", "ps", "ps"}, "start chief 0; start ps 0; start ps 1; finish chief0; finish ps0; finish ps1");
  EXPECT_TRUE(end_alike(path("model"), path("alone")));
}

TEST_F(ClusterJob, MaxStepsIsExactAndTheFolderGoesOnInAnotherShape) {
  const Outcome first = run({"master", "worker"}, R"(flags='--set train.max_steps=25 --set run.sync=true'
    start master 0; start worker 0; finish master0; finish worker0)",
                            "master0");
  EXPECT_EQ(first["global_step"], 25);
  EXPECT_EQ(first["train_examples"], 1000);
  const Outcome second =
      run({"worker", "worker", "worker", "ps"}, R"(flags='--set train.epochs=6 --set train.max_steps=50'
    start ps 0; for i in 2 1 0; do start worker $i; done
    for task in worker0 worker1 worker2 ps0; do finish $task; done)",
          "worker0");
  EXPECT_EQ(second["global_step"], 50);
  EXPECT_GT(ok("reckon train job.yaml --model-dir model --json --set train.epochs=6")["global_step"], 50);
}

TEST_F(ClusterJob, TheEvaluatorEvaluatesAndItsResultsStopTraining) {
  const Outcome chief = run({"chief", "worker", "ps", "evaluator"}, R"(
    flags='--set train.epochs=1e6 --set eval.every_steps=50 --set run.keep_checkpoint_max=1 --set export.best.metric=auc
           --set train.early_stopping.metric=accuracy --set train.early_stopping.patience=2'
    for type in chief worker ps evaluator; do start $type 0; done
    for task in chief0 worker0 ps0 evaluator0; do finish $task; done)");
  EXPECT_GT(chief["auc"], 0.9);
  EXPECT_THAT(read("chief0.err"), AllOf(HasSubstr("Stopped early"), Not(HasSubstr("eval at step"))));
  EXPECT_THAT(read("evaluator0.err"),
              AllOf(HasSubstr("eval at step 50 "), HasSubstr(fmt::format("eval at step {} ", chief["global_step"]))));
  EXPECT_EQ(list("model/export/final").size(), 1);
  EXPECT_FALSE(list("model/export/best").empty());
}

TEST_F(ClusterJob, TheChiefSavesWhenAllTasksAreToldToStopAtOnce) {
  run({"chief", "worker", "ps"}, R"(flags="$endless --set run.save_checkpoints_steps=1e9 --verbose"
    start ps 0; start worker 0; start chief 0
    await grep -q 'step [0-9]*: loss' chief0.err
    kill -TERM "${pids[@]}"
    for task in chief0 worker0 ps0; do finish $task 143; done
    is_past 0
    grep -q "saved at step $(saved)\." chief0.err)");
}

TEST_F(ClusterJob, TheChiefEvaluatesOnceAnUnlistedEvaluatorIsLost) {
  run({"chief", "ps"}, R"(flags='--set train.epochs=1e6 --set eval.every_steps=50'
    start evaluator 0; start ps 0; start chief 0
    await grep -q 'eval at step' evaluator0.err
    stop evaluator0
    await grep -q 'Nothing has come from evaluator' chief0.err
    before=$(grep -c 'eval at step' chief0.err || true)
    evaluates() { (($(grep -c 'eval at step' chief0.err) > before)); }
    await evaluates
    stop chief0 TERM)");
}

TEST_F(ClusterJob, ASparseClusterFindsItsWorkers) {
  const std::string cluster = loopback_cluster({"ps"});
  const Outcome chief = run_on(cluster, R"(flags='--set run.sync=true'
    ps=${cluster:1:-1}
    config="\"sparseCluster\": {\"worker\": {}, $ps}" start ps 0
    for i in 1 0; do config="\"sparseCluster\": {\"worker\": {\"$i\": \"127.0.0.1:1\"}, $ps}" start worker $i; done
    for task in worker0 worker1 ps0; do finish $task; done)",
                               "worker0");
  EXPECT_EQ(chief["train_examples"], 1200);
}

TEST_F(ClusterJob, ATaskThatStartsAfterTheEndExitsAtOnceButNotInALongerJob) {
  const Outcome chief = run({"chief", "worker", "ps"}, R"(
    start chief 0; start ps 0; finish chief0; finish ps0
    for type in worker ps evaluator chief; do start $type 0; finish ${type}0; done
    flags='--set train.epochs=4'
    start worker 0; start ps 0
    await grep -q 'Waiting for the chief' ps0.err
    start chief 0; finish chief0; finish worker0; finish ps0)");
  EXPECT_THAT(read("evaluator0.err"), HasSubstr("The job is over"));
  EXPECT_EQ(chief["train_examples"], 400);
}

TEST_F(ClusterJob, EveryWaitNamesItsPeerAndHasADeadline) {
  run({"chief", "worker", "ps"}, R"(flags='--set run.timeout_secs=2'
    start chief 0; start worker 0; finish chief0 138; finish worker0 138
    start ps 0; finish ps0 138)");
  EXPECT_THAT(read("chief0.err"), ContainsRegex("Waiting for ps 0 at 127.0.0.1:[0-9]+.*Gave up waiting for ps 0"));
  EXPECT_THAT(read("ps0.err"), HasSubstr("Gave up waiting for the chief after 2 s"));
}

TEST_F(ClusterJob, NoTaskOutlivesAChiefThatStaysAway) {
  run({"chief", "worker", "ps"}, R"(flags='--set train.epochs=1e6'
    start chief 0
    await grep -q 'Waiting for ps 0' chief0.err
    start ps 0 --set run.timeout_secs=9
    await test -f model/job.yaml
    start worker 0 --set run.timeout_secs=5 --verbose
    await grep -q 'Joined' worker0.err
    stop chief0; finish worker0 138; finish ps0 138)");
  EXPECT_THAT(read("worker0.err"), HasSubstr("Gave up waiting for chief 0 after 5 s"));
}

TEST_F(ClusterJob, ABadRowInAWorkersShareEndsAllTasksAndLosesNothing) {
  ok("sed -i '301s/^c299,[0-9]*/c299,old/' train.csv && sed -i 's/, transform: standardize//' job.yaml");
  run({"chief", "worker", "ps"}, R"(flags='--set train.shuffle_buffer=0 --set train.epochs=1e6'
    for type in ps worker chief; do start $type 0; done
    for task in worker0 chief0 ps0; do finish $task 1; done
    is_past 0)");
  for (const char* log : {"worker0.err", "chief0.err", "ps0.err"}) EXPECT_THAT(read(log), HasSubstr("train.csv:301"));
}

TEST_F(ClusterJob, AKilledWorkerStopsNobodyAndRejoins) {
  for (const char* sync : {"false", "true"}) {
    run({"chief", "worker", "ps"}, fmt::format(R"(rm -rf model ./*.err; flags="$endless --set run.sync={}"
      start worker 0; start ps 0; start chief 0
      await is_past 100
      stop worker0
      await grep -q 'Nothing has come from worker 0' chief0.err
      goes_on
      start worker 0
      await grep -q 'worker 0 is back' chief0.err
      goes_on
      stop chief0 TERM)",
                                               sync));
  }
}

// Each step of the first run has 20 rows, and the table 400.
TEST_F(ClusterJob, AnInterruptedChiefGoesOnAndTakesOverTheShareOfALostWorker) {
  const Outcome chief = run({"chief", "worker", "ps"}, R"(flags=$endless
    start worker 0; start ps 0; start chief 0
    await is_past 100
    stop chief0 TERM
    await grep -q 'Waiting for chief 0' worker0.err
    stop worker0
    saved >steps
    start chief 0 --set train.epochs=$(($(saved) / 10 + 2))
    finish chief0; finish ps0)");
  const int64_t steps = std::stoll(read("steps")), epochs = steps / 10 + 2;
  EXPECT_THAT(read("chief0.err"), HasSubstr(fmt::format("Stopped and saved at step {}.", steps)));
  EXPECT_EQ(chief["train_examples"], 400 * epochs - 20 * steps);
}

TEST_F(ClusterJob, AKilledServerAndAKilledChiefChangeNothingInSynchronousTraining) {
  run({"chief", "worker", "ps", "ps"}, R"(flags="$endless --set run.sync=true"
    start worker 0; start ps 0; start ps 1; start chief 0
    await is_past 0
    stop ps1; start ps 1; goes_on
    stop ps0; start ps 0; goes_on
    stop chief0
    limit='--set train.max_steps='$(($(saved) + 70))
    start chief 0 $limit
    for task in chief0 worker0 ps0 ps1; do finish $task; done
    reckon train job.yaml --model-dir alone $endless $limit --set train.batch_size=40 >&2)");
  EXPECT_THAT(read("chief0.err"), HasSubstr("A parameter server has restarted"));
  EXPECT_TRUE(end_alike(path("model"), path("alone"), 1e-4));
}

TEST_F(ClusterJob, ASignalStopsASynchronousChiefThatWaitsForAWorker) {
  run({"chief", "worker", "ps"}, R"(flags='--set run.sync=true'
    start ps 0; start chief 0
    await grep -q 'Waiting for worker 0' chief0.err
    stop chief0 TERM)");
  EXPECT_THAT(read("chief0.err"), HasSubstr("Stopped and saved at step 0."));
}

TEST_F(ClusterJob, AWorkerDoesNotGoOnWithTheEpochsOfAnEarlierChief) {
  run({"chief", "worker", "ps"}, R"(flags="$endless --set run.sync=true"
    start worker 0; start ps 0; start chief 0
    await is_past 0
    stop chief0 TERM
    start chief 0 --set train.epochs=2e6
    finish worker0 138
    start worker 0
    goes_on
    stop chief0 TERM)");
  EXPECT_THAT(read("worker0.err"), HasSubstr("The chief has come back with other"));
}

// The worker is in one namespace, and the chief and the server in another.
TEST_F(ClusterJob, APartitionHeals) {
  const std::string here = fmt::format("reckon-{}-a", getpid()), there = fmt::format("reckon-{}-b", getpid());
  if (const Outcome probe = shell(fmt::format(
          "ip netns add {0}; trap 'ip netns del {0}' EXIT; ip -n {0} link add name near type veth peer name far",
          here));
      probe.code != 0) {
    GTEST_SKIP() << "Network namespaces need root and the command ip: " << probe.err;
  }
  const Outcome chief = run_on(R"({"chief": ["10.9.0.1:2222"], "ps": ["10.9.0.1:2223"], "worker": ["10.9.0.2:2222"]})",
                               fmt::format(R"(flags=$endless
    tear_down() {{ ip netns del {0}; ip netns del {1}; }}
    ip netns add {0}; ip netns add {1}
    ip -n {0} link add name near type veth peer name far netns {1}
    ip -n {0} addr add 10.9.0.1/24 dev near; ip -n {1} addr add 10.9.0.2/24 dev far
    ip -n {0} link set lo up; ip -n {0} link set near up; ip -n {1} link set far up
    inside='ip netns exec {1}' start worker 0
    inside='ip netns exec {0}'; start ps 0; start chief 0
    await is_past 300

    ip -n {1} link set far down
    await grep -q 'Nothing has come from worker 0' chief0.err
    goes_on
    await grep -q 'Waiting for ps 0' worker0.err # TCP would hide a shorter partition from it.
    ip -n {1} link set far up
    await grep -q 'worker 0 is back' chief0.err
    await grep -q 'Done waiting for ps 0' worker0.err
    goes_on
    stop chief0 TERM; stop worker0 TERM; stop ps0 TERM)",
                                           here, there));
  EXPECT_THAT(read("ps0.err"), HasSubstr("TLS"));
}

}  // namespace
}  // namespace reckon
