#include "runtime/schedule.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "graph/op.h"

namespace reckon {
namespace {

class Scheduler {
 public:
  explicit Scheduler(const std::vector<NodePtr>& nodes)
      : nodes_(nodes), followers_(nodes.size()), waiting_for_(nodes.size()) {
    std::unordered_map<const Node*, size_t> index;
    std::map<int64_t, size_t> writes;
    for (size_t i = 0; i < nodes.size(); ++i) {
      const Node& node = *nodes[i];
      index[&node] = i;
      for (const Tensor& edge : node.inputs) order(index.at(edge.node().get()), i);
      for (const Tensor& edge : node.control_inputs) order(index.at(edge.node().get()), i);
      if (node.op->effect == Effect::kWrites) writes[node.sequence] = i;
      if (node.op->effect != Effect::kReads) continue;
      for (const auto& resource : node.resources) pending_reads_[resource.get()].insert(i);
    }
    std::map<const Resource*, size_t> last_write;
    for (const auto& [sequence, i] : writes) {
      for (const auto& resource : nodes[i]->resources) {
        if (last_write.contains(resource.get())) order(last_write[resource.get()], i);
        last_write[resource.get()] = i;
      }
    }
  }

  std::vector<NodePtr> run() {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (waiting_for_[i] == 0) make_ready(i);
    }
    std::vector<NodePtr> result;
    while (!ready_.empty() || !ready_writes_.empty()) {
      const size_t i = ready_.empty() ? take_write() : ready_.extract(ready_.begin()).value();
      result.push_back(nodes_[i]);
      for (const auto& resource : nodes_[i]->resources) pending_reads_[resource.get()].erase(i);
      for (const size_t follower : followers_[i]) {
        if (--waiting_for_[follower] == 0) make_ready(follower);
      }
    }
    if (result.size() != nodes_.size()) throw std::logic_error("A pass left a cycle in the graph.");
    return result;
  }

 private:
  void order(size_t first, size_t second) {
    followers_[first].push_back(second);
    ++waiting_for_[second];
  }

  void make_ready(size_t i) {
    if (nodes_[i]->op->effect == Effect::kWrites) {
      ready_writes_[nodes_[i]->sequence] = i;
    } else {
      ready_.insert(i);
    }
  }

  // Whether a read that is still waiting, for some other write, would see this one without depending on it.
  bool would_leak(size_t write) {
    std::set<size_t> unaware;
    for (const auto& resource : nodes_[write]->resources) {
      unaware.insert(pending_reads_[resource.get()].begin(), pending_reads_[resource.get()].end());
    }
    std::set<size_t> reached;
    for (std::vector<size_t> stack{write}; !stack.empty() && !unaware.empty();) {
      const size_t i = stack.back();
      stack.pop_back();
      unaware.erase(i);
      std::ranges::copy_if(followers_[i], std::back_inserter(stack),
                           [&](size_t next) { return reached.insert(next).second; });
    }
    return !unaware.empty();
  }

  size_t take_write() {
    const auto safe = std::ranges::find_if(ready_writes_, [&](const auto& write) { return !would_leak(write.second); });
    return ready_writes_.extract(safe != ready_writes_.end() ? safe : ready_writes_.begin()).mapped();
  }

  const std::vector<NodePtr>& nodes_;
  std::vector<std::vector<size_t>> followers_;
  std::vector<int> waiting_for_;
  std::map<const Resource*, std::set<size_t>> pending_reads_;
  std::set<size_t> ready_;
  std::map<int64_t, size_t> ready_writes_;  // By sequence.
};

}  // namespace

std::vector<NodePtr> schedule(const std::vector<NodePtr>& nodes) { return Scheduler(nodes).run(); }

}  // namespace reckon
