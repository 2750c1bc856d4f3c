#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "reckon/device/devices.h"
#include "reckon/graph/graph.h"
#include "reckon/graph/nest.h"
#include "reckon/ops/variable.h"
#include "reckon/runtime/passes.h"

namespace reckon {

struct SessionOptions {
  std::optional<uint64_t> seed = std::nullopt;  ///< For random ops and shuffles. Unset: a new one for each session.
  Passes passes;
  /// For what is outside any DeviceScope. Unset: the one that RECKON_DEVICE names, or else the CPU.
  std::optional<Device> device = std::nullopt;
  SessionConfig config;
};

/// Pairs of a tensor of the graph, which need not be a placeholder, and the value that it has in one run.
using Feeds = std::vector<std::pair<Tensor, Tensor>>;

class Runner;

/// Runs a graph, and holds the values of its variables and the positions of its input. Copies share all that.
/// One thread at a time may use it.
class Session {
 public:
  /// Of the graph that is being built.
  Session() : Session(get_default_graph()) {}
  explicit Session(const Graph& graph, const SessionOptions& options = {});

  /// Gives its initial value to each variable of the graph that has no value yet.
  void initialize_variables();
  /// Starts the metrics anew: gives each variable of VariableRole::kLocal its initial value again.
  void reset_local_variables();

  /// Computes `fetches` and returns their values, in the same structure. The first run of each set of fetches and
  /// feeds compiles a plan, and later ones reuse it. Throws OutOfRange at the end of the input.
  Nest run(const Nest& fetches, const Feeds& feeds = {});

  /// A variable's value, and a new one for it. Neither adds to the graph.
  [[nodiscard]] Tensor get_value(const Variable& variable) const;
  void set_value(const Variable& variable, const Tensor& value);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  /// Opaque outside the library.
  [[nodiscard]] Runner& runner() const { return *runner_; }

 private:
  Graph graph_;
  std::shared_ptr<Runner> runner_;
};

}  // namespace reckon
