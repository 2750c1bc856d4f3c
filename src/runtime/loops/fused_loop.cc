#include "runtime/loops/fused_loop.h"

#include <deque>

#include "runtime/loops/tiled_loop.h"

namespace reckon {
namespace {

class LoopState {
 public:
  void run(KernelArgs& args) {
    const auto& body = args.attrs().object<LoopBody>("body");
    if (!has_shapes_of(args)) {
      shapes_.clear();
      is_tiled_ = tiled_.lay_out(body, args);
      for (size_t i = 0; i < args.num_inputs(); ++i) shapes_.push_back(args.input(i).shape());
    }
    is_tiled_ ? tiled_.run(args) : run_one_by_one(body, args);
  }

 private:
  [[nodiscard]] bool has_shapes_of(const KernelArgs& args) const {
    bool same = !shapes_.empty();
    for (size_t i = 0; same && i < shapes_.size(); ++i) same = shapes_[i] == args.input(i).shape();
    return same;
  }

  void run_one_by_one(const LoopBody& body, KernelArgs& args) {
    const auto value = [&](size_t i) -> const Value& {
      return i < body.inputs ? args.input(i) : steps_[i - body.inputs].outputs()[0].value;
    };
    while (steps_.size() < body.members.size()) {
      const LoopBody::Member& member = body.members[steps_.size()];
      std::vector<const Value*> operands;
      operands.reserve(member.operands.size());
      for (const size_t operand : member.operands) operands.push_back(&value(operand));
      steps_.emplace_back(*member.node, std::move(operands), std::vector<ResourceState*>(), args.seed());
    }
    for (KernelArgs& step : steps_) step.node().op->kernel(step);
    for (size_t i = 0; i < body.results.size(); ++i) {
      const Value& result = value(body.results[i]);
      args.output(i, result.shape()).copy_elements(0, result, 0, result.size());
    }
    for (KernelArgs& step : steps_) step.outputs()[0].release();
  }

  std::vector<Shape> shapes_;  // Of the inputs that the loop was laid out for.
  bool is_tiled_ = false;
  TiledLoop tiled_;
  std::deque<KernelArgs> steps_;
};

}  // namespace

const OpDef kFusedLoop{.name = "FusedLoop", .kernel = [](KernelArgs& args) { args.scratch<LoopState>().run(args); }};

NodePtr without_edges(const Node& node) {
  auto copy = std::make_shared<Node>(node);
  copy->inputs.clear();
  copy->control_inputs.clear();
  return copy;
}

}  // namespace reckon
