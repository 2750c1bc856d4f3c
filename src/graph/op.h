// What an op is. Its shape rule, kernel and gradient stand side by side in one OpDef, and a plain function hands it to
// make_op:
//
//   const OpDef kExp{.name = "Exp", .infer = ..., .kernel = ..., .gradient = ...};
//   Tensor exp(const Tensor& x) { return make_op(kExp, {x}); }
#pragma once

#include <any>
#include <functional>
#include <string_view>

#include "base/random.h"
#include "graph/node.h"

namespace reckon {

/// What an op does besides computing its results, and so what a pass or the schedule may do to it.
enum class Effect {
  kPure,    ///< Nothing. Only these are folded, merged or moved ahead of the step.
  kRandom,  ///< Its results depend on the run's random numbers.
  kReads,   ///< Reads its resources.
  kWrites,  ///< Changes its resources.
  kHost,    ///< Talks to the world outside the graph, as reading input does. Runs exactly once per run.
};

/// Where a kernel puts one result. A plan keeps its slots, and so their buffers, from run to run.
struct Slot {
  Value value;
  bool borrowed = false;  ///< The storage is somebody else's, who cannot reuse it until the slot lets go.

  void release() {
    if (borrowed) *this = Slot();
  }
};

/// The session's seed and the run's number, from which random ops derive their streams.
struct RunSeed {
  uint64_t session = 0;
  uint64_t run = 0;
};

/// A kernel's view of its node in one plan.
class KernelArgs {
 public:
  KernelArgs(const Node& node, std::vector<const Value*> inputs, std::vector<ResourceState*> resources,
             const RunSeed& seed)
      : node_(&node),
        inputs_(std::move(inputs)),
        outputs_(node.types.size()),
        resources_(std::move(resources)),
        seed_(&seed) {}

  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] const Attrs& attrs() const { return node_->attrs; }
  [[nodiscard]] size_t num_inputs() const { return inputs_.size(); }
  [[nodiscard]] const Value& input(size_t i) const { return *inputs_[i]; }
  [[nodiscard]] const RunSeed& seed() const { return *seed_; }

  /// Result `i`, with its node's dtype and this shape, ready to be filled.
  Value& output(size_t i, const Shape& shape) {
    outputs_[i].borrowed = false;
    outputs_[i].value.reset(node_->types[i].dtype, shape);
    return outputs_[i].value;
  }
  /// Makes result `i` the same storage as `value`.
  Value& forward(size_t i, const Value& value) {
    outputs_[i] = {value, /*borrowed=*/true};
    return outputs_[i].value;
  }
  [[nodiscard]] std::vector<Slot>& outputs() { return outputs_; }

  template <class State>
  [[nodiscard]] State& resource(size_t i) const {
    return static_cast<State&>(*resources_[i]);
  }

  /// Working memory that lasts from run to run. A kernel always asks for the same type.
  template <class T>
  T& scratch() {
    return scratch_.has_value() ? *std::any_cast<T>(&scratch_) : scratch_.emplace<T>();
  }

 private:
  const Node* node_;
  std::vector<const Value*> inputs_;
  std::vector<Slot> outputs_;
  std::vector<ResourceState*> resources_;
  const RunSeed* seed_;
  std::any scratch_;
};

/// A gradient rule's view of its node.
class GradArgs {
 public:
  /// `results` is the node itself, or the constant that came of running it eagerly.
  GradArgs(const Node& node, NodePtr results, Tensors upstream, std::vector<bool> needed)
      : node_(&node), results_(std::move(results)), upstream_(std::move(upstream)), needed_(std::move(needed)) {}

  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] const Attrs& attrs() const { return node_->attrs; }
  [[nodiscard]] const Tensor& input(size_t i) const { return node_->inputs[i]; }
  [[nodiscard]] Tensor output(int i = 0) const { return {results_, i}; }
  /// The gradient for result `i`. With several results, it is not defined for those that are not used.
  [[nodiscard]] const Tensor& upstream(size_t i = 0) const { return upstream_[i]; }
  /// Whether the gradient for input `i` will be used. A graph drops the others, but eagerly a rule should skip a costly
  /// one.
  [[nodiscard]] bool needs(size_t i) const { return needed_[i]; }

 private:
  const Node* node_;
  NodePtr results_;
  Tensors upstream_;
  std::vector<bool> needed_;
};

using InferFn = std::function<Types(const Node&)>;
using Kernel = std::function<void(KernelArgs&)>;
using GradientFn = std::function<Tensors(const GradArgs&)>;

struct OpDef {
  std::string_view name;
  Effect effect = Effect::kPure;
  /// Optional. Derives what the kernel needs from the plain attributes, such as a compiled pattern. It becomes the
  /// attribute kPrepared, which an export leaves out.
  std::shared_ptr<const AttrObject> (*prepare)(const Attrs&) = nullptr;
  /// Checks the inputs' dtypes and static shapes, and gives those of the results.
  InferFn infer;
  /// Must check what `infer` could not, since sizes may have been unknown then.
  Kernel kernel;
  /// Gives a gradient for each input, in our own ops; one that is not defined, or left off the end, counts as zero.
  /// Without a rule, differentiating through the op is an error.
  GradientFn gradient;
};

inline constexpr std::string_view kPrepared = "prepared";

using OpList = std::vector<const OpDef*>;

/// The `prepare` of an op whose object is constructed from the attributes.
template <class T>
std::shared_ptr<const AttrObject> prepare_as(const Attrs& attrs) {
  return std::make_shared<T>(attrs);
}

/// The op of nodes that have values.
extern const OpDef kConst;

/// Adds a node to the graph that is being built, or else runs the op at once. `name` defaults to the op's.
NodePtr make_node(const OpDef& op, Tensors inputs, Attrs attrs = {}, Resources resources = {},
                  std::string_view name = "");

/// Runs a node whose inputs have values, and returns its results as a constant node.
NodePtr run_now(const Node& node);

/// The first result of `make_node`.
inline Tensor make_op(const OpDef& op, Tensors inputs, Attrs attrs = {}, Resources resources = {}) {
  return {make_node(op, std::move(inputs), std::move(attrs), std::move(resources)), 0};
}

}  // namespace reckon
