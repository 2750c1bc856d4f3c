#include "reckon/estimator/tpu_estimator.h"

#include "estimator/estimator_state.h"
#include "estimator/summary_hooks.h"

namespace reckon::tpu {
namespace {

class HostCallHook : public Hook {
 public:
  explicit HostCallHook(Nest ops) : ops_(std::move(ops)) {}

  Nest before_run(RunContext&) override { return ops_; }

 private:
  Nest ops_;
};

void check_options(const TPUEstimatorOptions& options) {
  if (options.use_tpu) {
    fail<Unimplemented>(
        "use_tpu is true, which is its default, and Reckon has no TPU back end. Set use_tpu to false: the same model "
        "then runs on the CPU or a GPU.");
  }
  if (options.params.contains("batch_size")) {
    fail(
        "params has \"batch_size\", which a TPUEstimator sets itself. Give it as train_batch_size, eval_batch_size and "
        "predict_batch_size.");
  }
  if (options.params.contains("context")) fail("params has \"context\", which a TPUEstimator reserves. Rename it.");
}

CallPreparer pass_batch_sizes(const TPUEstimatorOptions& options) {
  const std::map<Mode, std::optional<int64_t>> sizes{{Mode::kTrain, options.train_batch_size},
                                                     {Mode::kEval, options.eval_batch_size},
                                                     {Mode::kPredict, options.predict_batch_size}};
  const bool is_sliced = options.config.tpu_config.eval_training_input_configuration == InputPipelineConfig::kSliced;
  return [=](Mode mode, const InputFn& input_fn, HParams& params) {
    if (input_fn && !input_fn.takes_params()) {
      fail("A TPUEstimator's input function must take the params, and batch by their \"batch_size\".");
    }
    if (is_sliced && mode != Mode::kTrain) {
      fail("eval_training_input_configuration is kSliced, which needs a TPU. Leave it at kPerHostV1.");
    }
    if (const std::optional<int64_t> size = sizes.at(mode)) params.set("batch_size", *size);
  };
}

// A model may shape its tensors by the batch size, so as on a TPU it is told that of its own share.
void divide_batch_size(HParams& params, Mode mode, const reckon::RunConfig& config) {
  const auto& strategy = mode == Mode::kTrain ? config.train_distribute : config.eval_distribute;
  if (mode == Mode::kPredict || !strategy || strategy->devices().empty() || !params.contains("batch_size")) return;
  const auto size = params.get<int64_t>("batch_size"), devices = std::ssize(strategy->devices());
  if (size % devices != 0) {
    fail("{}_batch_size is {}, which does not divide among {} devices. Make it a multiple of that.",
         mode == Mode::kTrain ? "train" : "eval", size, devices);
  }
  params.set("batch_size", size / devices);
}

}  // namespace

EstimatorSpec TPUEstimatorSpec::as_estimator_spec() const {
  EstimatorSpec spec{.predictions = predictions,
                     .loss = loss,
                     .train_op = train_op,
                     .eval_metric_ops = eval_metrics ? eval_metrics() : Metrics(),
                     .export_outputs = export_outputs,
                     .training_hooks = training_hooks,
                     .evaluation_hooks = evaluation_hooks,
                     .prediction_hooks = prediction_hooks};
  if (host_call) {
    const Shared<Hook> hook = HostCallHook(host_call());
    for (Hooks* hooks : {&spec.training_hooks, &spec.evaluation_hooks, &spec.prediction_hooks}) hooks->push_back(hook);
  }
  if (scaffold_fn) spec.scaffold = scaffold_fn();
  return spec;
}

TPUEstimator::TPUEstimator(const TPUModelFn& model_fn, const TPUEstimatorOptions& options)
    : Estimator(make(model_fn, options)), tpu_config_(options.config.tpu_config) {}

Estimator TPUEstimator::make(const TPUModelFn& model_fn, const TPUEstimatorOptions& options) {
  check_options(options);
  if (!model_fn.call_) fail("A TPUEstimator needs a model function.");
  // Constructing it checks the TPUConfig, whose fields may have been set since.
  const RunConfig given(options.config.tpu_config, options.config);
  const auto adapted = [call = model_fn.call_, tpu = given.tpu_config](const Nest& features, const Nest& labels,
                                                                       Mode mode, HParams params,
                                                                       const reckon::RunConfig& config) {
    params.set("use_tpu", false);
    divide_batch_size(params, mode, config);
    EstimatorSpec spec = call(features, labels, mode, params, {tpu, config});
    if (config.log_step_count_steps > 0 && config.save_summary_steps > 0) {
      spec.training_chief_hooks.push_back(example_counter_hook(config.log_step_count_steps));
    }
    return spec;
  };
  Estimator estimator(adapted, {options.model_dir, given, options.params, options.warm_start_from});
  estimator.state().set_call_preparer(pass_batch_sizes(options));
  return estimator;
}

CrossShardOptimizer::CrossShardOptimizer(const Optimizer& optimizer, const CrossShardOptions& options)
    : Optimizer(optimizer) {
  if (options.reduction != Reduction::kMean && options.reduction != Reduction::kSum) {
    fail("A CrossShardOptimizer's reduction must be kMean or kSum.");
  }
}

}  // namespace reckon::tpu
