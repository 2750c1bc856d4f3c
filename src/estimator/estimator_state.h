#pragma once

#include <mutex>

#include "checkpoint/held.h"
#include "estimator/checkpoint_hook.h"
#include "estimator/model_graph.h"

namespace reckon {

/// Sees each call of train, evaluate and predict first. It may refuse the call, or add to the params of its functions.
using CallPreparer = std::function<void(Mode, const InputFn&, HParams&)>;

/// Those that a call of evaluate, predict or export has chosen. Null: the initial ones.
using Weights = std::unique_ptr<const HeldCheckpoint>;
inline std::string prefix_of(const Weights& weights) { return weights ? weights->prefix() : ""; }

struct EstimatorState {
  /// Checks the options, and settles the folder.
  EstimatorState(ModelFn model, EstimatorOptions settings);

  /// A session for evaluating or predicting, whose fixed shuffles have the order that they had in training.
  [[nodiscard]] Session make_session(const ModelGraph& model, const std::string& checkpoint_path) const;
  /// Gives it the weights, and returns the prefix of the checkpoint that they are from.
  std::string restore(const ModelGraph& model, Session& session, const Weights& weights);
  /// The prefix that a call's `checkpoint_path` stands for. Throws NotFound.
  [[nodiscard]] std::string resolve(const std::string& checkpoint_path) const;
  /// That checkpoint, for the length of a call.
  [[nodiscard]] Weights hold(const std::string& checkpoint_path) const;
  /// The same, unless there is none and this estimator is lenient.
  [[nodiscard]] Weights hold_if_any(const std::string& checkpoint_path) const;
  void forget_weights();

  /// Another estimator, which shares the options.
  [[nodiscard]] Estimator with_model(ModelFn model) const;
  /// Takes from the platform what the user left unset. No call may be running.
  void adopt_environment();

  /// Both its `model_dir` and its config's are set.
  [[nodiscard]] const EstimatorOptions& options() const { return setup_->options; }
  /// Those to build the graph of one call with.
  [[nodiscard]] EstimatorOptions options_for(Mode mode, const InputFn& input_fn) const;
  void set_call_preparer(CallPreparer prepare) { setup_->prepare_call = std::move(prepare); }

  const ModelFn model_fn;
  /// For a job, whose epochs are a total for the folder, whatever it trains on.
  bool counts_epochs_across_inputs = false;
  bool is_lenient = false;  ///< See binding::be_as_lenient_as_tensorflow.

 private:
  struct Setup {
    EstimatorOptions options;
    bool has_temporary_folder = false;
    CallPreparer prepare_call;
  };

  [[nodiscard]] std::string or_own_folder(const std::string& checkpoint_path) const;

  std::shared_ptr<Setup> setup_;
  // Sessions share these values, and a write would copy them first.
  std::mutex mutex_;
  uint64_t loaded_from_ = 0;  // Guarded by mutex_, like loaded_.
  NamedValues loaded_;
};

/// Estimator::train, with a choice of the steps that it saves at.
TrainResult train_model(EstimatorState& state, const InputFn& input_fn, const TrainOptions& options,
                        const Strategy& strategy, const RoundSaves& round_saves);

[[noreturn]] void refuse_empty_input(std::string_view verb);

}  // namespace reckon
