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

  /// `written` are resources that some other part of the op changes.
  static Body enclose(const Function& function, const Resources& written);

  /// Builds the body again on `arguments`, with the same random numbers, and then the gradient for each float among
  /// them, from that for each float result.
  [[nodiscard]] Tensors pull_back(const Tensors& arguments, const Tensors& upstream) const;

  [[nodiscard]] std::vector<NodePtr> nodes() const;
};

/// Traces `fn`, with the assignments that it builds as the second item of a tuple.
Function trace_body(const Types& parameters, FunctionRef<Nest(const Tensors&)> fn);

/// The attribute "bodies".
struct Bodies : AttrObject {
  Bodies(const std::vector<Function>& functions, uint64_t tag);

  std::vector<Body> all;
  Types results;
  uint64_t random_tag;  ///< Sets the op's random numbers apart from others'. Its gradient has the same.
};

/// A tag that no other op of the graph that is being built has, and that other parts of the graph do not change.
uint64_t new_random_tag(std::string_view kind);

/// One OpDef for each Effect, since that of a branch or loop is the strongest of what it holds.
class ControlOp {
 public:
  explicit ControlOp(const OpDef& def);

  /// The inputs are `leading`, and then the captures of each body.
  Tensors make(Tensors leading, Bodies bodies, Attrs attrs = {}) const;

 private:
  std::array<OpDef, 5> defs_;
};

/// A kernel's plans for its node's bodies.
class BodyRunner {
 public:
  /// Made on the kernel's first run.
  static BodyRunner& of(KernelArgs& args);
  explicit BodyRunner(const KernelArgs& args);

  /// `results` must not be `parameters`.
  void run(size_t body, const Values& parameters, Values& results, uint64_t iteration = 0);

 private:
  const KernelArgs& args_;
  const Bodies& bodies_;
  ResourceStore store_;
  std::deque<Plan> plans_;
  std::vector<size_t> first_capture_;
};

}  // namespace reckon
