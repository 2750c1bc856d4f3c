#include "estimator/config.h"

#include "base/environment.h"
#include "base/files.h"
#include "base/messages.h"
#include "base/thread_pool.h"
#include "distribute/tf_config.h"
#include "formats/numbers.h"

namespace reckon {
namespace {

using distribute::tf_config_text;

constexpr double kDefaultCheckpointSeconds = 600;
constexpr double kLongestClusterTimeout = 1e9;  // Any clock can still count to it.

std::string mounted(const std::string& folder) {
  constexpr std::string_view kScheme = "gs://";
  if (!folder.starts_with(kScheme)) return folder;
  const std::string path = folder.substr(kScheme.size());
  const std::string mount = "/gcs/" + path.substr(0, path.find('/'));
  if (!path_exists(mount)) {
    fail<Unimplemented>(
        "The environment's model folder is {}, and Reckon writes only to mounted folders. Mount the bucket at {}, or "
        "set RECKON_MODEL_DIR.",
        folder, mount);
  }
  return "/gcs/" + path;
}

std::string platform_folder() {
  if (std::string own = environment_variable("RECKON_MODEL_DIR"); !own.empty()) return own;
  for (const std::string& folder :
       {tf_config_text("/model_dir"), tf_config_text("/job/job_dir"), environment_variable("AIP_CHECKPOINT_DIR"),
        environment_variable("AIP_MODEL_DIR"), environment_variable("SM_MODEL_DIR")}) {
    if (!folder.empty()) return folder;
  }
  return "";
}

template <class Parse>
auto environment_number(const char* name, std::string_view kind, const Parse& parse) {
  const std::string text = environment_variable(name);
  const auto number = parse(text);
  if (!text.empty() && !(number && *number >= 0)) fail("{} is {}; it must be {}, 0 or more.", name, quote(text), kind);
  return number;
}

void check_cluster_options(const ClusterOptions& options) {
  if (!(options.timeout_secs > 0 && options.timeout_secs <= kLongestClusterTimeout)) {
    fail("The cluster's timeout_secs is {}; it must be positive, and at most {}.", options.timeout_secs,
         kLongestClusterTimeout);
  }
  if (options.tls && (options.tls->certificate.empty() || options.tls->key.empty() || options.tls->authority.empty())) {
    fail("The cluster's tls needs all three files: certificate, key and authority.");
  }
}

}  // namespace

void check_config(const RunConfig& config) {
  check_cluster_options(config.cluster);
  if (config.save_checkpoints_steps && config.save_checkpoints_secs) {
    fail("Both save_checkpoints_steps and save_checkpoints_secs are set. Keep one.");
  }
  expect_not_negative("save_checkpoints_secs", config.save_checkpoints_secs.value_or(0));
  for (const auto& [name, value] : {std::pair{"save_summary_steps", config.save_summary_steps},
                                    std::pair{"save_checkpoints_steps", config.save_checkpoints_steps.value_or(0)},
                                    std::pair{"keep_checkpoint_max", config.keep_checkpoint_max},
                                    std::pair{"log_step_count_steps", config.log_step_count_steps}}) {
    expect_not_negative(name, static_cast<double>(value));
  }
  if (!(config.keep_checkpoint_every_n_hours.value_or(1) > 0)) {
    fail("keep_checkpoint_every_n_hours is {}; it must be positive.", *config.keep_checkpoint_every_n_hours);
  }
  if (config.device) require_device(*config.device);
  if (const int threads = config.threads.value_or(0); threads < 0 || threads > kMostThreads) {
    fail("threads is {}; it must be from 1 to {}, or 0 for one per core.", threads, kMostThreads);
  }
}

Period checkpoint_period(const RunConfig& config) {
  if (config.save_checkpoints_steps == 0 || config.save_checkpoints_secs == 0) return {};
  if (config.save_checkpoints_steps) return {.steps = config.save_checkpoints_steps};
  return {.secs = config.save_checkpoints_secs.value_or(kDefaultCheckpointSeconds)};
}

std::string tf_config_model_dir() { return mounted(tf_config_text("/model_dir")); }

RunConfig RunConfig::replace(const RunConfigChanges& changes) const {
  const bool has_period = changes.save_checkpoints_steps || changes.save_checkpoints_secs;
  const auto either = [](const auto& change, const auto& own) { return change ? change : own; };
  RunConfig config{
      .model_dir = changes.model_dir.value_or(model_dir),
      .tf_random_seed = either(changes.tf_random_seed, tf_random_seed),
      .save_summary_steps = changes.save_summary_steps.value_or(save_summary_steps),
      .save_checkpoints_steps = has_period ? changes.save_checkpoints_steps : save_checkpoints_steps,
      .save_checkpoints_secs = has_period ? changes.save_checkpoints_secs : save_checkpoints_secs,
      .keep_checkpoint_max = changes.keep_checkpoint_max.value_or(keep_checkpoint_max),
      .keep_checkpoint_every_n_hours = either(changes.keep_checkpoint_every_n_hours, keep_checkpoint_every_n_hours),
      .log_step_count_steps = changes.log_step_count_steps.value_or(log_step_count_steps),
      .train_distribute = changes.train_distribute.value_or(train_distribute),
      .eval_distribute = changes.eval_distribute.value_or(eval_distribute),
      .passes = changes.passes.value_or(passes),
      .threads = either(changes.threads, threads),
      .device = either(changes.device, device),
      .session_config = changes.session_config.value_or(session_config),
      .cluster = changes.cluster.value_or(cluster)};
  check_config(config);
  return config;
}

RunConfig RunConfig::with_environment() const {
  RunConfigChanges changes;
  if (model_dir.empty()) changes.model_dir = mounted(platform_folder());
  if (!save_checkpoints_steps && !save_checkpoints_secs) {
    changes.save_checkpoints_steps =
        environment_number("RECKON_SAVE_CHECKPOINTS_STEPS", "a whole number", parse_integer);
    changes.save_checkpoints_secs = environment_number("RECKON_SAVE_CHECKPOINTS_SECS", "a number", parse_double);
    if (changes.save_checkpoints_steps && changes.save_checkpoints_secs) {
      fail("Both RECKON_SAVE_CHECKPOINTS_STEPS and RECKON_SAVE_CHECKPOINTS_SECS are set. Unset one.");
    }
  }
  return replace(changes);
}

}  // namespace reckon
