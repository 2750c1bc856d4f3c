#include "distribute/task.h"

#include <fmt/format.h>

#include "reckon/estimator/run_config.h"
#include "support/errors.h"
#include "support/variable_setting.h"

namespace reckon::distribute {
namespace {

using testing::ElementsAre;

std::string tf_config(std::string_view jobs, std::string_view type, int index, std::string_view key = "cluster") {
  return fmt::format(R"({{"{}": {{{}}}, "task": {{"type": "{}", "index": {}}}}})", key, jobs, type, index);
}

std::optional<Task> task_of(const std::string& text) {
  const VariableSetting setting("TF_CONFIG", text);
  return task_from_environment();
}

constexpr std::string_view kFull = R"("chief": ["c:1"], "worker": ["w:1", "w:2"], "ps": ["p:1", "[::1]:2"])";

TEST(TfConfig, RanksTrainersFromTheChiefAndServersApart) {
  const Task worker = task_of(tf_config(kFull, "worker", 1)).value();
  EXPECT_EQ(worker.role, Role::kWorker);
  EXPECT_EQ(worker.rank, 2);
  EXPECT_EQ(worker.name, "worker 1");
  EXPECT_THAT(worker.trainers, ElementsAre("chief 0", "worker 0", "worker 1"));
  EXPECT_THAT(worker.servers, ElementsAre("p:1", "[::1]:2"));
  EXPECT_FALSE(worker.is_sparse || worker.chief_serves || worker.lists_evaluator);
  EXPECT_EQ(task_of(tf_config(kFull, "chief", 0))->role, Role::kChief);
  const Task server = task_of(tf_config(kFull, "ps", 1)).value();
  EXPECT_EQ(server.role, Role::kServer);
  EXPECT_EQ(server.rank, 1);
}

TEST(TfConfig, TheEvaluatorIsInsideOrOutsideTheCluster) {
  const Task outside = task_of(tf_config(kFull, "evaluator", 0)).value();
  EXPECT_EQ(outside.role, Role::kEvaluator);
  EXPECT_FALSE(outside.lists_evaluator || outside.chief_is_alone);
  const Task chief = task_of(tf_config(R"("chief": ["c:1"], "evaluator": ["e:1"])", "chief", 0)).value();
  EXPECT_TRUE(chief.lists_evaluator && chief.chief_serves);
  EXPECT_TRUE(task_of(tf_config(R"("chief": ["c:1"])", "evaluator", 0))->chief_is_alone);
}

TEST(TfConfig, TheMasterOrElseWorkerZeroLeadsAndServesIfNoOneElseDoes) {
  const Task master = task_of(tf_config(R"("master": ["m:1"], "worker": ["w:1"], "ps": [])", "master", 0)).value();
  EXPECT_EQ(master.role, Role::kChief);
  EXPECT_TRUE(master.chief_serves);
  EXPECT_THAT(master.servers, ElementsAre("m:1"));

  const std::string_view workers = R"("worker": {"1": "w:2", "0": "w:1"})";
  EXPECT_EQ(task_of(tf_config(workers, "worker", 0))->role, Role::kChief);
  const Task second = task_of(tf_config(workers, "worker", 1)).value();
  EXPECT_EQ(second.role, Role::kWorker);
  EXPECT_EQ(second.rank, 1);
  EXPECT_FALSE(second.is_sparse);
  EXPECT_THAT(second.servers, ElementsAre("w:1"));
}

TEST(TfConfig, ReadsSparseClustersAsKubeflowWritesThem) {
  const auto sparse = [](std::string_view jobs, std::string_view type, int index) {
    return task_of(tf_config(jobs, type, index, "sparseCluster")).value();
  };
  const Task worker = sparse(R"("worker": {"2": "w:3"}, "ps": ["p:1", "p:2"])", "worker", 2);
  EXPECT_TRUE(worker.is_sparse);
  EXPECT_EQ(worker.rank, 2);
  EXPECT_THAT(worker.trainers, ElementsAre("worker 0", "worker 1", "worker 2"));
  EXPECT_EQ(sparse(R"("worker": {"0": "w:1"}, "ps": ["p:1"])", "worker", 0).role, Role::kChief);
  EXPECT_EQ(sparse(R"("chief": {"0": "c:1"}, "worker": {"0": "w:1"}, "ps": ["p:1"])", "worker", 0).rank, 1);

  const Task server = sparse(R"("worker": {}, "ps": ["p:2"])", "ps", 1);
  EXPECT_EQ(server.rank, 1);
  EXPECT_THAT(server.servers, ElementsAre("", "p:2"));
  EXPECT_THAT(server.trainers, ElementsAre("worker 0"));

  EXPECT_TRUE(throws([&] { sparse(R"("worker": {}, "ps": [])", "chief", 0); }, {"enableDynamicWorker"}));
  EXPECT_TRUE(throws([&] { sparse(R"("worker": {"0": "w:1"}, "ps": null)", "worker", 0); }, {"no server"}));
  EXPECT_TRUE(task_of(tf_config(R"("chief": ["c:1"], "worker": {"3": "w:4"}, "ps": ["p:1"])", "worker", 3))->is_sparse);
}

TEST(TfConfig, TakesThePlatformsOwnKeys) {
  const Task task = task_of(R"({"cluster": {"master": ["algo-1:2222"], "ps": ["algo-1:2223"]}, "environment": "cloud",
      "task": {"type": "ps", "index": "0", "trial": "3", "cloud": "x"}, "job": {"args": []}, "trial": 3,
      "rpc_layer": "grpc", "model_dir": "m"})")
                        .value();
  EXPECT_EQ(task.name, "ps 0");
}

TEST(TfConfig, OneTrainerIsAlone) {
  for (const std::string& text :
       {std::string(), std::string("{}"), std::string(R"({"environment": "local"})"), tf_config("", "worker", 0),
        tf_config("", "master", 0), tf_config(R"("chief": ["c:1"], "worker": [])", "chief", 0)}) {
    EXPECT_FALSE(task_of(text)) << text;
  }
}

TEST(TfConfig, AnythingElseIsAnError) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"{cluster: 1}", "not JSON"},
      {"[]", "a JSON object"},
      {R"({"clusters": {}})", R"(Did you mean "cluster"?)"},
      {R"({"cluster": []})", "an object"},
      {R"({"cluster": {}, "sparseCluster": {}})", "Keep one"},
      {R"({"cluster": {"worker": ["w:1"]}})", "needs a task"},
      {R"({"cluster": {"worker": ["w:1"]}, "task": {"type": "worker"}})", "needs a task"},
      {R"({"task": "worker"})", "a task such as"},
      {R"({"task": {"type": 1}})", "task/type is a string"},
      {R"({"task": {"index": 0.5}})", R"(index "0.5")"},
      {R"({"rpc_layer": "grpc+verbs"})", "grpc+verbs"},
      {R"({"session_master": "grpc://m:1"})", "session_master"},
      {tf_config("", "ps", 0), R"(no "cluster")"},
      {tf_config("", "worker", 1), R"(no "cluster")"},
      {tf_config(kFull, "Worker", 0), R"(Did you mean "worker"?)"},
      {tf_config(kFull, "worker", 2), "worker 2, which its cluster does not list"},
      {tf_config(kFull, "worker", -1), R"(index "-1")"},
      {tf_config(kFull, "master", 0), "does not list"},
      {tf_config(kFull, "evaluator", 1), "one evaluator"},
      {tf_config(R"("workers": ["w:1"])", "worker", 0), R"(job "workers")"},
      {tf_config(R"("worker": "w:1")", "worker", 0), "a list of addresses"},
      {tf_config(R"("worker": {"a": "w:1"})", "worker", 0), R"(index "a")"},
      {tf_config(R"("chief": ["c:1", "c:2"])", "chief", 0), "one chief or master"},
      {tf_config(R"("chief": ["c:1"], "master": ["m:1"])", "chief", 0), "one chief or master"},
      {tf_config(R"("ps": ["p:1"])", "ps", 0), "nothing would train"},
      {tf_config(R"("chief": ["c:1"], "ps": ["p"])", "chief", 0), R"(ps 0 the address "p")"},
      {tf_config(R"("chief": ["c:1"], "ps": ["p:65536"])", "chief", 0), "HOST:PORT"},
      {tf_config(R"("chief": ["c:1"], "ps": ["p:1", "p:1"])", "chief", 0), "two servers"},
      {tf_config(R"("chief": ["c:1"], "ps": {"1": "p:2"})", "chief", 0), "address of ps 0"},
      {tf_config(R"("worker": {"1": "w:2"})", "worker", 1), "address of worker 0"},
  };
  for (const auto& [text, fault] : cases) EXPECT_TRUE(throws([&] { task_of(text); }, {"TF_CONFIG", fault})) << text;
}

