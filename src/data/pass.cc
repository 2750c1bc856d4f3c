#include "data/pass.h"

#include <algorithm>

#include "graph/traversal.h"
#include "runtime/plan.h"

namespace reckon {
namespace {

thread_local int open_deferrals = 0;

bool is_constant(const Tensor& tensor) {
  return std::ranges::all_of(ancestors({tensor}), [](const NodePtr& node) {
    return node->op->effect == Effect::kPure && node->op->name != "PlaceholderWithDefault";
  });
}

}  // namespace

Argument::Deferral::Deferral() { ++open_deferrals; }

Argument::Deferral::~Deferral() { --open_deferrals; }

Argument::Argument(const Tensor& tensor, std::string_view what)
    : tensor_(open_deferrals > 0 && !is_constant(tensor) ? tensor : to_tensor(evaluate_constant(tensor, what))) {}

Arguments to_arguments(const Tensors& tensors, std::string_view what) {
  Arguments arguments;
  arguments.reserve(tensors.size());
  for (const Tensor& tensor : tensors) arguments.emplace_back(tensor, what);
  return arguments;
}

Tensors deferred_among(const Arguments& arguments) {
  Tensors tensors;
  for (const Argument& argument : arguments) {
    if (argument.is_deferred()) tensors.push_back(argument.tensor());
  }
  return tensors;
}

}  // namespace reckon
