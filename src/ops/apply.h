// The ops through which an optimizer changes a variable and its slots.
#pragma once

#include "graph/op.h"
#include "kernels/update.h"
#include "reckon/ops/variable.h"

namespace reckon {

/// The attribute "rule". Nodes that share one may be packed together.
struct RuleAttr : AttrObject {
  explicit RuleAttr(const kernels::Rule& update_rule) : rule(update_rule) {}
  kernels::Rule rule;
};

struct Update {
  std::shared_ptr<const RuleAttr> rule;
  Tensor learning_rate;  ///< A scalar, of the variables' dtype.
  Variables variables;   ///< The one to train and then its slots, all floats of one dtype and shape.
};

/// (learning rate, gradient).
Tensor apply_dense(const Update& update, const Tensor& gradient);
extern const OpDef kApplyDense;

/// (learning rate, ids, rows). The ids must be distinct.
Tensor apply_sparse(const Update& update, const Tensor& ids, const Tensor& rows);
extern const OpDef kApplySparse;

/// The variable at a kernel's resource `first` and the slots after it, made writable.
kernels::Trainable trainable_at(const KernelArgs& args, size_t first, size_t count);

/// learning_rate · √(1 − β₂ᵗ) / (1 − β₁ᵗ), where t is one more than the int64 scalar `steps_done`.
Tensor adam_rate(const Tensor& learning_rate, const Tensor& steps_done, const kernels::Adam& rule);

}  // namespace reckon
