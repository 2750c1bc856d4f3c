#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "reckon/device/devices.h"
#include "reckon/distribute/cluster.h"
#include "reckon/runtime/passes.h"

namespace reckon {

class Strategy;

/// The fields of a RunConfig to replace. Setting one of the two checkpoint periods clears the other.
struct RunConfigChanges {
  std::optional<std::string> model_dir = std::nullopt;
  std::optional<uint64_t> tf_random_seed = std::nullopt;
  std::optional<int64_t> save_summary_steps = std::nullopt;
  std::optional<int64_t> save_checkpoints_steps = std::nullopt;
  std::optional<double> save_checkpoints_secs = std::nullopt;
  std::optional<int64_t> keep_checkpoint_max = std::nullopt;
  std::optional<double> keep_checkpoint_every_n_hours = std::nullopt;
  std::optional<int64_t> log_step_count_steps = std::nullopt;
  std::optional<std::shared_ptr<const Strategy>> train_distribute = std::nullopt;
  std::optional<std::shared_ptr<const Strategy>> eval_distribute = std::nullopt;
  std::optional<Passes> passes = std::nullopt;
  std::optional<int> threads = std::nullopt;
  std::optional<Device> device = std::nullopt;
  std::optional<SessionConfig> session_config = std::nullopt;
  std::optional<ClusterOptions> cluster = std::nullopt;
};

/// How an Estimator runs, as opposed to what it computes.
struct RunConfig {
  /// May stand in for the Estimator's own `model_dir`. If both are set, they must agree.
  std::string model_dir;
  /// For initial weights, dropout and shuffles. Unset: one is drawn, and kept with the checkpoints.
  std::optional<uint64_t> tf_random_seed = std::nullopt;
  /// Summaries go to the event file at steps 1, 1 + this, and so on. 0: never.
  int64_t save_summary_steps = 100;
  /// A checkpoint is saved at the start and the end of training, and between them after this many steps or seconds.
  /// Set at most one; with neither, every 600 seconds. 0: none between them. `train` counts the steps from its
  /// own start, as in TF, and `train_and_evaluate` from global step 0.
  std::optional<int64_t> save_checkpoints_steps = std::nullopt;
  std::optional<double> save_checkpoints_secs = std::nullopt;
  /// Older checkpoints are deleted. 0: none are.
  int64_t keep_checkpoint_max = 5;
  /// One of those older checkpoints in so many hours is spared. Unset: none is.
  std::optional<double> keep_checkpoint_every_n_hours = std::nullopt;
  /// How often the loss and the steps per second are logged. 0: never.
  int64_t log_step_count_steps = 100;
  /// A MirroredStrategy, to split each batch of training or evaluation among devices. Unset: one device takes it all.
  std::shared_ptr<const Strategy> train_distribute;
  std::shared_ptr<const Strategy> eval_distribute;
  Passes passes;
  /// Each call passes this to set_num_threads, which holds for the whole process. Unset: that is left as it is.
  std::optional<int> threads = std::nullopt;
  /// Where the model runs, apart from its strings and what a DeviceScope or a strategy puts elsewhere. Unset: on the
  /// device that RECKON_DEVICE names, or else on the CPU.
  std::optional<Device> device = std::nullopt;
  SessionConfig session_config;

  ClusterOptions cluster;  ///< For when TF_CONFIG describes one.

  /// A copy with changes. Throws InvalidArgument if that is not valid.
  ///   config.replace({.save_checkpoints_steps = 50})
  [[nodiscard]] RunConfig replace(const RunConfigChanges& changes) const;

  /// A copy in which an unset folder and an unset checkpoint period come from the platform that runs the program.
  /// The period is RECKON_SAVE_CHECKPOINTS_STEPS or RECKON_SAVE_CHECKPOINTS_SECS. The folder is the first of
  /// RECKON_MODEL_DIR; TF_CONFIG's model_dir, then its job.job_dir; AIP_CHECKPOINT_DIR, then AIP_MODEL_DIR (Vertex AI);
  /// and SM_MODEL_DIR (SageMaker). gs://BUCKET stands for /gcs/BUCKET, where Vertex AI mounts it.
  [[nodiscard]] RunConfig with_environment() const;

  // This process's place in the cluster, as TF_CONFIG has it at the time of the call. They throw InvalidArgument if
  // that is malformed. Under mpirun, rank 0 is "chief" 0 and rank 1 is "worker" 0. A process on its own is "worker" 0.

  [[nodiscard]] std::string task_type() const;
  [[nodiscard]] int64_t task_id() const;
  /// True of the chief or master; in a cluster with neither, of worker 0.
  [[nodiscard]] bool is_chief() const;
  /// The tasks that train, the chief included. The evaluator is outside the cluster: it counts 0 of these and of
  /// servers.
  [[nodiscard]] int64_t num_worker_replicas() const;
  [[nodiscard]] int64_t num_ps_replicas() const;
  /// The place among those that train, with the chief at 0. Unset for the others. TF lacks it.
  ///   dataset.shard(config.num_worker_replicas(), *config.worker_rank())
  [[nodiscard]] std::optional<int64_t> worker_rank() const;
  /// Numbers the chief, an evaluator that the cluster lists, the workers, then the servers. Unset for the evaluator.
  [[nodiscard]] std::optional<int64_t> global_id_in_cluster() const;
  /// Empty for the evaluator, and under mpirun.
  [[nodiscard]] ClusterSpec cluster_spec() const;
  /// "grpc://" and this task's address. Empty unless `cluster_spec` has others too.
  [[nodiscard]] std::string master() const;
};

}  // namespace reckon
