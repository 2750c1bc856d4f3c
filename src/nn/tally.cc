#include "nn/tally.h"

#include "graph/resource.h"
#include "nn/alignment.h"
#include "ops/checks.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

struct TallyState : ResourceState {
  std::function<std::unique_ptr<Tally>()> make_tally;
  std::unique_ptr<Tally> tally;
};

class TallyResource : public Resource {
 public:
  TallyResource(std::string_view name, std::function<std::unique_ptr<Tally>()> make_tally)
      : Resource(std::string(name)), make_tally_(std::move(make_tally)) {}

  [[nodiscard]] std::unique_ptr<ResourceState> make_state(uint64_t /*session_seed*/) const override {
    auto state = std::make_unique<TallyState>();
    state->make_tally = make_tally_;
    return state;
  }

 private:
  std::function<std::unique_ptr<Tally>()> make_tally_;
};

// The first input of both ops is a local variable that says whether the tally has been added to.
Tally& current_tally(const KernelArgs& args) {
  auto& state = args.resource<TallyState>(0);
  if (!state.tally || !args.input(0).number<bool>()) state.tally = state.make_tally();
  return *state.tally;
}

const OpDef kAddToTally{
    .name = "AddToTally",
    .effect = Effect::kWrites,
    .infer = no_result,
    .kernel =
        [](KernelArgs& args) {
          for (const size_t other : {1, 3}) merge_shapes(args.node(), args.input(other).shape(), args.input(2).shape());
          current_tally(args).add(args.input(1), args.input(2), args.input(3));
        },
};

const OpDef kReadTally{
    .name = "ReadTally",
    .effect = Effect::kReads,
    .infer = [](const Node&) { return Types{{DType::kFloat32, {}}}; },
    .kernel =
        [](KernelArgs& args) {
          args.output(0, {}).mutable_data<float>()[0] = static_cast<float>(current_tally(args).value());
        },
};

}  // namespace

Metric tally_metric(std::string_view name, std::function<std::unique_ptr<Tally>()> make_tally, const Tensor& labels,
                    const Tensor& predictions, const Tensor& weights) {
  const Tensor outputs = cast(predictions, DType::kFloat64);
  const Tensor truths = cast(align_labels(labels, outputs), DType::kFloat64);
  const Tensor aligned = align_example_weights(weights, outputs);
  if (executing_eagerly()) {
    const std::unique_ptr<Tally> tally = make_tally();
    tally->add(value_of(truths), value_of(outputs), value_of(aligned));
    const Tensor value = static_cast<float>(tally->value());
    return {value, value};
  }
  const VariableScope scope(VariableScope::name_or_unique("", name));
  const Variable has_begun = [] {
    const auto independent = ControlDependencies::none();
    return Variable(zeros({}), VariableOptions{"has_begun", VariableRole::kLocal});
  }();
  const Resources tally{std::make_shared<TallyResource>(name, std::move(make_tally))};
  const Tensor value = make_op(kReadTally, {has_begun.read()}, {}, tally);
  const ControlDependencies after({make_op(kAddToTally, {has_begun.read(), truths, outputs, aligned}, {}, tally)});
  return {value, group({has_begun.assign(ones({}))})};
}

}  // namespace reckon
