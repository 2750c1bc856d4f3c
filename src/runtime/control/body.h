// What `cond` and `while_loop` share: the functions that they hold, and the plans that run those.
#pragma once

#include <array>
#include <deque>
#include <memory>

#include "graph/function.h"
#include "runtime/plan.h"

namespace reckon {

/// A traced branch, condition or loop body. Variables that it only reads are read outside it and passed in, so that
/// gradients reach them as they reach any input.
struct Body {
  Tensors inputs;  ///< Placeholders: the parameters, and then one for each of `captures`.
  Tensors captures;
  Nest results;
  Tensors assignments;

  /// `written` are the resources that may change while it runs, or between its runs.
  static Body enclose(const Function& function, const Resources& written);

  /// Builds the body again on `arguments`, with the same random numbers, and then the gradient for each float among
  /// them, from that for each float result. One that is not `needed` is zeros.
  [[nodiscard]] Tensors pull_back(const Tensors& arguments, const std::vector<bool>& needed,
                                  const Tensors& upstream) const;

  [[nodiscard]] std::vector<NodePtr> nodes() const;
};

/// Traces `fn`, with the assignments that it builds as the second item of a tuple.
Function trace_body(const Types& parameters, FunctionRef<Nest(const Tensors&)> fn);

/// The attribute "bodies".
struct Bodies : AttrObject {
  Bodies(std::vector<Body> bodies, uint64_t tag) : all(std::move(bodies)), random_tag(tag) {}

  std::vector<Body> all;
  Types results;
  uint64_t random_tag;  ///< Sets the op's random numbers apart from others'. Its gradient has the same.
};

Resources written_by(const std::vector<Function>& functions);

/// "cond", "cond_1", ...: a name scope that no other op has, so that neither do the random ops in it.
std::string new_control_scope(std::string_view kind);
uint64_t random_tag_of_scope();

/// One OpDef for each Effect, since that of a branch or loop is the strongest of what it holds.
class ControlOp {
 public:
  explicit ControlOp(const OpDef& def);

  /// The inputs are `leading`, and then the captures of each body.
  Tensors make(Tensors leading, Bodies bodies, Attrs attrs = {}) const;

  [[nodiscard]] const OpDef& def() const { return defs_[0]; }
  [[nodiscard]] bool has(const OpDef& op) const { return &op == &defs_.at(static_cast<size_t>(op.effect)); }

 private:
  std::array<OpDef, 5> defs_;
};

/// (The predicate, the captures.) The bodies are the true branch and the false one.
extern const ControlOp kIf;
/// (The loop variables, the captures), with "maximum_iterations". The bodies are the condition and the loop's own.
extern const ControlOp kWhile;

/// A kernel's plans for its node's bodies.
class BodyRunner {
 public:
  /// Made on the kernel's first run.
  static BodyRunner& of(KernelArgs& args);
  explicit BodyRunner(KernelArgs& args);

  /// `results` must not be `parameters`.
  void run(size_t body, const Values& parameters, Values& results, uint64_t iteration = 0);
  /// Makes them the node's results.
  void give(const Values& results);

 private:
  void expect_type(const Value& value, const TensorType& type) const;

  KernelArgs& args_;
  const Bodies& bodies_;
  ResourceStore store_;
  std::deque<Plan> plans_;
  std::vector<size_t> first_capture_;
};

}  // namespace reckon
