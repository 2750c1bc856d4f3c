#include "autodiff/meeting_scope.h"

#include <algorithm>
#include <map>

#include "autodiff/backward.h"
#include "graph/graph_state.h"
#include "graph/traversal.h"
#include "ops/batch_share.h"
#include "ops/variable_resource.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

thread_local MeetingScope* innermost_meeting = nullptr;

// The gradients for some sources, a piece for each term of the loss.
class Pieces {
 public:
  Pieces(size_t sources, const Tensor& rows) : meeting_(rows), all_(sources) {}

  /// `ids` are defined for a sparse one.
  void add(size_t source, const Term& term, const Tensor& values, const Tensor& ids = {}) {
    Piece& piece = all_[source].emplace_back(Piece{values, ids});
    if (term.kind == Term::Kind::kSame) return;
    const Tensor weight = term.weight(meeting_.rows());
    if (ids.defined()) piece.ids_at = meeting_.add_rows(ids);
    piece.values_at = ids.defined() ? meeting_.add_rows(values, weight) : meeting_.add(values, weight);
    any_meets_ = true;
  }
  void add_own(size_t source, const Tensor& values) { all_[source].push_back({values}); }

  std::vector<GradientUses> meet() const {
    const Tensors results = any_meets_ ? meeting_.hold(kMeetGradients) : Tensors();
    std::vector<GradientUses> uses(all_.size());
    for (size_t i = 0; i < all_.size(); ++i) {
      for (const auto& [values, ids, values_at, ids_at] : all_[i]) {
        (ids.defined() ? uses[i].rows : uses[i].dense).push_back(values_at ? results[*values_at] : values);
        if (ids.defined()) uses[i].ids.push_back(ids_at ? results[*ids_at] : ids);
      }
    }
    return uses;
  }

 private:
  struct Piece {
    Tensor values, ids;
    std::optional<size_t> values_at = std::nullopt, ids_at = std::nullopt;
  };

  Meeting meeting_;
  std::vector<std::vector<Piece>> all_;
  bool any_meets_ = false;
};

bool comes_from_variable(const Tensor& tensor) {
  return std::ranges::any_of(ancestors({tensor}), [](const NodePtr& node) { return reads_variable(*node); });
}

}  // namespace

MeetingScope::MeetingScope(Tensor rows)
    : graph_(get_default_graph()),
      rows_(std::move(rows)),
      variation_(splits_batch(*rows_.node()), may_draw),
      outer_(std::exchange(innermost_meeting, this)) {}

MeetingScope::~MeetingScope() { innermost_meeting = outer_; }

MeetingScope* MeetingScope::current() {
  for (const GraphState* graph = current_graph(); graph && innermost_meeting; graph = graph->outer) {
    if (graph == &innermost_meeting->graph_.state()) return innermost_meeting;
  }
  return nullptr;
}

bool MeetingScope::is_in_own_graph() const { return current_graph() == &graph_.state(); }

// Each term takes a backward pass, though that of a regularizer is short. A loss that is seen to depend on no input
// meets all the same, in case it does in some way that is not seen.
Terms MeetingScope::terms_to_differentiate(const Tensor& y) {
  if (!is_floating(y.dtype()) || !variation_.varies(y)) return {{Term::Kind::kMean, y}};
  return variation_.terms_of(y.shape().rank() == 0 ? y : reduce_sum(y));
}

Gradients MeetingScope::gradients(const Tensor& y, const Variables& variables) {
  if (!y.has_value() && y.node()->graph_id != graph_.state().id) {
    fail<Unimplemented>(
        "With several replicas, a loss that is computed in a branch or loop cannot be differentiated there. Compute it "
        "outside, or return it and find its gradients outside.");
  }
  const Graph::Scope outside_any_branch(graph_);
  std::map<const Resource*, size_t> place;
  for (const Variable& variable : variables) place.emplace(variable.resource().get(), place.size());
  Pieces pieces(place.size(), rows_);
  for (const Term& term : terms_to_differentiate(y)) {
    for (const Gradient& own : backpropagate(forward_pass_of({term.value}), term.value, variables)) {
      pieces.add(place.at(own.variable.resource().get()), term, own.values, own.ids);
    }
  }
  std::vector<GradientUses> uses = pieces.meet();
  Gradients result;
  for (const Variable& variable : variables) {
    GradientUses own = std::exchange(uses[place.at(variable.resource().get())], {});
    if (const auto gradient = own.join(variable)) result.push_back(*gradient);
  }
  return result;
}

Tensors MeetingScope::gradients(const Tensor& y, const Tensors& xs) {
  if (!y.has_value() && y.node()->graph_id != graph_.state().id) {
    for (const Tensor& x : xs) {
      if (x.node()->is(kReadVariable)) gradients(y, Variables());  // Refuses.
    }
    return backpropagate(forward_pass_of({y}), y, xs);
  }
  const Graph::Scope outside_any_branch(graph_);
  Pieces pieces(xs.size(), rows_);
  for (const Term& term : terms_to_differentiate(y)) {
    const Tensors own = backpropagate(forward_pass_of({term.value}), term.value, xs);
    const bool is_mean = term.kind == Term::Kind::kMean || term.kind == Term::Kind::kWeighted;
    Tensor share;
    for (size_t i = 0; i < xs.size(); ++i) {
      if (!own[i].defined()) continue;
      if (!variation_.varies(xs[i]) && comes_from_variable(xs[i])) {
        pieces.add(i, term, own[i]);
        continue;
      }
      // One process would have divided by the weight of all replicas.
      if (is_mean && !share.defined()) {
        const Tensor weight = cast(term.weight(rows_), DType::kFloat64);
        Meeting meeting(rows_);
        const size_t place = meeting.add(weight);
        share = stop_gradient(divide_no_nan(weight, meeting.hold(kMeetValues)[place]));
      }
      pieces.add_own(i, is_mean ? own[i] * cast(share, own[i].dtype()) : own[i]);
    }
  }
  Tensors result;
  for (const GradientUses& uses : pieces.meet()) result.push_back(uses.dense.empty() ? Tensor() : add_n(uses.dense));
  return result;
}

Tensor MeetingScope::met(const Tensor& summary) { return is_in_own_graph() ? variation_.met(summary, rows_) : summary; }

Tensors MeetingScope::summed(const Tensors& amounts) {
  const auto varies = [&](const Tensor& amount) { return variation_.varies(amount); };
  if (!is_in_own_graph() || std::ranges::none_of(amounts, varies)) return amounts;
  Meeting meeting(rows_);
  for (const Tensor& amount : amounts) meeting.add(amount);
  const Tensors results = meeting.hold(kMeetValues);
  return {results.begin() + 1, results.end()};
}

Tensors MeetingScope::joined(Tensors tensors) {
  for (Tensor& tensor : tensors) {
    if (!is_in_own_graph() || !variation_.has_rows(tensor)) continue;
    Meeting meeting(rows_);
    const size_t place = meeting.add_rows(tensor);
    tensor = meeting.hold(kMeetValues)[place];
  }
  return tensors;
}

}  // namespace reckon
