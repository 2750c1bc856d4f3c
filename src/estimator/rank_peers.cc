#include "estimator/rank_peers.h"

#include <algorithm>
#include <csignal>

#include "base/spans.h"
#include "distribute/wire.h"
#include "estimator/all_reduce.h"
#include "estimator/model_graph.h"
#include "graph/graph_state.h"
#include "graph/traversal.h"
#include "ops/variable_resource.h"

namespace reckon {
namespace {

using distribute::decode;
using distribute::encode;
using distribute::Topic;

template <class T>
T from_rank_zero(distribute::Ranks& ranks, FunctionRef<T()> make) {
  return decode<T>(ranks.from_first(Topic::kStart, [&] { return encode(make()); }));
}

ReadAhead& stream_of(const RunContext& context, const Node& read) {
  return context.session.runner().store().get<ReadAhead>(read.resources[0]);
}

}  // namespace

void RankPeers::rewrite(Program& program) {
  if (!loss_.empty()) rewrite_for_rank(program, ranks_.rank(), loss_, *this);
}

RunContext RankPeers::start(const TrainingCall& call) {
  RunConfig config = call.config;
  config.tf_random_seed = from_rank_zero<uint64_t>(
      ranks_, [&] { return config.tf_random_seed.value_or(call.saved ? call.saved->seed : fresh_seed()); });
  RunContext context = start_session({call.model, call.step, config, call.checkpoint});
  share_variables(context, call.model);
  context.global_step = context.session.runner().value(call.model.step).number<int64_t>();

  const auto shares = from_rank_zero<std::vector<Positions>>(
      ranks_, [&] { return plan_shares(context, call.saved, call.how, ranks_.size(), /*in_step=*/true); });
  seek_inputs(context, {ranks_.rank(), ranks_.size(), /*in_step=*/true}, shares.at(ranks_.rank()));
  positions_ = positions_of(context.session);

  const EstimatorSpec& spec = call.model.spec;
  reads_ = ancestors({spec.loss, call.model.batch_size, spec.train_op});
  std::erase_if(reads_, [](const NodePtr& node) {
    return !node->is(kGetNext) || dynamic_cast<const DatasetResource*>(node->resources[0].get()) == nullptr;
  });
  loss_ = spec.loss.name().substr(0, spec.loss.name().rfind(':'));
  return context;
}

// One at a time, since a message is a copy.
void RankPeers::share_variables(const RunContext& context, const ModelGraph& model) {
  Variables variables = variables_in(*model.graph.state().variables);
  std::erase_if(variables, [](const Variable& variable) { return variable.role() == VariableRole::kLocal; });
  std::vector<std::string> own;
  for (const Variable& variable : variables) {
    own.push_back(fmt::format("{} ({} {})", variable.name(), variable.dtype(), variable.shape()));
  }
  const auto chiefs = from_rank_zero<std::vector<std::string>>(ranks_, [&] { return own; });
  if (const auto [here, there] = std::ranges::mismatch(own, chiefs); own != chiefs) {
    fail<FailedPrecondition>("This rank has the variable {} where rank 0 has {}. All must have the same model.",
                             here == own.end() ? "none" : *here, there == chiefs.end() ? "none" : *there);
  }
  for (const Variable& variable : variables) {
    Value& value = context.session.runner().value(variable);
    const std::string bytes = ranks_.from_first(Topic::kStart, [&] { return encode(value); });
    if (ranks_.rank() != 0) value = decode<Value>(bytes);
  }
}

bool RankPeers::has_own_input(const RunContext& context) const {
  try {
    return std::ranges::all_of(reads_, [&](const NodePtr& read) { return stream_of(context, *read).has_next(); });
  } catch (const std::exception&) {
    return true;  // The step throws it again, and the chief has by then what it needs for a checkpoint.
  }
}

// The others vote as soon as their hooks are done. So the chief's hooks can have those votes before it gives its own.
void RankPeers::collect_votes() {
  if (!votes_.empty()) return;
  const std::vector<std::string> messages = ranks_.receive_from_others(Topic::kVote);
  votes_.resize(messages.size());
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    if (rank != ranks_.rank()) votes_[rank] = decode<Vote>(messages[rank]);
  }
}

