// Normalization, GELU, softmax, a hand-written update and all their gradients are chains of element-wise ops and sums.
// Each op of a chain would go through memory once. A fused loop goes through it once for all of them.
//
// A candidate that something outside a loop needs is a root. A node's stage counts the loops that must end before it
// can start, so the roots of one stage do not wait for each other, and those that read the same data share a loop. A
// loop computes all that its roots need. What an earlier loop has computed, it computes again if that is cheaper than
// storing.
#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "runtime/loops/outlines.h"
#include "runtime/passes/passes.h"

namespace reckon {
namespace {

class LoopFuser {
 public:
  explicit LoopFuser(Program& program)
      : program_(program), nodes_(program.nodes()), candidates_(nodes_), outlines_(nodes_, candidates_) {}

  void run() {
    std::map<int64_t, std::vector<NodePtr>> roots;
    const std::vector<NodePtr> live = find_stages();
    for (const NodePtr& node : live) {
      if (stored_.contains(node.get())) roots[stages_.at(node.get())].push_back(node);
    }
    if (roots.empty()) return;
    for (const auto& [stage, own] : roots) gather_loops(own);
    for (const Members& loop : loops_) build(loop);
    program_.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
      const auto found = replacements_.find(node.get());
      return found == replacements_.end() ? std::nullopt : std::optional(Tensors{found->second});
    });
  }

 private:
  using Members = std::map<size_t, NodePtr>;  // By their places in the program.

  static constexpr int64_t kStagesPerWrite = 1 << 20;
  static constexpr int kMostOpsToRepeat = 3;
  static constexpr size_t kMostSourcesToReread = 1;

  [[nodiscard]] const LoopRole& role(const Node& node) const { return candidates_.find(node)->role; }

