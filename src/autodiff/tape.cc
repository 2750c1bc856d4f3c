#include "reckon/autodiff/tape.h"

#include <algorithm>
#include <map>
#include <set>

#include "autodiff/backward.h"
#include "graph/recorder.h"
#include "ops/variable_resource.h"
#include "reckon/graph/graph.h"

namespace reckon {

class GradientTape::Record : public Recorder {
 public:
  explicit Record(const TapeOptions& options) : options_(options) { start(); }

  void watch(const Tensor& tensor) {
    if (!is_floating(tensor.dtype())) fail("Only floats have gradients, so a tape cannot watch {}.", tensor.dtype());
    // As a literal it would be replaced, out of our sight, beside a tensor of another dtype.
    if (is_literal(tensor)) tensor.node()->attrs = {};
    tracked_.emplace(id_of(tensor), tensor);
  }

  void watch(const Variable& variable) { named_.insert(variable.resource()); }

  [[nodiscard]] const Variables& used_variables() const { return used_; }

  template <class Sources>
  auto differentiate(const Tensor& y, const Sources& sources) {
    if (is_spent_) {
      fail<FailedPrecondition>("This tape has given its gradient. Ask for all sources at once, or make it persistent.");
    }
    for (const auto& source : sources) expect_watched(source);
    const bool was_recording = stop();
    auto result = backpropagate(pass_, y, sources);
    if (!options_.persistent) {
      // Its reads share the variables' storage, which the update to come would have to copy.
      is_spent_ = true;
      pass_.clear();
      tracked_.clear();
    } else if (was_recording) {
      start();
    }
    return result;
  }

 private:
  [[nodiscard]] bool watches(const Variable& variable) const {
    return named_.contains(variable.resource()) ||
           (options_.watch_accessed_variables && variable.role() == VariableRole::kTrainable);
  }

  void expect_watched(const Variable& source) const {
    if (watches(source)) return;
    fail<FailedPrecondition>("The tape does not watch the variable {}. Call watch() before using it.",
                             quote(source.name()));
  }

  void expect_watched(const Tensor& source) const {
    if (tracked_.contains(id_of(source))) return;
    fail<FailedPrecondition>(
        "The tape does not watch the tensor of shape {} that it is asked about. Call watch() before using it.",
        source.shape());
  }

  void record(const NodePtr& node, const NodePtr& results) override {
    if (reads_variable(*node)) {
      const Variable variable = as_variable(node->resources[0]);
      if (!watches(variable)) return;
      if (used_resources_.insert(variable.resource().get()).second) used_.push_back(variable);
    } else if (std::ranges::none_of(node->inputs,
                                    [&](const Tensor& input) { return tracked_.contains(id_of(input)); })) {
      return;
    }
    bool has_floats = false;
    for (const Tensor& output : outputs_of(results)) {
      if (is_floating(output.dtype())) has_floats = tracked_.emplace(id_of(output), output).second;
    }
    if (has_floats) pass_.emplace_back(node, results);
  }

  TapeOptions options_;
  bool is_spent_ = false;
  ForwardPass pass_;
  std::map<TensorId, Tensor> tracked_;  // Holding a tensor keeps its address from being another's.
  std::set<std::shared_ptr<VariableResource>> named_;
  std::set<const Resource*> used_resources_;
  Variables used_;
};

GradientTape::GradientTape(const TapeOptions& options) : record_(std::make_unique<Record>(options)) {}

GradientTape::~GradientTape() = default;

void GradientTape::watch(const Tensor& tensor) { record_->watch(tensor); }

void GradientTape::watch(const Variable& variable) { record_->watch(variable); }

Variables GradientTape::watched_variables() const { return record_->used_variables(); }

void GradientTape::stop_recording() { record_->stop(); }

void GradientTape::resume_recording() { record_->start(); }

Tensors GradientTape::gradient(const Tensor& y, const Tensors& sources) {
  return executing_eagerly() ? record_->differentiate(y, sources) : gradients(y, sources);
}

Gradients GradientTape::gradient(const Tensor& y, const Variables& sources) {
  return executing_eagerly() ? record_->differentiate(y, sources) : variable_gradients(y, sources);
}

Tensor GradientTape::gradient(const Tensor& y, const Tensor& source) { return gradient(y, Tensors{source})[0]; }

Tensor GradientTape::gradient(const Tensor& y, const Variable& source) {
  const Gradients found = gradient(y, Variables{source});
  return found.empty() ? Tensor() : found[0].dense();
}

}  // namespace reckon
