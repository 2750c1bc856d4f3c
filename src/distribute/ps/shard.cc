#include "distribute/ps/shard.h"

#include <algorithm>
#include <set>

#include "base/machine.h"
#include "distribute/transport.h"
#include "ops/apply.h"
#include "ops/checks.h"
#include "ops/keyed/ops.h"
#include "ops/sparse.h"
#include "ops/variable_resource.h"

namespace reckon::distribute {
namespace {

void require(bool is_sound, std::string_view fault) {
  if (!is_sound) fail("A request to a parameter server is unsound: {}.", fault);
}

size_t slot_count(const kernels::Rule& rule) {
  if (std::holds_alternative<kernels::Sgd>(rule)) return 0;
  if (const auto* rms = std::get_if<kernels::RmsProp>(&rule)) return rms->momentum == 0 && !rms->is_v1 ? 1 : 2;
  return std::holds_alternative<kernels::Ftrl>(rule) || std::holds_alternative<kernels::Adam>(rule) ? 2 : 1;
}

double size_in_bytes(DType dtype, const Shape& shape) {
  auto bytes = static_cast<double>(size_of(dtype));
  for (const int64_t size : shape.dims()) bytes *= static_cast<double>(size);
  return bytes;
}

std::optional<Shape> shape_on(int64_t server, const Layout& layout, const Place& place) {
  if (place.is_partitioned()) return layout.part_shape(place, server);
  return place.server == server ? std::optional(place.shape) : std::nullopt;
}

Value& held_value(const Variable& variable) {
  return static_cast<VariableState*>(variable.resource()->eager_state())->value;
}

int64_t count_zeros(const Value& value) { return std::ranges::count(value.data<float>(), 0.0F); }

double bytes_needed(const Layout& layout, int64_t server) {
  constexpr int64_t kMostServers = 1 << 20;
  require(server >= 0 && server < layout.servers && layout.servers <= kMostServers, "there is no such server");
  require(!layout.places.empty(), "the layout is empty");
  const Place& step = layout.places[Layout::kGlobalStep];
  require(is_integer(step.dtype) && step.shape.rank() == 0 && step.server == 0, "the layout has no global step");
  double needed = 0;
  for (const Place& place : layout.places) {
    require(place.dtype != DType::kVoid, "a variable has no dtype");
    require(!place.is_partitioned() || place.shape.rank() > 0, "a scalar is partitioned");
    require(!place.grows || (place.shape.rank() > 0 && !place.is_partitioned()), "a variable cannot grow");
    if (const auto shape = shape_on(server, layout, place)) needed += size_in_bytes(place.dtype, *shape);
  }
  return needed;
}

}  // namespace

void Shard::reset(const Layout& layout, int64_t server) {
  const double needed = bytes_needed(layout, server);
  if (const double available = static_cast<double>(usable_memory()) + bytes_; needed > available) {
    fail<ResourceExhausted>("Parameter server {} must hold {}, and has {} of memory. Add servers.", server,
                            format_bytes(needed), format_bytes(available));
  }
  variables_.clear();
  bytes_ = needed;
  const EagerScope eager;
  for (const Place& place : layout.places) {
    Variable& variable = variables_.emplace_back();
    if (const auto shape = shape_on(server, layout, place)) {
      const Tensor zeros = to_tensor(Value::zeros(place.dtype, *shape));
      variable = Variable(std::make_shared<VariableResource>(place.name, zeros, VariableRole::kTrainable));
      if (place.grows) variable.resource()->let_grow();
    }
  }
}

const Variable& Shard::at(int64_t place) const {
  require(place >= 0 && place < std::ssize(variables_) && variables_[place].defined(), "it holds no such variable");
  return variables_[place];
}

int64_t Shard::global_step() const { return held_value(at(Layout::kGlobalStep)).number<int64_t>(); }

void Shard::check_update(const Access& access) const {
  const Variable& variable = at(access.variables[0]);
  require(is_floating(variable.dtype()) && !variable.resource()->grows(), "only floats of one shape are trained");
  require(access.rate.dtype() == variable.dtype() && access.rate.shape().rank() == 0, "the rate does not fit");
  require(std::set(access.variables.begin(), access.variables.end()).size() == access.variables.size(),
          "a slot is given twice");
  for (const int64_t slot : access.variables) {
    require(at(slot).dtype() == variable.dtype() && at(slot).shape() == variable.shape(), "a slot does not fit");
  }
}

NodePtr Shard::node_by_key(const Access& access) const {
  const Verb verb = access.verb;
  const size_t count = access.variables.size();
  require(has_ids(verb) && verb != Verb::kApplyToAll, "it cannot be done by key");
  require(verb == Verb::kAdmit || count == 2 + (has_rule(verb) ? slot_count(access.rule) : 0),
          "it has the wrong slots");
  require(std::set(access.variables.begin(), access.variables.end()).size() == count, "a variable is given twice");
  require(!has_rule(verb) || (access.rate.dtype() == DType::kFloat32 && access.rate.size() == 1),
          "the rate does not fit");
  auto node = std::make_shared<Node>();
  node->op = verb == Verb::kGather  ? &keyed::kGather
             : verb == Verb::kAdmit ? &keyed::kAdmit
             : has_rule(verb)       ? &keyed::kApply
                                    : &keyed::kScatter;
  if (has_rule(verb)) node->inputs.push_back(to_tensor(access.rate));
  node->inputs.push_back(to_tensor(access.ids));
  if (writes(verb)) node->inputs.push_back(to_tensor(access.data));
  const auto& [fill, min_count, capacity, fills] = *access.by_key;
  node->attrs = {{"fill", fill},
                 {"min_count", min_count},
                 {"capacity", capacity},
                 {"fills", fills},
                 {"adds", verb == Verb::kScatterAdd},
                 {"rule", std::make_shared<RuleAttr>(access.rule)}};
  for (const int64_t place : access.variables) node->resources.push_back(at(place).resource());
  node->types = node->op->infer(*node);
  if (verb == Verb::kAdmit) checked_ids(*node, access.data, access.ids.size());
  return node;
}

double Shard::check(const Access& access) const {
  const Verb verb = access.verb;
  if (access.by_key) {
    const TensorType result = node_by_key(access)->types[0];
    return writes(verb) ? 0 : size_in_bytes(result.dtype, result.shape);
  }
  require(verb != Verb::kAdmit, "it can only be done by key");
  require(access.variables.size() == 1 + (has_rule(verb) ? slot_count(access.rule) : 0), "it has the wrong slots");
  const Variable& variable = at(access.variables[0]);
  const bool grows = variable.resource()->grows();
  if (verb == Verb::kCountRows || verb == Verb::kResize) {
    require(grows, "the variable does not grow");
    const Value& rows = access.data;
    require(
        verb == Verb::kCountRows || (rows.dtype() == DType::kInt64 && rows.size() == 1 && rows.number<int64_t>() >= 0),
        "the number of rows is none");
    return 0;
  }
  Shape shape = verb == Verb::kAssign ? variable.shape() : held_value(variable).shape();
  if (has_ids(verb)) {
    require(access.ids.dtype() == DType::kInt64 && access.ids.shape().rank() == 1 && shape.rank() > 0,
            "the ids are no list of rows");
    require(std::ranges::all_of(access.ids.data<int64_t>(), [&](int64_t id) { return id >= 0 && id < shape[0]; }),
            "an id is out of range");
    shape = shape.with(0, access.ids.size());
  }
  if (verb == Verb::kCountZeros) {
    require(variable.dtype() == DType::kFloat32, "only floats have their zeros counted");
    return 0;
  }
  if (!writes(verb)) return size_in_bytes(variable.dtype(), shape);
  require(access.data.dtype() == variable.dtype() && access.data.shape().is_compatible_with(shape),
          "a value does not fit its variable");
  require(verb == Verb::kAssign || is_number(variable.dtype()), "only numbers are added or scattered");
  if (has_rule(verb)) check_update(access);
  return 0;
}

Value Shard::run(const Access& access) {
  if (access.by_key) {
    const NodePtr results = run_now(*node_by_key(access));
    return writes(access.verb) ? Value() : results->values[0];
  }
  const Variable& variable = variables_[access.variables[0]];
  const Tensor ids = has_ids(access.verb) ? to_tensor(access.ids) : Tensor();
  const Tensor data = writes(access.verb) ? to_tensor(access.data) : Tensor();
  Update update;
  if (has_rule(access.verb)) {
    update = {std::make_shared<RuleAttr>(access.rule), to_tensor(access.rate)};
    for (const int64_t place : access.variables) update.variables.push_back(variables_[place]);
  }
  switch (access.verb) {
    case Verb::kRead:
      return value_of(variable.read());
    case Verb::kGather:
      return value_of(variable.gather_rows(ids));
    case Verb::kCountZeros:
      return Value::scalar(count_zeros(value_of(variable.read())));
    case Verb::kCountRows:
      return Value::scalar(held_value(variable).shape()[0]);
    case Verb::kResize:
      held_value(variable) = Value::zeros(variable.dtype(), variable.shape().with(0, access.data.number<int64_t>()));
      return {};
    case Verb::kAssign:
      return value_of(variable.assign(data));
    case Verb::kAdd:
      return value_of(variable.assign_add(data));
    case Verb::kScatter:
      return value_of(variable.scatter_update(ids, data));
    case Verb::kScatterAdd:
      return value_of(variable.scatter_add(ids, data));
    case Verb::kApply:
      return value_of(apply_dense(update, data));
    case Verb::kApplyRows:
      return value_of(apply_sparse(update, ids, data));
    default:
      return value_of(apply_dense(update, sum_by_index(data, ids, variable.shape()[0])));
  }
}

Values Shard::run(const Accesses& accesses) {
  double bytes = 0;
  for (const Access& access : accesses) bytes += check(access);
  if (bytes > kLargestMessage) {
    fail("A step reads {} from one parameter server, and the limit is {}. Add servers, or read fewer rows.",
         format_bytes(bytes), format_bytes(kLargestMessage));
  }
  const EagerScope eager;
  Values results;
  results.reserve(accesses.size());
  for (const Access& access : accesses) results.push_back(run(access));
  return results;
}

}  // namespace reckon::distribute
