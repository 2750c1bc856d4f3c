#include "runtime/plan.h"

#include <algorithm>
#include <map>

#include "base/denormals.h"
#include "graph/traversal.h"
#include "runtime/schedule.h"

namespace reckon {
namespace {

timing::Activity activity_of(const Node& node) {
  timing::Label label{.kind = timing::Kind::kOp, .name = std::string(node.op->name), .node = node.name};
  for (const Tensor& input : node.inputs) {
    if (!input.has_value()) label.inputs.push_back(input.node()->name);
  }
  return timing::Activity(std::move(label));
}

// The text of strings is left out.
int64_t own_bytes(const std::vector<Slot>& slots) {
  int64_t bytes = 0;
  for (const auto& [value, is_borrowed] : slots) {
    if (is_borrowed || !value.has_value()) continue;
    bytes +=
        value.size() * static_cast<int64_t>(value.dtype() == DType::kString ? sizeof(int64_t) : size_of(value.dtype()));
  }
  return bytes;
}

}  // namespace

Plan::Plan(const Program& program, ResourceStore& store)
    : nodes_(schedule(program.nodes())), seed_{.session = store.seed()}, feeds_(program.feeds().size()) {
  TensorMap<Slot*> slots;
  for (size_t i = 0; i < feeds_.size(); ++i) slots[id_of(program.feeds()[i])] = &feeds_[i];
  const auto place_of = [&](const Tensor& tensor) {
    return tensor.has_value() ? &value_of(tensor) : &slots[id_of(tensor)]->value;
  };

  std::map<Slot*, Step*> last_user;
  for (const NodePtr& node : nodes_) {
    if (node->is(kConst) || slots.find({node.get(), 0}) != nullptr) continue;
    std::vector<const Value*> inputs;
    for (const Tensor& input : node->inputs) inputs.push_back(place_of(input));
    std::vector<ResourceState*> states;
    for (const auto& resource : node->resources) states.push_back(&store.get(resource));
    Step& step = steps_.emplace_back(Step{KernelArgs(*node, std::move(inputs), std::move(states), seed_), {}});

    for (const Tensor& output : outputs_of(node)) {
      last_user[slots[id_of(output)] = &step.args.outputs()[output.index()]] = &step;
    }
    for (const Tensor& input : node->inputs) {
      if (!input.has_value()) last_user[slots[id_of(input)]] = &step;
    }
  }

  TensorMap<int> times_fetched;
  for (const Tensor& fetch : program.fetches()) ++times_fetched[id_of(fetch)];
  for (const Tensor& fetch : program.fetches()) {
    Slot* slot = fetch.has_value() ? nullptr : slots[id_of(fetch)];
    const bool is_only_fetch = times_fetched[id_of(fetch)] == 1;
    fetches_.push_back({place_of(fetch), is_only_fetch ? slot : nullptr});
    if (last_user.erase(slot) > 0) fetched_slots_.push_back(slot);
  }
  for (const auto& [slot, step] : last_user) step->last_uses.push_back(slot);

  for (Step& step : steps_) {
    for (int result = 0; Slot& slot : step.args.outputs()) {
      const auto last = last_user.find(&slot);
      if (!SpareBuffers::may_borrow(step.args.node(), result++) || last == last_user.end()) continue;
      step.borrows.push_back(&borrowers_.emplace_back(&slot));
      last->second->returns.push_back(step.borrows.back());
    }
  }
}

void Plan::run(const Values& feeds, Values& results, uint64_t run_number) {
  const FlushDenormals flush;
  seed_.run = run_number;
  for (size_t i = 0; i < feeds_.size(); ++i) feeds_[i] = {feeds[i], /*borrowed=*/true};
  try {
    if (timing::may_be_recording() && timing::Span::would_count(timing::Kind::kOp)) {
      run_timed();
    } else {
      for (Step& step : steps_) step.run(spares_);
    }
  } catch (...) {
    release_all();
    throw;
  }
  spares_.end_run();

  results.resize(fetches_.size());
  for (size_t i = 0; i < fetches_.size(); ++i) {
    if (Slot* slot = fetches_[i].own_slot; slot && !slot->borrowed) {
      std::swap(results[i], slot->value);
    } else {
      results[i].copy_from(*fetches_[i].value);
    }
  }
  for (Slot* slot : fetched_slots_) slot->release();
  for (Slot& slot : feeds_) slot.release();
}

void Plan::run_timed() {
  while (activities_.size() < steps_.size()) activities_.push_back(activity_of(steps_[activities_.size()].args.node()));
  auto activity = activities_.begin();
  for (Step& step : steps_) {
    timing::Span span(*activity++);
    step.run(spares_);
    span.set_bytes(own_bytes(step.args.outputs()));
  }
}

void Plan::release_all() {
  for (Slot& slot : feeds_) slot.release();
  for (Step& step : steps_) std::ranges::for_each(step.args.outputs(), &Slot::release);
}

std::vector<std::string_view> Plan::ops() const {
  std::vector<std::string_view> names;
  names.reserve(steps_.size());
  for (const Step& step : steps_) names.push_back(step.args.node().op->name);
  return names;
}

Value evaluate_constant(const Tensor& tensor, std::string_view what) {
  if (tensor.has_value()) return value_of(tensor);
  for (const NodePtr& node : ancestors({tensor})) {
    if (node->op->effect != Effect::kPure) {
      fail("{} must be constant, and it depends on the {} node {}.", what, node->op->name, quote(node->name));
    }
  }
  ResourceStore no_resources(0);
  Values results;
  Plan(Program({tensor}, {}), no_resources).run({}, results);
  return results[0];
}

}  // namespace reckon
