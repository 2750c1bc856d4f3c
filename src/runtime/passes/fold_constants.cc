#include <algorithm>

#include "runtime/passes/passes.h"

namespace reckon {

void fold_constants(Program& program) {
  program.rewrite([](const NodePtr& node) -> std::optional<Tensors> {
    const bool is_foldable = node->op->effect == Effect::kPure && !node->is(kConst) && node->control_inputs.empty() &&
                             std::ranges::all_of(node->inputs, &Tensor::has_value);
    // An assertion that always fails may be in a branch that is never taken.
    if (!is_foldable || node->op->name == "Assert") return std::nullopt;
    return outputs_of(run_now(*node));
  });
}

}  // namespace reckon
