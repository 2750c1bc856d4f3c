#include "autodiff/variation.h"

#include <algorithm>
#include <cmath>

#include "graph/traversal.h"
#include "ops/batch_share.h"
#include "ops/defs.h"
#include "ops/input.h"
#include "ops/sparse.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

bool is_one_of(const Node& node, std::initializer_list<std::string_view> ops) {
  return std::ranges::count(ops, node.op->name) > 0;
}

bool is_quotient(const Node& node) { return is_one_of(node, {"RealDiv", "DivNoNan"}); }
bool is_addition(const Node& node) { return is_one_of(node, {"AddV2", "Sub", "AddN"}); }
bool is_linear_in_first(const Node& node) {
  return is_quotient(node) ||
         is_one_of(node, {"Identity", "StopGradient", "Cast", "Neg", "Reshape", "Squeeze", "ExpandDims", "Sum"});
}

// Whether it comes from shapes alone, and so grows with the rows.
bool is_count(const Tensor& tensor) {
  const Node& node = *tensor.node();
  if (tensor.has_value() || node.op->name == "Size") return true;
  return (is_quotient(node) || is_one_of(node, {"Cast", "Mul"})) && std::ranges::all_of(node.inputs, is_count);
}

// Of a count that does not vary.
std::optional<Tensor> value_now(const Tensor& count) {
  if (count.has_value()) return count;
  Node copy = *count.node();
  for (Tensor& input : copy.inputs) {
    const std::optional<Tensor> value = input.node()->op->effect == Effect::kPure ? value_now(input) : std::nullopt;
    if (!value) return std::nullopt;
    input = *value;
  }
  return Tensor(run_now(copy), count.index());
}

bool meet_alike(const Term& a, const Term& b) {
  return a.kind == b.kind && (a.kind != Term::Kind::kWeighted || id_of(a.divisor) == id_of(b.divisor));
}

}  // namespace

bool may_draw(const Node& node) {
  return node.op->effect == Effect::kRandom || (node.op->effect != Effect::kPure && is_one_of(node, {"If", "While"}));
}

const Variation::Facts& Variation::facts_of(const Tensor& tensor) {
  const auto is_known = [&](const Tensor& edge) { return facts_.contains(edge.node().get()); };
  for (const NodePtr& node : ancestors({tensor}, is_known)) learn(node);
  return facts_.at(tensor.node().get());
}

void Variation::learn(const NodePtr& node) {
  Facts facts{node};
  const bool is_input = is_among_mirrors_ ? splits_batch(*node) : node->is(kShareBatch) || node->is(kGetNext);
  if (is_input && node->types[0].shape.rank() > 0) known_rows_ = node->types[0].shape[0];
  if (is_input || draws_apart_(*node)) {
    facts.varies = facts.carries_rows = true;
  } else if (!is_meeting(*node)) {
    facts.varies = std::ranges::any_of(node->inputs, [&](const Tensor& input) { return varies(input); });
    facts.carries_rows =
        !sums_rows(*node) && std::ranges::any_of(node->inputs, [&](const Tensor& input) { return has_rows(input); });
  }
  facts_.emplace(node.get(), std::move(facts));
}

bool Variation::has_rows(const Tensor& tensor) {
  const Facts& facts = facts_of(tensor);
  const Shape& shape = tensor.shape();
  if (!facts.varies || shape.rank() == 0) return false;
  if (!shape.is_fully_defined()) return true;
  return facts.carries_rows && (known_rows_ <= 0 || shape.num_elements() % known_rows_ == 0);
}

bool Variation::sums_rows(const Node& node) {
  if (node.inputs.empty() || !has_rows(node.inputs[0]) || !node.types[0].shape.is_fully_defined()) return false;
  if (node.is(kMatMul)) return node.attrs.get<bool>("transpose_a");
  if (node.op->name != "Sum") return node.is(kSumByIndex);
  const auto& axes = node.attrs.get<std::vector<int64_t>>("axis");
  return axes.empty() || std::ranges::count(axes, 0) > 0 || !node.shape(0).is_fully_defined();
}

// As `errors / count` is, whose sum is a mean.
bool Variation::is_normalized(const Tensor& tensor) {
  const Node& node = *tensor.node();
  if (!is_quotient(node) && node.op->name != "Mul") return false;
  return std::ranges::any_of(node.inputs, [&](const Tensor& factor) {
    return varies(factor) && (!has_rows(factor) || is_normalized(factor));
  });
}

