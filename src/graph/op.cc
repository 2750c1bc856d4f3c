#include "graph/op.h"

#include <atomic>
#include <utility>

#include "base/denormals.h"
#include "graph/eager_seed.h"
#include "graph/graph_state.h"
#include "graph/recorder.h"

namespace reckon {
namespace {

std::atomic<int64_t> next_sequence = 1;
std::atomic<uint64_t> eager_draws = 0;

std::atomic<uint64_t>& eager_seed() {
  static std::atomic<uint64_t> seed = fresh_seed();
  return seed;
}

thread_local std::optional<RunSeed> local_seed;

RunSeed next_draw() {
  return local_seed ? RunSeed{local_seed->session, local_seed->run++} : RunSeed{eager_seed(), eager_draws++};
}

}  // namespace

void set_eager_seed(uint64_t seed) {
  eager_seed() = seed;
  eager_draws = 0;
}

uint64_t draw_eager_seed() {
  const RunSeed seed = next_draw();
  return RandomStream(seed.session).bits(seed.run);
}

LocalSeed::LocalSeed(uint64_t seed) : outer_(std::exchange(local_seed, RunSeed{seed, 0})) {}

LocalSeed::~LocalSeed() { local_seed = outer_; }

NodePtr run_now(const Node& node) {
  std::vector<const Value*> inputs;
  for (const Tensor& input : node.inputs) inputs.push_back(&value_of(input));
  std::vector<ResourceState*> states;
  for (const auto& resource : node.resources) {
    if (resource->eager_state() == nullptr) {
      fail<FailedPrecondition>(
          "{} belongs to a graph. Use it while that graph is built, and run the result in a Session.",
          quote(resource->name()));
    }
    states.push_back(resource->eager_state());
  }

  const FlushDenormals flush;
  const RunSeed seed = node.op->effect == Effect::kRandom ? next_draw() : RunSeed();
  KernelArgs args(node, std::move(inputs), std::move(states), seed);
  node.op->kernel(args);
  Values results;
  for (Slot& slot : args.outputs()) results.push_back(std::move(slot.value));
  return make_constant(std::move(results));
}

NodePtr make_node(const OpDef& op, Tensors inputs, Attrs attrs, Resources resources, std::string_view name) {
  auto node = std::make_shared<Node>();
  node->op = &op;
  node->inputs = std::move(inputs);
  node->attrs = std::move(attrs);
  node->resources = std::move(resources);
  node->sequence = next_sequence++;
  for (size_t i = 0; i < node->inputs.size(); ++i) {
    if (!node->inputs[i].defined()) node->reject("input {} is not defined: it is a Tensor that was never set.", i);
  }
  if (op.prepare != nullptr) node->attrs.set(kPrepared, op.prepare(node->attrs));
  node->types = op.infer(*node);

  if (executing_eagerly()) {
    NodePtr results = run_now(*node);
    Recorder::announce(node, results);
    return results;
  }
  current_graph()->add(node, name.empty() ? op.name : name);
  return node;
}

}  // namespace reckon
