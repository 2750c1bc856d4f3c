// The settings of a TPUEstimator. Those of TPUConfig describe a TPU, so as in TF they are checked, and change nothing
// on a CPU or GPU.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reckon/estimator/run_config.h"

namespace reckon::tpu {

/// How often a TPU's hosts call the input function.
enum class InputPipelineConfig {
  kPerShardV1,  ///< Once for each core.
  kPerHostV1,   ///< Once on each host, for one batch that is cut up among its cores.
  kPerHostV2,   ///< Once on each host, for one batch for each of its cores.
  kBroadcast,   ///< Once in all, and every core gets the same batch.
  kSliced,      ///< Once in all, and every core gets a slice. Evaluating or predicting with it needs a TPU.
};

/// An InputPipelineConfig, or true for kPerHostV1 and false for kPerShardV1.
struct PerHostInput {
  constexpr PerHostInput(InputPipelineConfig chosen) : value(chosen) {}
  constexpr PerHostInput(std::same_as<bool> auto is_per_host)
      : value(is_per_host ? InputPipelineConfig::kPerHostV1 : InputPipelineConfig::kPerShardV1) {}
  constexpr operator InputPipelineConfig() const { return value; }

  InputPipelineConfig value;
};

struct TPUConfig {
  /// How long a TPU trains before it returns to its host: a number of steps, or a time such as "90s", "30m" or "1h".
  std::variant<int64_t, std::string> iterations_per_loop = 2;
  std::optional<int64_t> num_shards = std::nullopt;             ///< The replicas of the model. Unset: all that fit.
  std::optional<int64_t> num_cores_per_replica = std::nullopt;  ///< A power of two, up to 128.
  PerHostInput per_host_input_for_training = true;
  std::string tpu_job_name;
  int64_t initial_infeed_sleep_secs = 0;
  /// Into how many parts each axis of the features, and then of the labels, is cut among a replica's cores. It needs
  /// kPerHostV2 and `num_cores_per_replica`.
  std::vector<std::vector<int64_t>> input_partition_dims;
  InputPipelineConfig eval_training_input_configuration = InputPipelineConfig::kPerHostV1;  ///< Or kSliced.
};

/// An Estimator's RunConfig, with a TPUConfig.
///   tpu::RunConfig config({.iterations_per_loop = 100, .num_shards = 8}, {.model_dir = "model"});
struct RunConfig : reckon::RunConfig {
  /// Throws InvalidArgument for a TPUConfig that TF would refuse.
  RunConfig(TPUConfig tpu, reckon::RunConfig others = {});
  RunConfig() = default;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): these keep the TPUConfig
  [[nodiscard]] RunConfig replace(const RunConfigChanges& changes) const;
  [[nodiscard]] RunConfig with_environment() const;
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  TPUConfig tpu_config;
};

}  // namespace reckon::tpu