std::optional<Term> Variation::as_mean(const Tensor& quotient, const Term& sum) {
  const Tensor& divisor = quotient.node()->inputs[1];
  if (divisor.shape().rank() != 0) return std::nullopt;
  if (varies(divisor)) return Term{is_count(divisor) ? Term::Kind::kMean : Term::Kind::kWeighted, quotient, divisor};
  // Where the shapes are known, the size that a mean divides by is a constant.
  const std::optional<Tensor> size = sum.summands > 0 && is_count(divisor) ? value_now(divisor) : std::nullopt;
  if (!size) return std::nullopt;
  const auto count = size->item<double>();
  const bool is_size = std::fmod(static_cast<double>(sum.summands), count) == 0 &&
                       (known_rows_ <= 0 || std::fmod(count, static_cast<double>(known_rows_)) == 0);
  return is_size ? std::optional(Term{Term::Kind::kMean, quotient}) : std::nullopt;
}

// The tensor's op, once for each way of meeting. An operand without terms is a factor, which each of them has.
Terms Variation::distribute(const Tensor& tensor, std::vector<Terms> operands) {
  const Node& node = *tensor.node();
  Terms terms;
  for (const Terms& operand : operands) {
    for (const Term& term : operand) {
      const auto alike = std::ranges::find_if(terms, [&](const Term& other) { return meet_alike(term, other); });
      if (alike == terms.end()) {
        terms.push_back(term);
      } else if (term.kind == Term::Kind::kMean) {
        alike->divisor = {};
      }
    }
  }
  for (Term& term : terms) {
    term.value = tensor;
    if (terms.size() == 1) break;
    Tensors inputs = node.inputs;
    for (size_t i = 0; i < operands.size(); ++i) {
      const auto own = std::ranges::find_if(operands[i], [&](const Term& other) { return meet_alike(term, other); });
      if (own != operands[i].end()) {
        inputs[i] = own->value;
      } else if (!operands[i].empty()) {
        inputs[i] = zeros(inputs[i].shape(), inputs[i].dtype());
      }
    }
    const ControlDependencies after(node.control_inputs);
    term.value = make_op(*node.op, std::move(inputs), node.attrs);
  }
  return terms;
}

Terms Variation::terms_of(const Tensor& tensor) {
  if (!varies(tensor)) return {{Term::Kind::kSame, tensor}};
  const Node& node = *tensor.node();
  const Term mean{Term::Kind::kMean, tensor};
  if (node.op->name == "Size") return {{Term::Kind::kSum, tensor}};
  if (sums_rows(node)) {
    if (std::ranges::any_of(node.inputs, [&](const Tensor& input) { return is_normalized(input); })) return {mean};
    return {{.kind = Term::Kind::kSum, .value = tensor, .summands = node.shape(0).num_elements()}};
  }
  const auto is_summary = [&](const Tensor& input) { return input.shape().is_fully_defined() && !has_rows(input); };
  if (!std::ranges::all_of(node.inputs, is_summary)) return {mean};

  const auto varying = std::ranges::count_if(node.inputs, [&](const Tensor& input) { return varies(input); });
  if (!is_addition(node) && !is_linear_in_first(node) && (node.op->name != "Mul" || varying > 1)) return {mean};
  std::vector<Terms> operands;
  for (const Tensor& input : node.inputs) {
    operands.push_back(is_addition(node) || varies(input) ? terms_of(input) : Terms());
  }
  if (is_quotient(node)) {
    const bool is_of_sum = operands[0].size() == 1 && operands[0][0].kind == Term::Kind::kSum;
    if (const auto found = is_of_sum ? as_mean(tensor, operands[0][0]) : std::nullopt) return {*found};
    if (varies(node.inputs[1])) return {mean};
  }
  return distribute(tensor, std::move(operands));
}

Tensor Variation::met(const Tensor& tensor, const Tensor& rows) {
  if (!varies(tensor)) return tensor;
  const Terms terms = terms_of(tensor);
  Meeting meeting(rows);
  std::vector<size_t> places;
  Tensors parts;
  for (const Term& term : terms) {
    if (term.kind == Term::Kind::kSame) {
      parts.push_back(term.value);
    } else {
      places.push_back(meeting.add(term.value, term.weight(rows)));
    }
  }
  const Tensors results = meeting.hold(kMeetValues);
  for (const size_t place : places) parts.push_back(results[place]);
  return add_n(parts);
}

}  // namespace reckon
