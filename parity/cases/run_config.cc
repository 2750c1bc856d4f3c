// It has no twin: test_run_config.py runs it under each TF_CONFIG.
#include "reckon/estimator/run_config.h"
#include "harness.h"

namespace reckon::parity {
namespace {

Nest describe_place(In) {
  const RunConfig config;
  std::vector<std::string> lines{config.task_type(), config.master()};
  for (const int64_t number : {config.task_id(), int64_t{config.is_chief()}, config.num_ps_replicas(),
                               config.num_worker_replicas(), config.global_id_in_cluster().value_or(-1)}) {
    lines.push_back(std::to_string(number));
  }
  for (const auto& [job, tasks] : config.cluster_spec()) {
    lines.push_back(job);
    for (const auto& [index, address] : tasks) lines.push_back(address);
  }
  return texts(lines);
}

const Family kFamily("run_config", [] { return Cases{{"place", {}, describe_place, Ways::kEagerOnly}}; });

}  // namespace
}  // namespace reckon::parity
