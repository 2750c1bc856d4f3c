#include "distribute/tf_config.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/environment.h"
#include "base/messages.h"
#include "formats/numbers.h"

namespace reckon::distribute {
namespace {

using Json = nlohmann::json;

constexpr int64_t kLargestTaskIndex = 99'999;
constexpr int kMostLevels = 32;

Json parse_tf_config() {
  const std::string text = environment_variable("TF_CONFIG");
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) return Json::object();
  const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMostLevels) fail("TF_CONFIG is nested more than {} levels deep. Check what sets it.", kMostLevels);
    return true;
  };
  Json config = Json::parse(text, limit_depth, /*allow_exceptions=*/false);
  if (config.is_discarded()) {
    fail("TF_CONFIG is not JSON: {}. Check its quotes, which a shell may have taken.", quote(text));
  }
  if (!config.is_object()) fail(R"(TF_CONFIG must be a JSON object, with "cluster" and "task".)");
  return config;
}

// Go writes null for a list or a map that was never filled.
bool is_given(const Json& object, const char* key) { return object.contains(key) && !object[key].is_null(); }

void expect_known(std::string_view kind, const std::string& name, const std::vector<std::string>& known) {
  if (std::ranges::find(known, name) != known.end()) return;
  fail("TF_CONFIG has the unknown {} {}. {}", kind, quote(name), suggest(name, known));
}

void expect_job(std::string_view kind, const std::string& name) {
  expect_known(kind, name, {"chief", "master", "worker", "ps", "evaluator"});
}

// Apart from the first three, they have no bearing on who does what.
void check_keys(const Json& config) {
  for (const auto& entry : config.items()) {
    expect_known("key", entry.key(),
                 {"cluster", "sparseCluster", "task", "environment", "job", "trial", "model_dir", "service",
                  "rpc_layer", "session_master", "eval_session_master"});
  }
  if (const std::string layer = tf_config_text("/rpc_layer"); !layer.empty() && layer != "grpc") {
    fail(R"(TF_CONFIG has the rpc_layer {}, and only "grpc" is supported.)", quote(layer));
  }
  for (const std::string key : {"session_master", "eval_session_master"}) {
    if (!tf_config_text("/" + key).empty()) {
      fail("TF_CONFIG sets {}, and Reckon has no remote sessions. Remove it.", key);
    }
  }
}

// Launchers write it as a number or as a string.
int64_t task_index(const Json& index) {
  const std::string text = index.is_string()   ? index.get<std::string>()
                           : index.is_number() ? index.dump()
                                               : index.type_name();
  const std::optional<int64_t> number = parse_integer(text);
  if (!number || *number < 0 || *number > kLargestTaskIndex) {
    fail("TF_CONFIG has the task index {}; it must be from 0 to {}.", quote(text), kLargestTaskIndex);
  }
  return *number;
}

ClusterSpec read_cluster(const Json& jobs) {
  if (!jobs.is_object()) fail("TF_CONFIG must have a cluster that is an object, with the addresses of each job.");
  ClusterSpec cluster;
  for (const auto& [job, tasks] : jobs.items()) {
    expect_job("job", job);
    if (tasks.is_null()) continue;
    if (!tasks.is_structured() || !std::ranges::all_of(tasks, &Json::is_string)) {
      fail(R"(TF_CONFIG must give the job {} a list of addresses, such as ["host:2222"].)", quote(job));
    }
    for (const auto& [index, address] : tasks.items()) cluster[job][task_index(index)] = address.get<std::string>();
  }
  return cluster;
}

void read_task(const Json& config, TfConfig& result) {
  const Json task = is_given(config, "task") ? config["task"] : Json::object();
  if (!task.is_object()) fail(R"(TF_CONFIG must have a task such as {{"type": "worker", "index": 0}}.)");
  const std::string type = tf_config_text("/task/type");
  if ((!result.cluster.empty() || result.is_sparse) && (type.empty() || !is_given(task, "index"))) {
    fail(R"(TF_CONFIG has a cluster, so it needs a task with a type and an index: {{"type": "worker", "index": 0}}.)");
  }
  if (!type.empty()) result.type = type;
  expect_job("task type", result.type);
  if (is_given(task, "index")) result.index = task_index(task["index"]);
}

// Kubeflow gives a server a list of its own address alone, whatever its index. It tells a chief or an evaluator
// nothing.
void mend_sparse_cluster(TfConfig& config) {
  if (config.type == "ps" && config.count("ps") == 1) {
    auto& servers = config.cluster["ps"];
    servers = {{config.index, servers.begin()->second}};
  }
  if (!config.cluster.contains("ps") && config.leading_job() == "worker") {
    fail(
        "TF_CONFIG has a sparseCluster that lists no server. With enableDynamicWorker, Kubeflow tells only workers "
        "where the "
        "servers are: give the TFJob PS and Worker replicas and no others, or turn that off.");
  }
}

void check_place(const TfConfig& config) {
  const auto& [cluster, is_sparse, type, index] = config;
  if (cluster.empty()) {
    if (config.is_trainer() && index == 0) return;
    fail(R"(TF_CONFIG makes this task {} {}, but has no "cluster" for it to be part of.)", type, index);
  }
  if (config.count("chief") + config.count("master") > 1) fail("TF_CONFIG must have one chief or master, at most.");
  if (config.count("evaluator") > 1 || (type == "evaluator" && index > 0)) {
    fail("TF_CONFIG must have one evaluator at most, with the index 0.");
  }
  if (config.trainer_count() == 0) fail("TF_CONFIG has no chief, master or worker, so nothing would train.");
  if (type != "evaluator" && !(cluster.contains(type) && cluster.at(type).contains(index))) {
    fail("TF_CONFIG makes this task {} {}, which its cluster does not list. Indices start at 0.", type, index);
  }
}

}  // namespace

TfConfig TfConfig::from_environment() {
  const Json config = parse_tf_config();
  check_keys(config);
  TfConfig result{.is_sparse = is_given(config, "sparseCluster")};
  if (result.is_sparse && is_given(config, "cluster")) fail("TF_CONFIG has both cluster and sparseCluster. Keep one.");
  if (const char* key = result.is_sparse ? "sparseCluster" : "cluster"; is_given(config, key)) {
    result.cluster = read_cluster(config[key]);
  }
  read_task(config, result);
  if (result.is_sparse) mend_sparse_cluster(result);
  if (const auto workers = result.cluster.find("worker"); workers != result.cluster.end()) {
    result.is_sparse |= std::ssize(workers->second) < result.count("worker");
  }
  check_place(result);
  return result;
}

int64_t TfConfig::count(const std::string& job) const {
  const auto tasks = cluster.find(job);
  return tasks == cluster.end() ? 0 : tasks->second.rbegin()->first + 1;
}

std::string TfConfig::leading_job() const {
  return cluster.contains("chief") ? "chief" : cluster.contains("master") ? "master" : "worker";
}

int64_t TfConfig::trainer_count() const {
  const int64_t listed = count("chief") + count("master") + count("worker");
  return is_sparse || cluster.empty() ? std::max<int64_t>(listed, 1) : listed;
}

std::string tf_config_text(const std::string& place) {
  const Json config = parse_tf_config();
  const Json::json_pointer pointer(place);
  if (!config.contains(pointer) || config[pointer].is_null()) return "";
  if (!config[pointer].is_string()) fail("TF_CONFIG must be JSON in which {} is a string.", place.substr(1));
  return config[pointer].get<std::string>();
}

}  // namespace reckon::distribute
