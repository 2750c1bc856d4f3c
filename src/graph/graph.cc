#include "reckon/graph/graph.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <utility>

#include "graph/graph_state.h"

namespace reckon {
namespace {

thread_local GraphState* building = nullptr;
thread_local int open_scopes = 0;
std::atomic<uint64_t> next_graph_id = 1;

bool may_use(const GraphState* graph, uint64_t home) {
  while (graph != nullptr && graph->id != home) graph = graph->outer;
  return home == 0 || graph != nullptr;
}

void set_default_graph(std::string_view caller, bool has_one) {
  if (open_scopes > 0) {
    fail<FailedPrecondition>("{} cannot be called in an input or model function, or under a Graph::Scope.", caller);
  }
  thread_local std::shared_ptr<GraphState> graph;
  graph = has_one ? std::make_shared<GraphState>() : nullptr;
  building = graph.get();
}

}  // namespace

GraphState::GraphState() : id(next_graph_id++) {}

void GraphState::add(const NodePtr& node, std::string_view name) {
  for (const Tensor& input : node->inputs) {
    if (!may_use(this, input.node()->graph_id)) {
      node->reject(
          "{} belongs to another graph. A branch, a loop and a dataset's function each have their own, so return what "
          "is made there. An Estimator builds a new one for each call, so make tensors inside the input function or "
          "the model function, and do not keep them.",
          quote(input.name()));
    }
  }
  node->graph_id = id;
  node->name = node_names.claim(name_prefix + std::string(name));
  node->control_inputs = control_inputs;
  node->device = device;
  nodes.emplace(node->name, node);
}

GraphState* current_graph() { return building; }

GraphState& require_graph(std::string_view what) {
  if (building == nullptr) {
    fail<FailedPrecondition>(
        "{} needs a graph. Call it in an input or model function, under a Graph::Scope, or after "
        "disable_eager_execution().",
        what);
  }
  return *building;
}

bool executing_eagerly() { return building == nullptr; }

void disable_eager_execution() {
  if (executing_eagerly()) set_default_graph("disable_eager_execution", true);
}

void enable_eager_execution() {
  if (!executing_eagerly()) set_default_graph("enable_eager_execution", false);
}

void reset_default_graph() {
  set_default_graph("reset_default_graph", !executing_eagerly());
  thread_table() = std::make_shared<VariableTable>(VariableTable::Owner::kStore);
}

Graph get_default_graph() { return Graph(require_graph("get_default_graph").shared_from_this()); }

Graph::Graph() : state_(std::make_shared<GraphState>()) {}

Tensor Graph::get_tensor_by_name(std::string_view name) const {
  const size_t colon = std::min(name.rfind(':'), name.size());
  const auto found = state_->nodes.find(name.substr(0, colon));
  if (found == state_->nodes.end()) {
    fail<NotFound>("The graph has no node {}. {}", quote(name), suggest(name, keys_of(state_->nodes)));
  }
  unsigned index = 0;
  const bool parsed =
      colon == name.size() || std::from_chars(name.data() + colon + 1, name.end(), index).ec == std::errc();
  if (!parsed || index >= found->second->types.size()) {
    fail<NotFound>("The graph has no tensor {}; that node has {} results.", quote(name), found->second->types.size());
  }
  return {found->second, static_cast<int>(index)};
}

Graph::Scope::Scope(const Graph& graph) : graph_(graph.state_), outer_(std::exchange(building, graph_.get())) {
  ++open_scopes;
}

Graph::Scope::~Scope() {
  --open_scopes;
  building = outer_;
}

EagerScope::EagerScope() : outer_(std::exchange(building, nullptr)) { ++open_scopes; }

EagerScope::~EagerScope() {
  --open_scopes;
  building = outer_;
}

DeviceScope::DeviceScope(std::optional<Device> device) : graph_(building) {
  if (graph_ != nullptr) outer_ = std::exchange(graph_->device, device);
}

DeviceScope::~DeviceScope() {
  if (graph_ != nullptr) graph_->device = outer_;
}

NameScope::NameScope(std::string_view name) : graph_(building) {
  if (graph_) outer_ = std::exchange(graph_->name_prefix, fmt::format("{}{}/", graph_->name_prefix, name));
}

NameScope::~NameScope() {
  if (graph_) graph_->name_prefix = std::move(outer_);
}

ControlDependencies::ControlDependencies() : graph_(building) {
  if (graph_) outer_ = std::exchange(graph_->control_inputs, {});
}

ControlDependencies::ControlDependencies(const Tensors& predecessors) : graph_(building) {
  if (!graph_) return;
  outer_ = graph_->control_inputs;
  Tensors all = outer_;
  for (const Tensor& predecessor : predecessors) {
    if (!predecessor.has_value()) all.push_back(predecessor);
  }
  graph_->control_inputs = std::move(all);
}

ControlDependencies::~ControlDependencies() {
  if (graph_) graph_->control_inputs = std::move(outer_);
}

void add_to_collection(std::string_view name, const Tensor& tensor) {
  require_graph("add_to_collection").collections[std::string(name)].push_back(tensor);
}

Tensors get_collection(std::string_view name) {
  Tensors all;
  for (const GraphState* graph = &require_graph("get_collection"); graph != nullptr; graph = graph->outer) {
    const auto found = graph->collections.find(name);
    if (found != graph->collections.end()) all.insert(all.begin(), found->second.begin(), found->second.end());
  }
  return all;
}

}  // namespace reckon
