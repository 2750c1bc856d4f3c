// What train, evaluate and predict share. Each has a file of its own.
#include "reckon/estimator/estimator.h"

#include "base/files.h"
#include "base/fingerprint.h"
#include "checkpoint/folder.h"
#include "estimator/estimator_state.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {
namespace {

void check(const RunConfig& config) {
  if (config.save_checkpoints_steps && config.save_checkpoints_secs) {
    fail("Both save_checkpoints_steps and save_checkpoints_secs are set. Keep one.");
  }
  expect_at_least_one("save_checkpoints_steps", config.save_checkpoints_steps);
  if (!(config.save_checkpoints_secs.value_or(1) > 0)) {
    fail("save_checkpoints_secs is {}; it must be positive.", *config.save_checkpoints_secs);
  }
  for (const auto& [name, value] : {std::pair{"save_summary_steps", config.save_summary_steps},
                                    std::pair{"keep_checkpoint_max", config.keep_checkpoint_max},
                                    std::pair{"log_step_count_steps", config.log_step_count_steps}}) {
    if (value < 0) fail("{} is {}; it cannot be negative.", name, value);
  }
}

}  // namespace

Estimator::Estimator(ModelFn model_fn, EstimatorOptions options) {
  if (!model_fn) fail("An Estimator needs a model function.");
  check(options.config);
  if (options.model_dir.empty()) options.model_dir = make_temporary_folder();
  state_ = std::make_shared<State>(std::move(model_fn), std::move(options));
}

const std::string& Estimator::model_dir() const { return state_->options.model_dir; }

const RunConfig& Estimator::config() const { return state_->options.config; }

std::optional<std::string> Estimator::latest_checkpoint() const { return reckon::latest_checkpoint(model_dir()); }

std::vector<std::string> Estimator::get_variable_names() const { return keys_of(list_variables(model_dir())); }

Tensor Estimator::get_variable_value(const std::string& name) const { return load_variable(model_dir(), name); }

std::string Estimator::State::resolve(const std::string& checkpoint_path) const {
  return find_checkpoint(checkpoint_path.empty() ? options.model_dir : checkpoint_path);
}

Session Estimator::State::open(const ModelGraph& model, const std::string& checkpoint) {
  Session session(model.graph, {options.config.tf_random_seed, options.config.passes});
  // The index holds a checksum of each tensor, so it tells checkpoints apart better than a path and a time would.
  const uint64_t identity = fingerprint64(read_file(checkpoint + ".index"));
  const std::lock_guard lock(mutex_);
  if (std::exchange(loaded_from_, identity) != identity) loaded_.clear();
  model.start(session, checkpoint, loaded_);
  return session;
}

void Estimator::State::forget_weights() {
  const std::lock_guard lock(mutex_);
  loaded_.clear();
}

void begin_hooks(const ModelGraph& model, const Hooks& hooks) {
  const Graph::Scope building(model.graph);
  for (const auto& hook : hooks) {
    if (!hook) fail("One of the hooks is a null pointer.");
    hook->begin();
  }
}

void expect_at_least_one(std::string_view option, std::optional<int64_t> value) {
  if (value.value_or(1) < 1) fail("{} is {}; it must be at least 1.", option, *value);
}

void refuse_empty_input(std::string_view verb) {
  fail(
      "The input is empty, so there is nothing to {}. Check its filters, and that it has a whole batch if "
      "drop_remainder is set.",
      verb);
}

}  // namespace reckon
