#include "reckon/nn/variable_scope.h"

#include <numeric>
#include <utility>

#include "graph/graph_state.h"

namespace reckon {
namespace {

constexpr std::string_view kGlobalStep = "global_step";

// Leaves all variable scopes while it lives.
class TopLevel {
 public:
  explicit TopLevel(GraphState& graph) : graph_(graph), outer_(std::exchange(graph.variable_prefix, "")) {}
  ~TopLevel() { graph_.variable_prefix = std::move(outer_); }
  TopLevel(const TopLevel&) = delete;
  TopLevel& operator=(const TopLevel&) = delete;

 private:
  GraphState& graph_;
  std::string outer_;
};

}  // namespace

VariableScope::VariableScope(std::string_view name)
    : graph_(require_graph("VariableScope")), outer_(graph_.variable_prefix), name_scope_(name) {
  graph_.variable_prefix += name;
  if (!graph_.scope_names.is_taken(graph_.variable_prefix)) graph_.scope_names.claim(graph_.variable_prefix);
  graph_.variable_prefix += '/';
}

VariableScope::~VariableScope() { graph_.variable_prefix = std::move(outer_); }

std::string VariableScope::name_or_unique(std::string_view name, std::string_view base) {
  if (!name.empty()) return std::string(name);
  GraphState& graph = require_graph(base);
  return graph.scope_names.claim(graph.variable_prefix + std::string(base)).substr(graph.variable_prefix.size());
}

Variable get_variable(std::string_view name, const Shape& shape, const GetVariableOptions& options) {
  const GraphState& graph = require_graph("get_variable");
  const std::string full_name = graph.variable_prefix + std::string(name);
  if (graph.resource_names.is_taken(full_name)) {
    fail("The variable {} exists already. Give this one another name or scope, or keep the first to share it.",
         full_name);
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
  return Variable(initial, {std::string(name), options.role});
}

Variable global_step() {
  GraphState& graph = require_graph("global_step");
  for (const Variable& variable : all_variables()) {
    if (variable.name() == kGlobalStep) return variable;
  }
  const TopLevel top_level(graph);
  return get_variable(kGlobalStep, {}, {.dtype = DType::kInt64, .role = VariableRole::kState});
}

}  // namespace reckon
