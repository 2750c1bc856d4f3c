#include "data/traced_function.h"

#include "graph/traversal.h"
#include "runtime/passes/passes.h"

namespace reckon {
namespace {

Program compile(const Function& function) {
  Tensors feeds = function.parameters;
  feeds.insert(feeds.end(), function.captures.begin(), function.captures.end());
  Program program(function.results.flatten(), feeds);
  optimize(program, Passes());
  return program;
}

}  // namespace

TracedFunction::TracedFunction(std::string_view stage, const Stage& input, FunctionRef<Nest(const Nest&)> fn) {
  try {
    function = Function::trace(input.types(),
                               [&](const Tensors& tensors) { return fn(input.structure().with_tensors(tensors)); });
  } catch (const FailedPrecondition& error) {
    if (!std::string_view(error.what()).ends_with("has no value yet. Run it in a Session.")) throw;
    fail<FailedPrecondition>(
        "{0} calls its function just once, to trace its ops, so there a tensor has no value. Use host_{0} for a "
        "function that needs values.",
        stage);
  }
  captured = to_arguments(function.captures, "A tensor that a dataset's function takes from outside");
  for (const NodePtr& node : ancestors(function.results.flatten())) {
    if (node->resources.empty()) continue;
    fail("A dataset's function runs ahead of the step, so it cannot use {}. Use that in the model function.",
         quote(node->resources[0]->name()));
  }
}

FunctionRunner::FunctionRunner(const TracedFunction& traced)
    : captured_(traced.captured), plan_(compile(traced.function), no_resources_) {}

void FunctionRunner::run(const Pass& pass, int64_t index, const Values& element, Values& results) {
  const uint64_t run_number = RandomStream(pass.seed).fork(pass.epoch).bits(index);
  if (captured_.empty()) return plan_.run(element, results, run_number);
  feeds_ = element;
  for (const Argument& argument : captured_) feeds_.push_back(argument.in(pass));
  plan_.run(feeds_, results, run_number);
  feeds_.clear();
}

}  // namespace reckon
