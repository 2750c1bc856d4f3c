// The ready-made hooks. Each is a cheap handle that goes straight into a list, and may be used in one call after
// another. Their constructors throw InvalidArgument.
//   estimator.train(input_fn, {.hooks = {LoggingTensorHook({"rate"}, {.every_n_iter = 20})}});
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reckon/checkpoint/saver.h"
#include "reckon/estimator/hook.h"
#include "reckon/nn/summary.h"

namespace reckon {

/// A tensor or the name of one, with or without a label: `"rate"`, `{"loss", loss}`, `{"lr", "train/rate:0"}`.
struct LoggedTensor {
  LoggedTensor(const char* tensor_name) : LoggedTensor(tensor_name, tensor_name) {}
  LoggedTensor(const std::string& tensor_name) : LoggedTensor(tensor_name, tensor_name) {}
  LoggedTensor(const Tensor& value) : LoggedTensor(value.name(), value) {}
  LoggedTensor(std::string tag, const char* tensor_name) : label(std::move(tag)), name(tensor_name) {}
  LoggedTensor(std::string tag, std::string tensor_name) : label(std::move(tag)), name(std::move(tensor_name)) {}
  LoggedTensor(std::string tag, Tensor value) : label(std::move(tag)), tensor(std::move(value)) {}

  std::string label;
  std::string name;
  Tensor tensor;
};

struct LoggingTensorOptions {
  /// In a call's first step, and then so often. Set one of them, or only `at_end`.
  std::optional<int64_t> every_n_iter = std::nullopt;
  std::optional<double> every_n_secs = std::nullopt;
  /// Also after the last step. A tensor that depends on the input has its value from that step, so it is fetched in
  /// all.
  bool at_end = false;
  /// Makes the line from a map of the values, by label.
  std::function<std::string(const Nest& values)> formatter;
};

/// Logs tensors as notices, which show without a call of set_verbosity.
class LoggingTensorHook : public Shared<Hook> {
 public:
  explicit LoggingTensorHook(std::vector<LoggedTensor> tensors, LoggingTensorOptions options = {});
};

struct SummarySaverOptions {
  /// In a call's first step, and then so often. Set one of them.
  std::optional<int64_t> save_steps = std::nullopt;
  std::optional<double> save_secs = std::nullopt;
  /// Set at most one of these two. With neither, the summaries go where the call's own events do.
  std::string output_dir;
  std::optional<summary::FileWriter> summary_writer = std::nullopt;
  Tensor summary_op;  ///< Unset: all summaries of the graph.
};

class SummarySaverHook : public Shared<Hook> {
 public:
  explicit SummarySaverHook(SummarySaverOptions options);
};

struct StepCounterOptions {
  /// Set at most one. With neither, every 100 steps.
  std::optional<int64_t> every_n_steps = std::nullopt;
  std::optional<double> every_n_secs = std::nullopt;
  std::string output_dir;  ///< As for a SummarySaverHook, like the next.
  std::optional<summary::FileWriter> summary_writer = std::nullopt;
};

/// Writes "global_step/sec", and logs it with the loss at Severity::kInfo. It replaces the Estimator's own counter.
class StepCounterHook : public Shared<Hook> {
 public:
  explicit StepCounterHook(StepCounterOptions options = {});
};

/// Is told of each checkpoint: at the start of training, with the step it starts from, and at each save after that.
class CheckpointSaverListener {
 public:
  virtual ~CheckpointSaverListener() = default;

  /// The graph is built, and ops can still be added to it.
  virtual void begin() {}
  virtual void before_save(Session& /*session*/, int64_t /*global_step*/) {}
  /// Returns true to stop training. As in TF, that has no effect at the start.
  virtual bool after_save(Session& /*session*/, int64_t /*global_step*/) { return false; }
  /// In its place, if no step will follow. A listener or a later hook may also stop training after any other save.
  virtual void after_last_save(Session& session, int64_t global_step) { after_save(session, global_step); }
  virtual void end(Session& /*session*/, int64_t /*global_step*/) {}
};

using Listeners = std::vector<Shared<CheckpointSaverListener>>;

struct CheckpointSaverOptions {
  /// Set one of them.
  std::optional<double> save_secs = std::nullopt;
  std::optional<int64_t> save_steps = std::nullopt;
  std::optional<Saver> saver = std::nullopt;  ///< Unset: the Scaffold's.
  std::string checkpoint_basename = "model.ckpt";
  Listeners listeners;
};

/// Saves at the start and the end of training, and periodically between them. With the model folder as
/// `checkpoint_dir` it replaces the Estimator's own saving; with another folder it saves there too.
class CheckpointSaverHook : public Shared<Hook> {
 public:
  CheckpointSaverHook(std::string checkpoint_dir, CheckpointSaverOptions options);
};

/// Set one of them.
struct StopAtStepOptions {
  std::optional<int64_t> num_steps = std::nullopt;  ///< Of this call.
  std::optional<int64_t> last_step = std::nullopt;  ///< A global step.
};

/// Ends the call as `steps` or `max_steps` would.
class StopAtStepHook : public Shared<Hook> {
 public:
  explicit StopAtStepHook(const StopAtStepOptions& options);
};

struct NanTensorOptions {
  bool fail_on_nan_loss = true;  ///< True: throws NanLossDuringTraining. False: warns, and stops in good order.
};

/// Watches any float tensor for NaN in every step. Training always watches the model's loss.
class NanTensorHook : public Shared<Hook> {
 public:
  explicit NanTensorHook(Tensor loss_tensor, const NanTensorOptions& options = {});
};

/// Computes `final_ops` after the last step.
class FinalOpsHook : public Shared<Hook> {
 public:
  explicit FinalOpsHook(Nest final_ops, Feeds final_ops_feed_dict = {});

  /// Nothing until then.
  [[nodiscard]] const Nest& final_ops_values() const;
};

/// Feeds each step what `feed_fn` returns.
class FeedFnHook : public Shared<Hook> {
 public:
  explicit FeedFnHook(std::function<Feeds()> feed_fn);
};

}  // namespace reckon
