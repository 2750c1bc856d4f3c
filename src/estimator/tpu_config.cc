#include "reckon/estimator/tpu_config.h"

#include <algorithm>
#include <bit>

#include "base/messages.h"
#include "estimator/period.h"

namespace reckon::tpu {
namespace {

constexpr int64_t kMostCoresPerReplica = 128;

void check_loop(const std::variant<int64_t, std::string>& iterations) {
  if (const auto* steps = std::get_if<int64_t>(&iterations)) return expect_at_least_one("iterations_per_loop", *steps);
  const auto& text = std::get<std::string>(iterations);
  std::string_view number = text;
  if (number.ends_with('s') || number.ends_with('m') || number.ends_with('h')) number.remove_suffix(1);
  if (number.empty() || number.front() == '0' || number.find_first_not_of("0123456789") != std::string_view::npos) {
    fail("iterations_per_loop is {}; it must be a positive whole number, or a time such as 90s, 30m or 1h.",
         quote(text));
  }
}

void check_partitions(const TPUConfig& tpu) {
  if (const int64_t cores = tpu.num_cores_per_replica.value_or(1);
      cores > kMostCoresPerReplica || !std::has_single_bit(static_cast<uint64_t>(std::max<int64_t>(cores, 0)))) {
    fail("num_cores_per_replica is {}; it must be a power of two, up to {}.", cores, kMostCoresPerReplica);
  }
  if (tpu.input_partition_dims.empty()) return;
  if (tpu.input_partition_dims.size() > 2) {
    fail("input_partition_dims has {} lists; give one for the features, and at most one more for the labels.",
         tpu.input_partition_dims.size());
  }
  if (tpu.per_host_input_for_training != InputPipelineConfig::kPerHostV2 || !tpu.num_cores_per_replica) {
    fail("input_partition_dims needs num_cores_per_replica, and kPerHostV2 as per_host_input_for_training.");
  }
}

}  // namespace

RunConfig::RunConfig(TPUConfig tpu, reckon::RunConfig others)
    : reckon::RunConfig(std::move(others)), tpu_config(std::move(tpu)) {
  check_loop(tpu_config.iterations_per_loop);
  expect_at_least_one("num_shards", tpu_config.num_shards);
  check_partitions(tpu_config);
  expect_not_negative("initial_infeed_sleep_secs", static_cast<double>(tpu_config.initial_infeed_sleep_secs));
  if (const InputPipelineConfig input = tpu_config.eval_training_input_configuration;
      input != InputPipelineConfig::kPerHostV1 && input != InputPipelineConfig::kSliced) {
    fail("eval_training_input_configuration must be kPerHostV1 or kSliced.");
  }
}

RunConfig RunConfig::replace(const RunConfigChanges& changes) const {
  return {tpu_config, reckon::RunConfig::replace(changes)};
}

RunConfig RunConfig::with_environment() const { return {tpu_config, reckon::RunConfig::with_environment()}; }

}  // namespace reckon::tpu
