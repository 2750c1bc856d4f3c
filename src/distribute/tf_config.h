#pragma once

#include <cstdint>
#include <string>

#include "reckon/distribute/cluster.h"

namespace reckon::distribute {

/// What the variable TF_CONFIG says of the cluster, and of this process.
struct TfConfig {
  ClusterSpec cluster;     ///< Without the jobs that have no task. Empty if TF_CONFIG describes no cluster.
  bool is_sparse = false;  ///< Whether there may be more workers than it lists.
  std::string type = "worker";
  int64_t index = 0;

  /// Throws InvalidArgument unless the cluster has one leader at most, and this task has a place in it.
  static TfConfig from_environment();

  /// How many tasks the job has, counting those that are not listed but must be there.
  [[nodiscard]] int64_t count(const std::string& job) const;
  /// "chief" or "master"; without either, "worker". Its task 0 leads.
  [[nodiscard]] std::string leading_job() const;
  [[nodiscard]] int64_t trainer_count() const;
  [[nodiscard]] bool is_trainer() const { return type != "ps" && type != "evaluator"; }
  /// Of a trainer. The leader is 0.
  [[nodiscard]] int64_t trainer_rank() const { return index + (type == leading_job() ? 0 : 1); }
};

/// The string at `place`, a JSON pointer such as "/job/job_dir". Empty if there is none.
std::string tf_config_text(const std::string& place);

}  // namespace reckon::distribute