bool RankPeers::admit(RunContext& context, int64_t limit) {
  static const timing::Activity activity(timing::Kind::kPeers, "voting");
  const timing::Span span(activity);
  // A hook has asked to stop after the vote, so the others are in the step already.
  if (std::exchange(is_in_step_, false)) {
    stay_away(ranks_);
    votes_.clear();
  }
  Vote own{.wants_stop = context.stop_requested,
           .is_interrupted = is_interrupted_(),
           .is_at_limit = context.has_reached_limit || context.global_step >= limit,
           .positions = positions_};
  own.has_input = Peers::admit(context, limit) && has_own_input(context);
  ranks_.send_to_others(Topic::kVote, encode(own));
  collect_votes();
  is_idle_ = !own.has_input;
  votes_[ranks_.rank()] = std::move(own);

  is_in_step_ = follow_votes(context);
  step_rows_.reset();
  if (is_in_step_ && !std::ranges::all_of(votes_, &Vote::has_input)) borrow_batch(context);
  return is_in_step_;
}

bool RankPeers::follow_votes(RunContext& context) const {
  const bool is_any_interrupted = std::ranges::any_of(votes_, &Vote::is_interrupted);
  // A signal to one rank is meant for the job, and the chief must not take it for the job's end.
  if (is_any_interrupted && !is_interrupted_()) std::raise(SIGTERM);
  context.stop_requested = is_any_interrupted || std::ranges::any_of(votes_, &Vote::wants_stop);
  context.has_reached_limit = std::ranges::any_of(votes_, &Vote::is_at_limit);
  return !context.stop_requested && !context.has_reached_limit && std::ranges::any_of(votes_, &Vote::has_input);
}

void RankPeers::borrow_batch(RunContext& context) {
  const auto lender = static_cast<int>(std::ranges::find(votes_, true, &Vote::has_input) - votes_.begin());
  const bool lends = !stand_in_ && lender == ranks_.rank();
  if (lends) {
    stand_in_.emplace();
    for (const NodePtr& read : reads_) {
      Values element;
      stream_of(context, *read).next(nullptr, element);
      stand_in_->insert(stand_in_->end(), element.begin(), element.end());
    }
    ranks_.send_to_others(Topic::kStart, encode(*stand_in_));
  }
  if (!stand_in_) stand_in_ = decode<Values>(ranks_.receive(lender, Topic::kStart));
  if (!lends && !is_idle_) return;
  size_t next = 0;
  for (const NodePtr& read : reads_) {
    for (const Tensor& output : outputs_of(read)) context.feed(output, to_tensor(stand_in_->at(next++)));
  }
}

void RankPeers::meet(const std::string& marker, const MeetingParts& parts, Values& own, Values& results) {
  static const timing::Activity activity(timing::Kind::kPeers, "meeting");
  const timing::Span span(activity);
  const bool is_first = is_in_step_ && !step_rows_;
  if (is_idle_ && is_in_step_) own[0] = Value::scalar(int64_t{0});
  // Writes wait for all else, so until the first meeting is over the variables are those of the last step.
  is_lost_between_steps_ = is_first;
  const bool have_met = all_reduce(ranks_, marker, parts, own, results);
  is_lost_between_steps_ = false;
  if (!have_met) {
    is_in_step_ = false;
    votes_.clear();
    throw StepLost();
  }
  if (is_first) step_rows_ = results[0].number<int64_t>();
}

void RankPeers::after_step(RunContext& context) {
  is_in_step_ = false;
  votes_.clear();
  positions_ = positions_of(context.session);
  if (step_rows_) context.examples = examples_ + *step_rows_;
  examples_ = context.examples;
}

bool RankPeers::has_input_left(const RunContext& context) {
  if (has_own_input(context)) return true;
  collect_votes();
  return std::ranges::any_of(votes_, &Vote::has_input);
}

Snapshot RankPeers::snapshot(RunContext& context, const Variables& variables) {
  collect_votes();
  std::vector<Positions> shares(votes_.size());
  std::ranges::transform(votes_, shares.begin(), &Vote::positions);
  shares[0] = positions_;
  Snapshot snapshot = Peers::snapshot(context, variables);
  snapshot.state = state_of_shares(snapshot.state.seed, std::move(shares), /*in_step=*/true);
  return snapshot;
}

}  // namespace reckon
