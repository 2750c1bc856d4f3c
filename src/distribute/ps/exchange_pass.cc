#include "distribute/ps/exchange_pass.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "ops/keyed/ops.h"
#include "ops/sparse.h"
#include "ops/variable_resource.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "runtime/schedule.h"

namespace reckon::distribute {
namespace {

bool is_group(const Node& node) { return node.op->name == "NoOp"; }

bool uses_servers(const Node& node, const Remote& remote) {
  return std::ranges::any_of(node.resources,
                             [&](const auto& resource) { return remote.place_of(*resource).has_value(); });
}

// A row travels once, however often the batch has it.
Tensor gather_distinct(const Node& node) {
  const UniqueIds distinct = unique(node.inputs[0]);
  const ControlDependencies after(node.control_inputs);
  return gather(make_op(*node.op, {distinct.ids}, node.attrs, node.resources), distinct.positions);
}

Tensor zero_fraction_on_servers(const Node& node) {
  Tensor zeros = int64_t{0}, size = int64_t{0};
  for (const Tensor& read : node.inputs) {
    const ControlDependencies after(read.node()->control_inputs);
    zeros = zeros + make_op(kCountZeros, {}, {}, read.node()->resources);
    size = size + (read.shape().is_fully_defined()
                       ? Tensor(read.shape().num_elements())
                       : make_op(kCountRows, {}, {}, read.node()->resources) * read.shape().slice(1).num_elements());
  }
  return cast(zeros, DType::kFloat32) / cast(size, DType::kFloat32);
}

void spare_traffic(Program& program, const Remote& remote) {
  const auto is_remote_read = [&](const Tensor& tensor) {
    return tensor.node()->is(kReadVariable) && uses_servers(*tensor.node(), remote);
  };
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    const bool is_gather = node->is(kGatherRows) || node->is(keyed::kGather);
    if (is_gather && uses_servers(*node, remote)) return Tensors{gather_distinct(*node)};
    if (node->op->name == "ZeroFraction" && !node->inputs.empty() &&
        std::ranges::all_of(node->inputs, is_remote_read)) {
      return Tensors{zero_fraction_on_servers(*node)};
    }
    return std::nullopt;
  });
}

// The exchanges of a run are its phases 0, 1, ... A server runs the accesses of one in order, so an access that only
// has to come after another can share its phase.
struct Phase {
  Tensors waits_for;  // Nodes that run here.
  std::vector<NodePtr> accesses;
};

class Phasing {
 public:
  Phasing(const Program& program, const Remote& remote) : remote_(remote) {
    for (const NodePtr& node : schedule(program.nodes())) add(node);
  }

  std::vector<Phase> phases;
  /// The other nodes that use the servers, each with the number of phases that must come before it.
  std::vector<std::pair<NodePtr, size_t>> borrowers;

 private:
  // The first phase that can follow a node, and the first that can use what it leads to.
  struct Earliest {
    size_t after = 0;
    size_t with_result = 0;

    void raise(const Earliest& other) {
      *this = {std::max(after, other.after), std::max(with_result, other.with_result)};
    }
  };

  [[nodiscard]] bool is_remote_access(const Node& node) const { return is_access(node) && uses_servers(node, remote_); }

  void add(const NodePtr& node) {
    Earliest before;
    for (const Tensor& edge : node->control_inputs) before.raise(earliest_[edge.node().get()]);
    for (const Tensor& edge : node->inputs) {
      const Earliest& input = earliest_[edge.node().get()];
      before.raise(is_group(*node) ? input : Earliest{input.with_result, input.with_result});
    }
    for (const auto& resource : node->resources) before.raise(last_use_[resource.get()]);
    const bool is_write = node->op->effect == Effect::kWrites;
    if (is_write) before.raise(writes_wait_for_);

    Earliest own{before.with_result, before.with_result};
    if (is_group(*node)) {
      own = before;
    } else if (is_remote_access(*node)) {
      own = {before.after, before.after + 1};
      add_access(node, own.after);
    } else if (uses_servers(*node, remote_)) {
      borrowers.emplace_back(node, own.after);
    }
    earliest_[node.get()] = own;
    for (const auto& resource : node->resources) last_use_[resource.get()] = own;
    // As in one process, a write waits until nothing else can run, so that a step that fails has changed nothing.
    writes_wait_for_.raise(is_write || is_group(*node) ? own : Earliest{own.with_result, own.with_result});
  }

  void add_access(const NodePtr& node, size_t phase) {
    phases.resize(std::max(phases.size(), phase + 1));
    phases[phase].accesses.push_back(node);
    wait_for(node->control_inputs, phase);
  }

  void wait_for(const Tensors& edges, size_t phase) {
    for (const Tensor& edge : edges) {
      const Node& node = *edge.node();
      if (is_remote_access(node) || !awaited_.emplace(&node, phase).second) continue;
      if (is_group(node)) {
        wait_for(node.inputs, phase);
        wait_for(node.control_inputs, phase);
      } else {
        phases[phase].waits_for.push_back(edge);
      }
    }
  }

  const Remote& remote_;
  std::unordered_map<const Node*, Earliest> earliest_;
  std::unordered_map<const Resource*, Earliest> last_use_;
  std::set<std::pair<const Node*, size_t>> awaited_;
  Earliest writes_wait_for_;
};

// Returns what stands for each access.
std::map<const Node*, Tensor> make_exchanges(Phasing& phasing, Remote& remote, const Tensor& rows) {
  std::map<const Node*, Tensor> results;
  const auto replaced = [&](const Tensor& edge) {
    const auto found = results.find(edge.node().get());
    return found != results.end() ? found->second : edge;
  };
  Tensor previous;
  for (size_t index = 0; index <= phasing.phases.size(); ++index) {
    Tensors before = previous.defined() ? Tensors{previous} : Tensors();
    for (const auto& [node, phase] : phasing.borrowers) {
      if (phase != index) continue;
      std::ranges::copy(std::exchange(before, {Tensor(node, 0)}), std::back_inserter(node->control_inputs));
    }
    if (index == phasing.phases.size()) break;

    const Phase& phase = phasing.phases[index];
    std::ranges::copy(phase.waits_for, std::back_inserter(before));
    const bool is_last = rows.defined() && index + 1 == phasing.phases.size();
    const NodePtr exchange = make_exchange(remote, phase.accesses, rows.defined(), is_last ? rows : Tensor());
    exchange->control_inputs = std::move(before);
    std::ranges::transform(exchange->inputs, exchange->inputs.begin(), replaced);
    for (int i = 0; i < std::ssize(phase.accesses); ++i) results[phase.accesses[i].get()] = {exchange, i};
    previous = {exchange, 0};
  }
  return results;
}

}  // namespace

void exchange_with_servers(Program& program, Remote& remote, const Tensor& rows) {
  spare_traffic(program, remote);
  Phasing phasing(program, remote);
  std::optional<std::map<const Node*, Tensor>> results;
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (!results) results = make_exchanges(phasing, remote, rows);  // Only a rule can make nodes.
    const auto found = results->find(node.get());
    return found != results->end() ? std::optional(Tensors{found->second}) : std::nullopt;
  });
  for (const auto& [node, phase] : phasing.borrowers) borrow_variables(remote, *node, rows.defined());
}

}  // namespace reckon::distribute
