#include "reckon/ops/variable.h"

#include <algorithm>

#include "graph/graph_state.h"
#include "ops/checks.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/keyed/ops.h"
#include "ops/sparse.h"
#include "ops/variable_resource.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

thread_local const ReadWatcher* innermost_watcher = nullptr;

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

Tensor as_ids(const Tensor& ids) { return is_integer(ids.dtype()) ? cast(ids, DType::kInt64) : ids; }

void expect_rows_fit(const Node& node, const Shape& ids, const TensorType& rows) {
  const VariableResource& variable = variable_of(node);
  expect_rank(node, ids, 1);
  const Shape wanted = gathered_shape(node, variable.type().shape, {ids[0]});
  if (rows.dtype != variable.type().dtype || !rows.shape.is_compatible_with(wanted)) {
    node.reject("the rows for {} must be {} {}, not {} {}.", quote(variable.name()), variable.type().dtype, wanted,
                rows.dtype, rows.shape);
  }
}

void scatter_rows(KernelArgs& args) {
  const Value& rows = args.input(1);
  expect_rows_fit(args.node(), args.input(0).shape(), {rows.dtype(), rows.shape()});
  Value& table = write_variable(args, 0);
  const auto ids = checked_ids(args.node(), args.input(0), table.shape()[0]);
  const int64_t width = table.shape().slice(1).num_elements();
  const bool adds = args.attrs().get<bool>("adds");
  visit_type(table.dtype(), [&]<class T>(T) {
    const T* from = rows.data<T>().data();
    for (const int64_t id : ids) {
      for (T& to : table.mutable_data<T>().subspan(id * width, width)) {
        to = wrapping(std::plus())(adds ? to : T{}, *from++);
      }
    }
  });
}

Tensor scatter_into(const Variable& variable, const Tensor& ids, const Tensor& rows, bool adds) {
  if (variable.resource()->keyed) return keyed::scatter(variable, as_ids(ids), rows, adds);
  return make_op(kScatter, {as_ids(ids), rows}, {{"adds", adds}}, {variable.resource()});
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
    device_ = current_graph()->device;
  }
}

std::unique_ptr<ResourceState> VariableResource::make_state(uint64_t) const {
  return std::make_unique<VariableState>();
}

ReadWatcher::ReadWatcher(std::function<void(const Variable&)> on_read)
    : on_read_(std::move(on_read)), outer_(std::exchange(innermost_watcher, this)) {}

ReadWatcher::~ReadWatcher() { innermost_watcher = outer_; }

void ReadWatcher::announce(const Variable& variable) {
  for (const ReadWatcher* watcher = innermost_watcher; watcher != nullptr; watcher = watcher->outer_) {
    watcher->on_read_(variable);
  }
}

void refuse_uninitialized(const std::string& variable) {
  fail<FailedPrecondition>("The variable {} has no value yet. Call Session::initialize_variables() first.",
                           quote(variable));
}

const Value& read_variable(const KernelArgs& args, size_t i) {
  Value& value = args.resource<VariableState>(i).value;
  if (!value.has_value()) refuse_uninitialized(args.node().resources[i]->name());
  if (value.device_array() != nullptr) value.move_to_host();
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
            std::ranges::transform(total.data<T>(), delta.data<T>(), total.mutable_data<T>().begin(),
                                   wrapping(std::plus()));
          });
        },
};

const OpDef kScatter{
    .name = "ResourceScatter",
    .effect = Effect::kWrites,
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kInt64);
          expect_number(node, 1);
          expect_rows_fit(node, node.shape(0), node.inputs[1].type());
          return no_result(node);
        },
    .kernel = scatter_rows,
};

Variable::Variable(const Tensor& initial_value, const VariableOptions& options) {
  VariableTable& table = current_table();
  const std::string name = table.place.prefix + options.name;
  if (!executing_eagerly() && table.owner != VariableTable::Owner::kGraph) {
    fail<FailedPrecondition>(
        "The variable {} cannot be made in a graph, since its layer was first called eagerly. Use another layer "
        "object.",
        name);
  }
  if (table.place.is_repeat && options.role != VariableRole::kLocal && table.by_name.contains(name)) {
    fail("The variable {} would be made anew in each call of its layer. Use get_variable(), which finds it again.",
         name);
  }
  resource_ = std::make_shared<VariableResource>(table.keeps_variables() ? table.names.claim(name) : name,
                                                 initial_value, options.role);
  if (table.keeps_variables()) table.by_name[resource_->name()] = table.in_order.emplace_back(resource_);
}

const std::shared_ptr<VariableResource>& Variable::resource() const {
  if (!resource_) fail("This Variable is not defined: it was never set.");
  return resource_;
}

const std::string& Variable::name() const { return resource()->name(); }
DType Variable::dtype() const { return resource()->type().dtype; }
const Shape& Variable::shape() const { return resource()->type().shape; }
VariableRole Variable::role() const { return resource()->role(); }

Tensor Variable::read() const {
  ReadWatcher::announce(*this);
  return make_op(kReadVariable, {}, {}, {resource()});
}

Tensor Variable::gather_rows(const Tensor& ids) const {
  ReadWatcher::announce(*this);
  if (resource()->keyed) return keyed::gather(*this, as_ids(ids));
  return make_op(kGatherRows, {as_ids(ids)}, {}, {resource()});
}

Tensor Variable::assign(const Tensor& value) const {
  return make_op(kAssign, {adapt_literal(value, dtype())}, {}, {resource_});
}

Tensor Variable::assign_add(const Tensor& delta) const {
  keyed::refuse_if_keyed(*this, "Adding to all rows");
  return make_op(kAssignAdd, {adapt_literal(delta, dtype())}, {}, {resource_});
}

Tensor Variable::assign_sub(const Tensor& delta) const { return assign_add(-adapt_literal(delta, dtype())); }

Tensor Variable::scatter_update(const Tensor& ids, const Tensor& rows) const {
  return scatter_into(*this, ids, rows, /*adds=*/false);
}

Tensor Variable::scatter_add(const Tensor& ids, const Tensor& rows) const {
  return scatter_into(*this, ids, rows, /*adds=*/true);
}

Tensor Variable::scatter_sub(const Tensor& ids, const Tensor& rows) const { return scatter_add(ids, -rows); }

Variables variables_in(const VariableTable& table, std::string_view scope) {
  Variables variables;
  for (const auto& resource : table.in_order) {
    if (resource->name().starts_with(scope)) variables.push_back(as_variable(resource));
  }
  return variables;
}

Variables only_trainable(Variables variables) {
  std::erase_if(variables, [](const Variable& variable) { return variable.role() != VariableRole::kTrainable; });
  return variables;
}

Variables all_variables(std::string_view scope) { return variables_in(require_table("Listing variables"), scope); }

Variables global_variables(std::string_view scope) {
  Variables variables = all_variables(scope);
  std::erase_if(variables, [](const Variable& variable) { return variable.role() == VariableRole::kLocal; });
  return variables;
}

Variables trainable_variables(std::string_view scope) { return only_trainable(all_variables(scope)); }

OpList variable_ops() { return {&kReadVariable, &kGatherRows}; }

}  // namespace reckon
