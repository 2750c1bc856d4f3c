#include "distribute/task.h"

#include <algorithm>

#include "base/messages.h"
#include "distribute/address.h"
#include "distribute/tf_config.h"

namespace reckon::distribute {
namespace {

std::string task_name(const std::string& job, int64_t index) { return fmt::format("{} {}", job, index); }

std::vector<std::string> trainer_names(const TfConfig& config) {
  std::vector<std::string> names;
  if (config.leading_job() != "worker") names.push_back(task_name(config.leading_job(), 0));
  for (int64_t i = 0; std::ssize(names) < config.trainer_count(); ++i) names.push_back(task_name("worker", i));
  return names;
}

void check_addresses(const ClusterSpec& cluster) {
  for (const auto& [job, tasks] : cluster) {
    for (const auto& [index, address] : tasks) {
      if (Address::parse(address)) continue;
      fail("TF_CONFIG gives {} the address {}; it must be HOST:PORT.", task_name(job, index), quote(address));
    }
  }
}

// A server needs to know its own alone.
std::vector<std::string> server_addresses(const TfConfig& config) {
  const bool has_servers = config.cluster.contains("ps");
  const std::string job = has_servers ? "ps" : config.leading_job();
  const auto& listed = config.cluster.at(job);
  std::vector<std::string> addresses(has_servers ? config.count(job) : 1);
  for (int64_t i = 0; i < std::ssize(addresses); ++i) {
    if (const auto entry = listed.find(i); entry != listed.end()) {
      if (std::ranges::count(addresses, entry->second) > 0) {
        fail("TF_CONFIG gives two servers the address {}. Each needs its own.", entry->second);
      }
      addresses[i] = entry->second;
    } else if (config.type != "ps") {
      fail("TF_CONFIG lacks the address of {}, which holds variables.", task_name(job, i));
    }
  }
  return addresses;
}

Role role_of(const TfConfig& config) {
  if (config.is_trainer()) return config.trainer_rank() == 0 ? Role::kChief : Role::kWorker;
  return config.type == "ps" ? Role::kServer : Role::kEvaluator;
}

}  // namespace

std::optional<Task> task_from_environment() {
  const TfConfig config = TfConfig::from_environment();
  if (config.cluster.empty()) return std::nullopt;
  const bool is_alone = config.cluster.size() == 1 && config.trainer_count() == 1 && !config.is_sparse;
  if (is_alone && config.is_trainer()) return std::nullopt;
  check_addresses(config.cluster);
  return Task{.role = role_of(config),
              .rank = config.is_trainer() ? config.trainer_rank() : config.index,
              .name = task_name(config.type, config.index),
              .trainers = trainer_names(config),
              .is_sparse = config.is_sparse,
              .servers = server_addresses(config),
              .chief_serves = !config.cluster.contains("ps"),
              .lists_evaluator = config.cluster.contains("evaluator"),
              .chief_is_alone = is_alone};
}

}  // namespace reckon::distribute