  // The edges of a node that cannot lie within a loop.
  [[nodiscard]] Tensors outer_edges(const NodePtr& node) const {
    Tensors edges = node->control_inputs;
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      if (!candidates_.joins(*node, i)) edges.push_back(node->inputs[i]);
    }
    return edges;
  }

  // Outside a loop a view stays what it is, a view of something that is stored.
  void store(const Node* node) {
    if (candidates_.find(*node) == nullptr) return;
    while (role(*node).kind == LoopRole::kView) node = node->inputs[0].node().get();
    stored_.insert(node);
  }

  // An outline depends on nothing that its candidate does not, so it never raises that one's stage.
  std::vector<NodePtr> find_stages() {
    std::vector<NodePtr> live = program_.nodes();
    for (const NodePtr& node : live) {
      // Writes are also ordered among themselves, without edges. So roots that follow different writes stay apart.
      int64_t stage = node->op->effect == Effect::kWrites ? node->sequence * kStagesPerWrite : 0;
      for (const Tensor& input : node->inputs) stage = std::max(stage, stages_.at(input.node().get()));
      for (const Tensor& edge : outer_edges(node)) {
        const Node& source = *edge.node();
        stage = std::max(stage, stages_.at(&source) + (candidates_.find(source) != nullptr ? 1 : 0));
        store(&source);
      }
      order_[node.get()] = stages_.size();
      stages_[node.get()] = stage;
    }
    for (const Tensor& fetch : program_.fetches()) store(fetch.node().get());
    return live;
  }

  [[nodiscard]] bool is_costly(const Node& node) const {
    using enum kernels::TileOp;
    constexpr std::array kSlow{kSqrt, kRsqrt, kExp, kTanh, kSigmoid, kErf, kSoftmax, kLogSoftmax};
    return candidates_.find(node)->is_per_row || std::ranges::count(kSlow, role(node).op) > 0;
  }

  // Whether an operand is as large as the node's loop.
  [[nodiscard]] bool is_whole(const Node& node, size_t input) const {
    if (candidates_.joins(node, input)) return !candidates_.find(*node.inputs[input].node())->is_per_row;
    return role(node).is_sum() ||
           (!candidates_.find(node)->is_per_row && may_be_same(node.shape(input), node.types[0].shape));
  }

  [[nodiscard]] bool is_cheap_to_repeat(const Node& node) const {
    if (role(node).kind == LoopRole::kView) return true;
    if (is_costly(node) || stored_.contains(&node)) return false;
    std::set<TensorId> sources;
    int ops = 0;
    for (std::vector<const Node*> todo{&node}; !todo.empty() && ops <= kMostOpsToRepeat;) {
      const Node& next = *todo.back();
      todo.pop_back();
      ops += role(next).kind == LoopRole::kView ? 0 : 1;
      for (size_t i = 0; i < role(next).reads; ++i) {
        const Node& source = *next.inputs[i].node();
        if (candidates_.joins(next, i) && !is_costly(source) && !stored_.contains(&source)) {
          todo.push_back(&source);
        } else if (is_whole(next, i)) {
          sources.insert(id_of(next.inputs[i]));
        }
      }
    }
    return ops <= kMostOpsToRepeat && sources.size() <= kMostSourcesToReread;
  }

  // The loops of one stage.
  void gather_loops(const std::vector<NodePtr>& roots) {
    std::vector<Members> loops(roots.size());
    std::vector<size_t> merged_into;
    std::map<TensorId, size_t> first_reader;
    for (size_t own = 0; own < roots.size(); ++own) {
      merged_into.push_back(own);
      // False if a loop of this stage has it already, which then joins this one.
      const auto claim = [&](const Tensor& tensor) {
        const auto [entry, is_new] = first_reader.emplace(id_of(tensor), own);
        size_t other = entry->second;
        while (merged_into[other] != other) other = std::exchange(merged_into[other], own);
        if (other != own) {
          if (loops[other].size() > loops[own].size()) std::swap(loops[other], loops[own]);
          loops[own].merge(loops[other]);
          merged_into[other] = own;
        }
        return is_new;
      };
      claim({roots[own], 0});
      for (std::vector<NodePtr> todo{roots[own]}; !todo.empty();) {
        const NodePtr node = todo.back();
        todo.pop_back();
        loops[own][order_.at(node.get())] = node;
        for (size_t i = 0; i < role(*node).reads; ++i) {
          const NodePtr& source = node->inputs[i].node();
          const bool joins = candidates_.joins(*node, i);
          if (joins && (!computed_.contains(source.get()) || is_cheap_to_repeat(*source))) {
            if (claim(node->inputs[i])) todo.push_back(source);
            continue;
          }
          if (joins) stored_.insert(source.get());
          if (is_whole(*node, i) && !source->is(kConst)) claim(node->inputs[i]);
        }
      }
    }
    for (Members& loop : loops) {
      for (const auto& [place, node] : loop) computed_.insert(node.get());
      if (!loop.empty()) loops_.push_back(std::move(loop));
    }
  }

  void build(const Members& loop) {
    const auto fused = std::make_shared<Node>();
    fused->op = &kFusedLoop;
    fused->name = loop.rbegin()->second->name;
    const auto is_inner = [&](const Node& node, size_t i) {
      return candidates_.joins(node, i) && loop.contains(order_.at(node.inputs[i].node().get()));
    };
    const auto add_edge = [&](Tensors& edges, const Tensor& edge) {
      const auto replaced = replacements_.find(edge.node().get());
      const Tensor& source = replaced == replacements_.end() ? edge : replaced->second;
      const size_t index = std::ranges::find(edges, id_of(source), id_of) - edges.begin();
      if (index == edges.size()) edges.push_back(source);
      return index;
    };
    for (const auto& [place, node] : loop) {
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        if (!is_inner(*node, i)) add_edge(fused->inputs, node->inputs[i]);
      }
      if (role(*node).needs_outline()) add_edge(fused->inputs, outlines_.of({node, 0}));
      for (const Tensor& edge : node->control_inputs) add_edge(fused->control_inputs, edge);
    }

    const auto body = std::make_shared<LoopBody>();
    body->inputs = fused->inputs.size();
    std::map<const Node*, size_t> numbers;
    for (const auto& [place, node] : loop) {
      numbers[node.get()] = body->inputs + body->members.size();
      LoopBody::Member& member = body->members.emplace_back(without_edges(*node), role(*node));
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        const Tensor& input = node->inputs[i];
        member.operands.push_back(is_inner(*node, i) ? numbers.at(input.node().get()) : add_edge(fused->inputs, input));
      }
      if (member.role.needs_outline()) member.outline = add_edge(fused->inputs, outlines_.of({node, 0}));
    }
    for (const auto& [place, node] : loop) {
      if (!stored_.contains(node.get()) || replacements_.contains(node.get())) continue;
      fused->types.push_back(node->types[0]);
      replacements_[node.get()] = {fused, static_cast<int>(body->results.size())};
      body->results.push_back(numbers.at(node.get()));
    }
    fused->attrs.set("body", body);
  }

  Program& program_;
  std::vector<NodePtr> nodes_;
  LoopCandidates candidates_;
  Outlines outlines_;
  std::unordered_map<const Node*, size_t> order_;
  std::unordered_map<const Node*, int64_t> stages_;
  std::unordered_set<const Node*> stored_;
  std::unordered_set<const Node*> computed_;  // By the loops of the stages so far.
  std::vector<Members> loops_;                // By stage.
  std::unordered_map<const Node*, Tensor> replacements_;
};

}  // namespace

void fuse_loops(Program& program) { LoopFuser(program).run(); }

}  // namespace reckon
