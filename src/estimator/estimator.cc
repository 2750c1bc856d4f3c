// What train, evaluate and predict share. Each has a file of its own.
#include "reckon/estimator/estimator.h"

#include <unistd.h>

#include "base/files.h"
#include "checkpoint/folder.h"
#include "estimator/config.h"
#include "estimator/estimator_state.h"
#include "reckon/checkpoint/checkpoint.h"
#include "reckon/estimator/binding.h"

namespace reckon {
namespace {

// Empty if none is given.
std::string given_folder(const EstimatorOptions& options) {
  const std::string &own = options.model_dir, &configured = options.config.model_dir;
  if (!own.empty() && !configured.empty() && absolute_path(own) != absolute_path(configured)) {
    fail("model_dir is {}, but the config's is {}. Keep one.", own, configured);
  }
  std::string folder = !own.empty() ? own : !configured.empty() ? configured : tf_config_model_dir();
  if (folder.find("://") != std::string::npos) {
    fail<Unimplemented>("The model folder {} is a URL. Mount it, and give its path.", folder);
  }
  return folder;
}

}  // namespace

EstimatorState::EstimatorState(ModelFn model, EstimatorOptions settings) : model_fn(std::move(model)) {
  if (!model_fn) fail("An Estimator needs a model function.");
  check_config(settings.config);
  const std::string folder = given_folder(settings);
  settings.model_dir = settings.config.model_dir = folder.empty() ? make_temporary_folder() : folder;
  setup_ = std::make_shared<Setup>(Setup{std::move(settings), folder.empty()});
}

Estimator EstimatorState::with_model(ModelFn model) const {
  Estimator other(std::move(model), options());
  other.state().setup_ = setup_;
  return other;
}

EstimatorOptions EstimatorState::options_for(Mode mode, const InputFn& input_fn) const {
  EstimatorOptions own = options();
  if (setup_->prepare_call) setup_->prepare_call(mode, input_fn, own.params);
  return own;
}

void EstimatorState::adopt_environment() {
  EstimatorOptions& own = setup_->options;
  const bool may_move = setup_->has_temporary_folder && list_folder(own.model_dir).empty();
  EstimatorOptions adopted{.config = own.config};
  if (may_move) adopted.config.model_dir.clear();
  adopted.config = adopted.config.with_environment();
  if (may_move && !adopted.config.model_dir.empty()) {
    const std::string temporary = std::exchange(own.model_dir, given_folder(adopted));
    rmdir(temporary.c_str());
    setup_->has_temporary_folder = false;
  }
  own.config = adopted.config.replace({.model_dir = own.model_dir});
}

std::string EstimatorState::or_own_folder(const std::string& checkpoint_path) const {
  return checkpoint_path.empty() ? options().model_dir : checkpoint_path;
}

std::string EstimatorState::resolve(const std::string& checkpoint_path) const {
  return find_checkpoint(or_own_folder(checkpoint_path));
}

Weights EstimatorState::hold(const std::string& checkpoint_path) const {
  return std::make_unique<HeldCheckpoint>(or_own_folder(checkpoint_path));
}

Weights EstimatorState::hold_if_any(const std::string& checkpoint_path) const {
  if (!is_lenient || !checkpoint_path.empty() || latest_checkpoint(options().model_dir)) return hold(checkpoint_path);
  notice("{} has no checkpoint, so the model has its initial weights.", options().model_dir);
  return nullptr;
}

// The session's own seed stays fresh, so that the model's random ops differ from call to call, as in TF.
Session EstimatorState::make_session(const ModelGraph& model, const std::string& checkpoint_path) const {
  const RunConfig& config = options().config;
  Session session(model.graph, {config.tf_random_seed, config.passes, config.device, config.session_config});
  if (config.tf_random_seed || model.is_new) return session;
  std::optional<TrainingState> saved;
  const auto read = [&](const std::string& prefix) { saved = read_training_state(prefix, /*notices=*/false); };
  read_checkpoint(or_own_folder(checkpoint_path), read);
  // The best checkpoints have no state beside them.
  if (const auto own = saved ? std::vector<std::string>() : list_checkpoints(options().model_dir); !own.empty()) {
    read(own.back());
  }
  if (!saved) return session;
  for (ReadAhead* input : inputs_of(session)) input->shuffle_as_in(saved->seed);
  return session;
}

std::string EstimatorState::restore(const ModelGraph& model, Session& session, const Weights& weights) {
  const auto load = [&](const std::string& prefix) {
    const uint64_t identity = open_checkpoint(prefix)->fingerprint();
    const std::lock_guard lock(mutex_);
    if (std::exchange(loaded_from_, identity) != identity) loaded_.clear();
    model.load(session, prefix, loaded_);
  };
  std::string checkpoint = weights ? weights->read(load) : "";
  if (!weights) session.initialize_variables();
  model.run_scaffold(session);
  return checkpoint;
}

void EstimatorState::forget_weights() {
  const std::lock_guard lock(mutex_);
  loaded_.clear();
}

Estimator::Estimator(ModelFn model_fn, EstimatorOptions options)
    : state_(std::make_shared<EstimatorState>(std::move(model_fn), std::move(options))) {}

const std::string& Estimator::model_dir() const { return state_->options().model_dir; }

const RunConfig& Estimator::config() const { return state_->options().config; }

const HParams& Estimator::params() const { return state_->options().params; }

const ModelFn& Estimator::model_fn() const { return state_->model_fn; }

std::string Estimator::eval_dir(const std::string& name) const {
  return join_path(model_dir(), name.empty() ? "eval" : "eval_" + name);
}

std::optional<std::string> Estimator::latest_checkpoint() const { return reckon::latest_checkpoint(model_dir()); }

std::vector<std::string> Estimator::get_variable_names() const {
  std::vector<std::string> names;
  read_checkpoint(model_dir(), [&](const std::string& prefix) { names = keys_of(list_variables(prefix)); });
  return names;
}

Tensor Estimator::get_variable_value(const std::string& name) const {
  Tensor value;
  read_checkpoint(model_dir(), [&](const std::string& prefix) { value = load_variable(prefix, name); });
  return value;
}

Estimator add_metrics(
    const Estimator& estimator,
    std::function<Metrics(const Nest& features, const Nest& labels, const Nest& predictions)> metric_fn) {
  if (!metric_fn) fail("add_metrics needs a function.");
  ModelFn extended = [model_fn = estimator.model_fn(), metric_fn = std::move(metric_fn)](
                         const Nest& features, const Nest& labels, Mode mode, const HParams& params,
                         const RunConfig& config) {
    EstimatorSpec spec = model_fn(features, labels, mode, params, config);
    if (mode != Mode::kEval) return spec;
    try {
      for (auto& [name, metric] : metric_fn(features, labels, spec.predictions)) {
        spec.eval_metric_ops[name] = std::move(metric);
      }
    } catch (const InvalidArgument& error) {
      if (!spec.predictions.is_none()) throw;
      fail("add_metrics: {} The model function returns no predictions in Mode::kEval; set them there too.",
           error.what());
    }
    return spec;
  };
  return estimator.state().with_model(std::move(extended));
}

Estimator add_metrics(const Estimator& estimator,
                      std::function<Metrics(const Nest& labels, const Nest& predictions)> metric_fn) {
  if (!metric_fn) fail("add_metrics needs a function.");
  return add_metrics(estimator,
                     [metric_fn = std::move(metric_fn)](const Nest&, const Nest& labels, const Nest& predictions) {
                       return metric_fn(labels, predictions);
                     });
}

void binding::be_as_lenient_as_tensorflow(const Estimator& estimator) { estimator.state().is_lenient = true; }

void refuse_empty_input(std::string_view verb) {
  fail(
      "The input is empty, so there is nothing to {}. Check its filters, and that it has a whole batch if "
      "drop_remainder is set.",
      verb);
}

}  // namespace reckon
