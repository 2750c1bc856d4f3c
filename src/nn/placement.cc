#include "nn/placement.h"

#include <algorithm>
#include <numeric>

#include "base/messages.h"
#include "ops/variable_resource.h"
#include "reckon/ops/math.h"

namespace reckon {

void forget_scopes_in(VariableTable& table, const std::string& prefix) {
  auto& scopes = table.recent_scopes;
  for (auto scope = scopes.lower_bound(prefix); scope != scopes.end() && scope->starts_with(prefix);) {
    scope = scopes.erase(scope);
  }
}

std::string numbered(std::string_view base, int number) {
  return number == 0 ? std::string(base) : fmt::format("{}_{}", base, number);
}

Variable make_variable(std::string_view name, const Shape& shape, const GetVariableOptions& options) {
  VariableTable& table = current_table();
  const std::string full_name = table.place.prefix + std::string(name);
  if (!shape.has_rank() || std::ranges::count(shape.dims(), Shape::kUnknown) > 0) {
    fail("The variable {} needs a fully known shape, not {}.", full_name, shape);
  }
  if (std::accumulate(shape.dims().begin(), shape.dims().end(), 1.0, std::multiplies<double>()) > 0x1p58) {
    fail<ResourceExhausted>(
        "The variable {}, of shape {}, is too big for any memory. Lower its column's hash_bucket_size, "
        "num_buckets or dimension, or the layer's width.",
        full_name, shape);
  }
  const auto independent = ControlDependencies::none();
  const NameScope scope(fmt::format("{}/Initializer", name));
  const Initializer fallback = is_floating(options.dtype) ? glorot_uniform_initializer() : zeros_initializer();
  const Tensor initial = (options.initializer ? options.initializer : fallback)(shape, options.dtype);
  if (initial.dtype() != options.dtype || initial.shape() != shape) {
    fail("The variable {} is {} {}, and its initializer gave {} {}.", full_name, options.dtype, shape, initial.dtype(),
         initial.shape());
  }
  Variable variable(initial, {std::string(name), options.role});
  variable.resource()->regularizer = options.regularizer;
  return variable;
}

Tensor total_penalty(const Variables& variables) {
  Tensors penalties;
  for (const Variable& variable : variables) {
    if (const auto& penalize = variable.resource()->regularizer) {
      penalties.push_back(cast(penalize(variable), DType::kFloat32));
    }
  }
  return penalties.empty() ? Tensor(0.0) : add_n(penalties);
}

}  // namespace reckon