TEST(TfConfig, RunConfigGivesEachTrainerAShare) {
  const RunConfig config;
  EXPECT_TRUE(config.is_chief());
  EXPECT_EQ(config.num_worker_replicas(), 1);
  const VariableSetting size("OMPI_COMM_WORLD_SIZE", "4");
  const VariableSetting rank("OMPI_COMM_WORLD_RANK", "3");
  EXPECT_EQ(config.task_type(), "worker");
  EXPECT_EQ(config.task_id(), 2);
  EXPECT_EQ(config.worker_rank(), 3);
  EXPECT_EQ(config.global_id_in_cluster(), 3);
  EXPECT_EQ(config.num_worker_replicas(), 4);
  EXPECT_FALSE(config.is_chief());

  const VariableSetting cluster("TF_CONFIG", tf_config(R"("worker": ["w:1", "w:2"], "ps": ["p:1"])", "worker", 0));
  EXPECT_TRUE(config.is_chief());
  EXPECT_EQ(config.num_worker_replicas(), 2);
  EXPECT_EQ(config.num_ps_replicas(), 1);
  EXPECT_EQ(config.master(), "grpc://w:1");
}

TEST(TfConfig, RunConfigChecksItsClusterOptions) {
  const auto with = [](const ClusterOptions& options) { return RunConfig().replace({.cluster = options}); };
  EXPECT_TRUE(throws([&] { with({.timeout_secs = 0}); }, {"timeout_secs is 0"}));
  EXPECT_TRUE(throws([&] { with({.tls = TlsFiles{.certificate = "a.pem"}}); }, {"all three"}));
}

}  // namespace
}  // namespace reckon::distribute
