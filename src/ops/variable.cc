#include "reckon/ops/variable.h"

#include <algorithm>

#include "graph/graph_state.h"
#include "ops/checks.h"
#include "ops/sparse.h"
#include "ops/variable_resource.h"

namespace reckon {
namespace {

void expect_fits(const Node& node, DType dtype, const Shape& shape) {
  const VariableResource& variable = variable_of(node);
  if (dtype != variable.type().dtype || !shape.is_compatible_with(variable.type().shape)) {
    node.reject("the variable {} is {} {}, and the value is {} {}.", quote(variable.name()), variable.type().dtype,
                variable.type().shape, dtype, shape);
  }
}

Types infer_assignment(const Node& node) {
  expect_fits(node, node.dtype(0), node.shape(0));
  return no_result(node);
}

const Value& assigned_value(const KernelArgs& args) {
  expect_fits(args.node(), args.input(0).dtype(), args.input(0).shape());
  return args.input(0);
}

}  // namespace

VariableResource::VariableResource(std::string name, const Tensor& initial_value, VariableRole role)
    : Resource(std::move(name)), type_{initial_value.dtype(), initial_value.shape()}, role_(role) {
  if (!type_.shape.is_fully_defined() || type_.dtype == DType::kVoid) {
    fail("The variable {} needs an initial value of a fully known shape, not {} {}.", quote(this->name()), type_.dtype,
         type_.shape);
  }
  if (executing_eagerly()) {
    auto state = std::make_unique<VariableState>();
    state->value = value_of(initial_value);
    eager_state_ = std::move(state);
  } else {
    initial_value_ = initial_value;
  }
}

std::unique_ptr<ResourceState> VariableResource::make_state(uint64_t) const {
  return std::make_unique<VariableState>();
}

const Value& read_variable(const KernelArgs& args, size_t i) {
  const Value& value = args.resource<VariableState>(i).value;
  if (!value.has_value()) {
    fail<FailedPrecondition>("The variable {} has no value yet. Call Session::initialize_variables() first.",
                             quote(args.node().resources[i]->name()));
  }
  return value;
}

Value& write_variable(const KernelArgs& args, size_t i) {
  read_variable(args, i);
  Value& value = args.resource<VariableState>(i).value;
  value.unshare();
  return value;
}

const OpDef kReadVariable{
    .name = "ReadVariableOp",
    .effect = Effect::kReads,
    .infer = [](const Node& node) { return Types{variable_of(node).type()}; },
    .kernel = [](KernelArgs& args) { args.forward(0, read_variable(args, 0)); },
};

const OpDef kGatherRows{
    .name = "ResourceGather",
    .effect = Effect::kReads,
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kInt64);
          expect_rank(node, node.shape(0), 1);
          const TensorType& table = variable_of(node).type();
          return Types{{table.dtype, gathered_shape(node, table.shape, {node.shape(0)[0]})}};
        },
    .kernel =
        [](KernelArgs& args) {
          expect_rank(args.node(), args.input(0).shape(), 1);
          gather_into(args, read_variable(args, 0), args.input(0));
        },
};

const OpDef kAssign{
    .name = "AssignVariableOp",
    .effect = Effect::kWrites,
    .infer = infer_assignment,
    .kernel = [](KernelArgs& args) { args.resource<VariableState>(0).value.copy_from(assigned_value(args)); },
};

const OpDef kAssignAdd{
    .name = "AssignAddVariableOp",
    .effect = Effect::kWrites,
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          return infer_assignment(node);
        },
    .kernel =
        [](KernelArgs& args) {
          const Value& delta = assigned_value(args);
          Value& total = write_variable(args, 0);
          visit_type(total.dtype(), [&]<class T>(T) {
            std::ranges::transform(total.data<T>(), delta.data<T>(), total.mutable_data<T>().begin(), std::plus<T>());
          });
        },
};

Variable::Variable(const Tensor& initial_value, const VariableOptions& options) {
  GraphState* graph = current_graph();
  resource_ = std::make_shared<VariableResource>(
      graph ? graph->resource_names.claim(graph->variable_prefix + options.name) : options.name, initial_value,
      options.role);
  if (graph) graph->resources.push_back(resource_);
}

const std::string& Variable::name() const { return resource_->name(); }
DType Variable::dtype() const { return resource_->type().dtype; }
const Shape& Variable::shape() const { return resource_->type().shape; }
VariableRole Variable::role() const { return resource_->role(); }

Tensor Variable::read() const { return make_op(kReadVariable, {}, {}, {resource_}); }

Tensor Variable::gather_rows(const Tensor& ids) const { return make_op(kGatherRows, {ids}, {}, {resource_}); }

Tensor Variable::assign(const Tensor& value) const {
  return make_op(kAssign, {adapt_literal(value, dtype())}, {}, {resource_});
}

Tensor Variable::assign_add(const Tensor& delta) const {
  return make_op(kAssignAdd, {adapt_literal(delta, dtype())}, {}, {resource_});
}

Variables all_variables() {
  Variables variables;
  for (auto& resource : require_graph("all_variables").resources_of_type<VariableResource>()) {
    variables.emplace_back(std::move(resource));
  }
  return variables;
}

Variables trainable_variables() {
  Variables variables = all_variables();
  std::erase_if(variables, [](const Variable& variable) { return variable.role() != VariableRole::kTrainable; });
  return variables;
}

}  // namespace reckon
