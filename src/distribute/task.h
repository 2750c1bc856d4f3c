#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reckon/distribute/cluster.h"

namespace reckon::distribute {

enum class Role { kChief, kWorker, kServer, kEvaluator };

/// This process's part in a cluster, with the differences between the dialects of TF_CONFIG ironed out.
struct Task {
  Role role = Role::kChief;
  /// A trainer's place among the trainers, of which the chief is 0, or a server's among the servers.
  int64_t rank = 0;
  std::string name;  ///< As TF_CONFIG has it: "worker 1".
  /// The names of all trainers, by rank. In a sparse cluster: as many as this task can tell that there are.
  std::vector<std::string> trainers;
  /// Whether `trainers` may lack some. Kubeflow's sparseCluster lists only the servers and the task itself.
  bool is_sparse = false;
  /// Addresses. Without a "ps" job the chief serves, and its own is the only one. A server of a sparse
  /// cluster knows only its own: those before it are empty, and those after it are missing.
  std::vector<std::string> servers;
  bool chief_serves = false;
  bool lists_evaluator = false;  ///< One that the cluster does not list may still turn up.
  /// For an evaluator: the cluster is one trainer and nothing else, so that trains alone, and no task listens.
  bool chief_is_alone = false;
};

/// From TF_CONFIG. Nothing if that leaves this process to train alone. Throws InvalidArgument for any that it does not
/// understand.
std::optional<Task> task_from_environment();

}  // namespace reckon::distribute
