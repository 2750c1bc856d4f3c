// The variable TF_CONFIG. Its addresses are only parsed.
#include <cstdlib>

#include "distribute/task.h"
#include "fuzz/target.h"
#include "reckon/estimator/run_config.h"

namespace reckon::fuzz {
namespace {

// setenv would keep a copy of every value for good.
class LentVariable {
 public:
  explicit LentVariable(std::string_view text) : entry_("TF_CONFIG=" + std::string(text)) { putenv(entry_.data()); }
  ~LentVariable() { unsetenv("TF_CONFIG"); }
  LentVariable(const LentVariable&) = delete;
  LentVariable& operator=(const LentVariable&) = delete;

 private:
  std::string entry_;
};

void read_tf_config(std::string_view text) {
  using distribute::Role;
  const LentVariable variable(text);
  const std::optional<distribute::Task> task = distribute::task_from_environment();
  std::ignore = RunConfig().master();
  if (!task || task->role == Role::kEvaluator) return;
  const auto& peers = task->role == Role::kServer ? task->servers : task->trainers;
  require(task->rank >= 0 && task->rank < std::ssize(peers), "a task is among its like");
  require(!task->servers.empty(), "a cluster has a server");
}

Inputs tf_configs() {
  return {R"({"cluster": {"chief": ["localhost:1"], "worker": ["127.0.0.1:2", "[::1]:3"], "ps": ["localhost:4"],
              "evaluator": ["localhost:5"]}, "task": {"type": "worker", "index": 1}, "environment": "cloud"})",
          R"({"cluster": {"master": ["localhost:1"], "worker": {"2": "localhost:2"}, "ps": null},
              "task": {"type": "master", "index": "0"}, "rpc_layer": "grpc", "job": {"job_dir": "model"}})",
          R"({"sparseCluster": {"ps": ["localhost:1"], "worker": {}}, "task": {"type": "ps", "index": 2}})",
          R"({"cluster": {"worker": ["localhost:1"]}, "task": {"type": "evaluator", "index": 0}, "model_dir": "m"})"};
}

}  // namespace

const Target kTfConfig{"tf_config", tf_configs, read_tf_config};

}  // namespace reckon::fuzz
