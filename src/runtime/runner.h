#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>

#include "device/choice.h"
#include "reckon/ops/variable.h"
#include "reckon/runtime/session.h"
#include "runtime/plan.h"

namespace reckon {

/// Another place than its session where a variable may live.
class VariableHome {
 public:
  virtual ~VariableHome() = default;
  [[nodiscard]] virtual bool holds(const Variable& variable) const = 0;
  virtual Value get(const Variable& variable) = 0;
  virtual void set(const Variable& variable, const Value& value) = 0;
};

/// What is behind a Session. The step loop uses it directly, to keep a plan and its buffers from step to step.
class Runner {
 public:
  explicit Runner(const SessionOptions& options);

  /// Sets a rewrite for every plan, which runs before the passes.
  void set_first_pass(std::function<void(Program&)> pass) { first_pass_ = std::move(pass); }

  /// Sends Session::get_value and set_value there, or with null no longer. It drops all plans, since the first pass is
  /// to send their accesses there too.
  void set_home(VariableHome* home) {
    home_ = home;
    plans_.clear();
  }
  /// Null for a variable that lives here.
  [[nodiscard]] VariableHome* home_of(const Variable& variable) const {
    return home_ != nullptr && home_->holds(variable) ? home_ : nullptr;
  }

  /// Compiled on first use, and valid until `set_home`.
  Plan& plan(const Tensors& fetches, const Tensors& feeds = {});

  /// Where the spans of its runs go. Null while nobody profiles them.
  [[nodiscard]] const std::shared_ptr<timing::Recorder>& recorder() const { return recorder_; }
  void set_recorder(std::shared_ptr<timing::Recorder> recorder) { recorder_ = std::move(recorder); }

  [[nodiscard]] ResourceStore& store() { return store_; }
  [[nodiscard]] uint64_t next_run_number() { return runs_++; }

  /// Has no value until the variable is initialized or restored.
  Value& value(const Variable& variable);
  /// Gives their initial values to those that have none.
  void initialize(const Variables& variables);

 private:
  struct Compiled {
    Tensors key_tensors;  // Keeps the nodes alive whose addresses are the key.
    std::unique_ptr<Plan> plan;
  };

  Passes passes_;
  DeviceChoice devices_;
  std::function<void(Program&)> first_pass_;
  VariableHome* home_ = nullptr;
  ResourceStore store_;
  std::map<std::pair<std::vector<TensorId>, std::vector<TensorId>>, Compiled> plans_;
  uint64_t runs_ = 0;
  std::shared_ptr<timing::Recorder> recorder_;
};

/// One run of a session's plan.
extern const timing::Activity kRunningStep;

/// Adds the fetches that have no value yet. The others stay out of plans, or each new one would compile and keep its
/// own.
void append_pending(const Nest& fetches, Tensors& pending);
/// `fetches` with their values, for which it takes one result off the front for each that `append_pending` added.
Nest take_results(const Nest& fetches, std::span<const Value>& results);

/// Checks the arguments of Session::run, and returns their plan. What is fed is added to `values`.
Plan& prepare_run(const Session& session, const Tensors& fetches, const Feeds& feeds, Values& values);

/// Throws ResourceExhausted, naming the largest variable, if they would not all fit in memory. Without this check the
/// system would grant the memory and kill the process when it is touched.
void expect_room_for(const Variables& variables);

}  // namespace reckon
