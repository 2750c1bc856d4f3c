#include "distribute/ps/exchange_ops.h"

#include <algorithm>

#include "ops/apply.h"
#include "ops/checks.h"
#include "ops/keyed/ops.h"
#include "ops/sparse.h"
#include "ops/variable_resource.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/math.h"
#include "runtime/loops/fused_loop.h"

namespace reckon::distribute {
namespace {

struct ExchangeAttr : AttrObject {
  Remote* remote = nullptr;
  Turn turn;
  Accesses accesses;           // Without their values, which are the node's inputs in order.
  std::vector<NodePtr> nodes;  // What they stand for. Their edges could lead back here, and nothing be freed.
};

std::optional<Verb> verb_of(const Node& node) {
  if (node.is(kReadVariable)) return Verb::kRead;
  if (node.is(kGatherRows) || node.is(keyed::kGather)) return Verb::kGather;
  if (node.is(kCountZeros)) return Verb::kCountZeros;
  if (node.is(kCountRows)) return Verb::kCountRows;
  if (node.is(keyed::kAdmit)) return Verb::kAdmit;
  if (node.is(kAssign)) return Verb::kAssign;
  if (node.is(kAssignAdd)) return Verb::kAdd;
  if (node.is(kScatter) || node.is(keyed::kScatter)) {
    return node.attrs.get<bool>("adds") ? Verb::kScatterAdd : Verb::kScatter;
  }
  if (node.is(kApplySparse) || node.is(keyed::kApply)) return Verb::kApplyRows;
  if (!node.is(kApplyDense)) return std::nullopt;
  const Node& gradient = *node.inputs[1].node();
  const bool was_sparse = gradient.is(kSumByIndex) && gradient.shape(1).rank() == 1 && gradient.control_inputs.empty();
  return was_sparse ? Verb::kApplyToAll : Verb::kApply;
}

// A sparse gradient that the optimizer makes dense travels as it was before.
Tensors operands_of(const Node& node, Verb verb) {
  if (verb != Verb::kApplyToAll) return node.inputs;
  const Tensors& spread = node.inputs[1].node()->inputs;
  return {node.inputs[0], spread[1], spread[0]};
}

ByKey attributes_by_key(const Node& node) {
  if (node.is(keyed::kGather)) return {.fill = node.attrs.get<double>("fill")};
  if (!node.is(keyed::kAdmit)) return {};
  return {.min_count = node.attrs.get<int64_t>("min_count"),
          .capacity = node.attrs.get<int64_t>("capacity"),
          .fills = node.attrs.get<Value>("fills")};
}

// A server would refuse these too, but could not say which op they came from.
void check_operands(const Access& access, const Node& node) {
  if (access.by_key) return;
  Shape shape = variable_of(node).type().shape;
  if (has_ids(access.verb)) {
    expect_rank(node, access.ids.shape(), 1);
    shape = shape.with(0, std::ssize(checked_ids(node, access.ids, shape[0])));
  }
  if (writes(access.verb)) merge_shapes(node, access.data.shape(), shape);
}

void run_exchange(KernelArgs& args) {
  const auto& attr = args.attrs().object<ExchangeAttr>("exchange");
  Accesses accesses = attr.accesses;
  size_t next = 0;
  for (size_t i = 0; i < accesses.size(); ++i) {
    Access& access = accesses[i];
    if (has_rule(access.verb)) access.rate = args.input(next++);
    if (has_ids(access.verb)) access.ids = args.input(next++);
    if (writes(access.verb)) access.data = args.input(next++);
    check_operands(access, *attr.nodes[i]);
  }
  Turn turn = attr.turn;
  if (turn.is_last) turn.rows = args.input(next).number<int64_t>();
  const Values results = attr.remote->exchange(accesses, turn);
  for (size_t i = 0; i < results.size(); ++i) args.forward(i, results[i]);
}

Types infer_exchange(const Node& node) {
  Types types;
  for (const NodePtr& access : node.attrs.object<ExchangeAttr>("exchange").nodes) types.push_back(access->types[0]);
  return types;
}

const OpDef kPull{.name = "Pull", .effect = Effect::kHost, .infer = infer_exchange, .kernel = run_exchange};
const OpDef kPush{.name = "Push", .effect = Effect::kWrites, .infer = infer_exchange, .kernel = run_exchange};

struct LoanAttr : AttrObject {
  Remote* remote = nullptr;
  Turn turn;
  const OpDef* op = nullptr;
};

// Counters and weights get the difference, so that what other trainers did meanwhile is kept.
Access repayment(const VariableResource& variable, int64_t place, const Value& before, const Value& after) {
  if (!is_integer(after.dtype()) && variable.role() != VariableRole::kTrainable) {
    return {.verb = Verb::kAssign, .variables = {place}, .data = after};
  }
  const EagerScope eager;
  return {.verb = Verb::kAdd, .variables = {place}, .data = value_of(to_tensor(after) - to_tensor(before))};
}

void run_on_loan(KernelArgs& args) {
  const auto& loan = args.attrs().object<LoanAttr>("loan");
  Accesses reads, repayments;
  std::vector<size_t> borrowed;
  for (size_t i = 0; i < args.node().resources.size(); ++i) {
    if (const auto place = loan.remote->place_of(*args.node().resources[i])) {
      reads.push_back({Verb::kRead, {*place}});
      borrowed.push_back(i);
    }
  }
  const Values before = loan.remote->exchange(reads, loan.turn);
  for (size_t k = 0; k < borrowed.size(); ++k) args.resource<VariableState>(borrowed[k]).value = before[k];
  loan.op->kernel(args);
  for (size_t k = 0; k < borrowed.size(); ++k) {
    Value after = std::exchange(args.resource<VariableState>(borrowed[k]).value, {});
    after.move_to_host();
    if (after == before[k]) continue;
    repayments.push_back(repayment(variable_of(args.node(), borrowed[k]), reads[k].variables[0], before[k], after));
  }
  if (!repayments.empty()) loan.remote->exchange(repayments, loan.turn);
}

const OpDef kReadOnLoan{.name = "ReadOnLoan", .effect = Effect::kHost, .kernel = run_on_loan};
const OpDef kWriteOnLoan{.name = "WriteOnLoan", .effect = Effect::kWrites, .kernel = run_on_loan};

}  // namespace

const OpDef kCountZeros{
    .name = "CountZeros", .effect = Effect::kReads, .infer = [](const Node&) { return Types{{DType::kInt64, {}}}; }};

const OpDef kCountRows{.name = "CountRows", .effect = Effect::kReads, .infer = kCountZeros.infer};

bool is_access(const Node& node) { return verb_of(node).has_value(); }

NodePtr make_exchange(Remote& remote, std::span<const NodePtr> accesses, bool is_in_step, const Tensor& rows) {
  const auto attr = std::make_shared<ExchangeAttr>();
  attr->remote = &remote;
  attr->turn = {is_in_step, rows.defined()};
  Tensors inputs;
  for (const NodePtr& node : accesses) {
    attr->nodes.push_back(without_edges(*node));
    Access& access = attr->accesses.emplace_back(*verb_of(*node));
    for (const auto& variable : node->resources) {
      const std::optional<int64_t> place = remote.place_of(*variable);
      if (!place) node->reject("{} is a local variable, and its partner is on a server.", quote(variable->name()));
      access.variables.push_back(*place);
    }
    if (has_rule(access.verb)) access.rule = node->attrs.object<RuleAttr>("rule").rule;
    if (keyed::is_by_key(*node)) access.by_key = attributes_by_key(*node);
    std::ranges::copy(operands_of(*node, access.verb), std::back_inserter(inputs));
  }
  if (rows.defined()) inputs.push_back(rows);
  const bool pushes = rows.defined() || std::ranges::any_of(attr->accesses, writes, &Access::verb);
  return make_node(pushes ? kPush : kPull, std::move(inputs), {{"exchange", attr}});
}

void borrow_variables(Remote& remote, Node& node, bool is_in_step) {
  for (const auto& resource : node.resources) {
    if (!remote.place_of(*resource) || !as_variable(resource).resource()->keyed) continue;
    fail<Unimplemented>(
        "With parameter servers, a branch or loop cannot change the keyed table {}, since it would fetch all of it. "
        "Apply its gradient outside.",
        quote(resource->name()));
  }
  const auto loan = std::make_shared<LoanAttr>();
  loan->remote = &remote;
  loan->turn = {is_in_step};
  loan->op = node.op;
  node.attrs.set("loan", loan);
  node.op = node.op->effect == Effect::kWrites ? &kWriteOnLoan : &kReadOnLoan;
}

}  // namespace reckon::distribute
