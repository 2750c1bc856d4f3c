// The pure nodes that depend on one input alone, such as hashing and crossing, move into a plan of their own. The
// input's stream runs it ahead of the step, and the step starts from its results.
#include <algorithm>
#include <limits>
#include <mutex>
#include <set>

#include "base/spans.h"
#include "ops/input.h"
#include "runtime/passes/passes.h"
#include "runtime/plan.h"

namespace reckon {
namespace {

const timing::Activity kWorkingAhead({.kind = timing::Kind::kStage,
                                      .name = "work ahead",
                                      .place = std::numeric_limits<int>::max()});

class PlannedPreparation : public Preparation {
 public:
  explicit PlannedPreparation(const Program& program) : plan_(program, no_resources_) {}

  void run(const Values& element, Values& results) const override {
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) {
      const timing::Span span(timing::kWaitingForInput);
      lock.lock();
    }
    const timing::Span span(kWorkingAhead);
    plan_.run(element, results);
  }

 private:
  ResourceStore no_resources_{0};
  mutable std::mutex mutex_;
  mutable Plan plan_;
};

void move_work_to(Program& program, const NodePtr& input) {
  const std::vector<NodePtr> nodes = program.nodes();
  std::set<const Node*> ahead{input.get()};
  const auto is_ahead = [&](const Tensor& tensor) { return ahead.contains(tensor.node().get()); };
  for (const NodePtr& node : nodes) {
    if (node->op->effect == Effect::kPure && node->control_inputs.empty() &&
        std::ranges::any_of(node->inputs, is_ahead) &&
        std::ranges::all_of(node->inputs, [&](const Tensor& edge) { return is_ahead(edge) || edge.has_value(); })) {
      ahead.insert(node.get());
    }
  }

  Tensors results;
  Types types;
  std::map<TensorId, size_t> place;
  const auto hand_over = [&](const Tensors& edges) {
    for (const Tensor& edge : edges) {
      if (!is_ahead(edge) || !place.emplace(id_of(edge), results.size()).second) continue;
      results.push_back(edge);
      types.push_back({edge.dtype(), edge.shape()});
    }
  };
  hand_over(program.fetches());
  for (const NodePtr& node : nodes) {
    if (ahead.contains(node.get())) continue;
    hand_over(node->inputs);
    hand_over(node->control_inputs);
  }

  const auto preparation = std::make_shared<PlannedPreparation>(Program(results, outputs_of(input)));
  Tensors prepared;
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (node == input) {
      const ControlDependencies after(input->control_inputs);
      prepared = get_next(input->resources[0], types, preparation);
    }
    if (!ahead.contains(node.get())) return std::nullopt;
    Tensors replacements = outputs_of(node);
    for (Tensor& output : replacements) {
      output = place.contains(id_of(output)) ? prepared[place[id_of(output)]] : Tensor();
    }
    return replacements;
  });
}

}  // namespace

void work_ahead(Program& program) {
  for (const NodePtr& node : program.nodes()) {
    if (node->is(kGetNext)) move_work_to(program, node);
  }
}

}  // namespace reckon
