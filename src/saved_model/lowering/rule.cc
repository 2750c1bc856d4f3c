#include "saved_model/lowering/rule.h"

#include <algorithm>

#include "graph/function.h"
#include "graph/traversal.h"

namespace reckon::tf {

const Rule* find_rule(std::string_view op) {
  static const auto rules = [] {
    std::map<std::string_view, Rule> by_op;
    for (const auto family : {array_rules, column_rules, control_rules, math_rules, network_rules, numeric_rules,
                              parsing_rules, random_rules, reduction_rules, string_rules}) {
      for (const Rule& rule : family()) {
        for (size_t first = 0, end = 0; end != std::string_view::npos; first = end + 1) {
          end = rule.ops.find(' ', first);
          by_op.emplace(rule.ops.substr(first, end - first), rule);
        }
      }
    }
    return by_op;
  }();
  const auto found = rules.find(op);
  return found == rules.end() ? nullptr : &found->second;
}

Output same_op(const Site& n) { return op(n.name(), {n.inputs.begin(), n.inputs.end()}); }

Outputs Translator::translate(const Tensors& roots) {
  for (const NodePtr& node : ancestors(roots, [&](const Tensor& x) { return lowered_.contains(x.node().get()); })) {
    const Rule* rule = find_rule(node->op->name);
    if (rule == nullptr) fail<Unimplemented>("{} has no counterpart among TensorFlow's ops.", node->op->name);
    const Site site{*node, counterparts(node->inputs), handles_};
    lowered_[node.get()] = named(
        node->name.empty() ? node->op->name : node->name, node->is(kPlaceholder) ? Claim::kInput : Claim::kResult,
        counterparts(node->control_inputs), [&] { return rule->one ? Outputs{rule->one(site)} : rule->several(site); });
  }
  return counterparts(roots);
}

Outputs Translator::counterparts(const Tensors& tensors) const {
  Outputs outputs(tensors.size());
  std::ranges::transform(tensors, outputs.begin(),
                         [&](const Tensor& x) { return lowered_.at(x.node().get()).at(x.index()); });
  return outputs;
}

}  // namespace reckon::tf
