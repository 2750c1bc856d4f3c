#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "reckon/graph/tensor.h"
#include "reckon/tensor/device.h"

namespace reckon {

struct GraphState;

/// A computation that is built once and run many times, by a Session. It only ever grows. Copies share one graph,
/// which one thread at a time may build. An Estimator makes its own graphs, so most programs never name this class.
///   Graph graph;
///   const Graph::Scope building(graph);
///   Tensor y = placeholder(DType::kFloat32, {}) * 2;
class Graph {
 public:
  /// While it lives, ops on this thread add nodes to the graph instead of running.
  class Scope {
   public:
    explicit Scope(const Graph& graph);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    std::shared_ptr<GraphState> graph_;
    GraphState* outer_;
  };

  Graph();

  /// By a name such as "dnn/logits/BiasAdd:0"; ":0" may be left out. Throws NotFound.
  [[nodiscard]] Tensor get_tensor_by_name(std::string_view name) const;

  /// Opaque outside the library.
  explicit Graph(std::shared_ptr<GraphState> state) : state_(std::move(state)) {}
  [[nodiscard]] GraphState& state() const { return *state_; }

 private:
  std::shared_ptr<GraphState> state_;
};

/// True unless a graph is being built on this thread.
bool executing_eagerly();

/// While it lives, ops on this thread run at once, even if a graph is being built.
class EagerScope {
 public:
  EagerScope();
  ~EagerScope();
  EagerScope(const EagerScope&) = delete;
  EagerScope& operator=(const EagerScope&) = delete;

 private:
  GraphState* outer_;
};

/// TF 1's way, without a Graph::Scope: from here on this thread builds a default graph.
void disable_eager_execution();
void enable_eager_execution();
/// Starts a new default graph, or eagerly forgets the global step. Sessions of the old graph go on working.
void reset_default_graph();
/// The graph that is being built. Throws FailedPrecondition if there is none.
Graph get_default_graph();

/// While it lives, the names of new nodes start with `name` and a slash.
class NameScope {
 public:
  explicit NameScope(std::string_view name);
  ~NameScope();
  NameScope(const NameScope&) = delete;
  NameScope& operator=(const NameScope&) = delete;

 private:
  GraphState* graph_;
  std::string outer_;
};

/// While it lives, new nodes and variables go to `device`, as under tf.device. Ops that run eagerly stay on the CPU.
///   const DeviceScope on_host("cpu:0");
class DeviceScope {
 public:
  /// With std::nullopt, they go where they would without any scope.
  explicit DeviceScope(std::optional<Device> device);
  explicit DeviceScope(std::string_view name) : DeviceScope(Device::parse(name)) {}
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  GraphState* graph_;
  std::optional<Device> outer_;
};

/// While it lives, new nodes run only after `predecessors`.
class ControlDependencies {
 public:
  explicit ControlDependencies(const Tensors& predecessors);
  ~ControlDependencies();
  ControlDependencies(const ControlDependencies&) = delete;
  ControlDependencies& operator=(const ControlDependencies&) = delete;

  /// Lifts all dependencies instead.
  static ControlDependencies none() { return ControlDependencies(); }

 private:
  ControlDependencies();

  GraphState* graph_;
  Tensors outer_;
};

/// The collection of ops that a training step must run beside the optimizer, such as batch norm's moving averages.
inline constexpr std::string_view kUpdateOps = "update_ops";

/// Named lists of tensors in the graph that is being built.
void add_to_collection(std::string_view name, const Tensor& tensor);
Tensors get_collection(std::string_view name);

}  // namespace reckon
