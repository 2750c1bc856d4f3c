#include "estimator/inputs.h"

#include <algorithm>

#include "estimator/estimator_state.h"

namespace reckon {
namespace {

/// One input's position in each share.
using ByShare = std::vector<Position>;

struct InputStart {
  ReadAhead& input;
  InputShare first;  // The chief's share.
  Resume how;
  uint64_t seed;  // For starting anew.
  ByShare saved;  // Empty to start anew.
  bool was_in_step;
};

void tell_of_changed_input() { notice("The input has changed since the checkpoint, so it starts from its beginning."); }

// Puts the input where the first share starts, and says whether that is the saved position.
bool start_first_share(const InputStart& start) {
  ReadAhead& input = start.input;
  input.take_share(start.first);
  input.reseed(start.seed);
  const bool resumed = !start.saved.empty() && input.resume(start.saved.front(), start.how);
  if (!start.saved.empty() && !resumed) tell_of_changed_input();

  // A table that is split refuses to be empty by itself.
  if (input.has_next() || (input.is_split() && start.first.count > 1)) return resumed;
  if (resumed && (start.how != Resume::kIfSame || start.saved.size() > 1)) return true;
  // A call that was cut short at the very end of its input is as good as finished.
  if (resumed) input.reseed(start.seed);
  if (!input.has_next()) refuse_empty_input("train on");
  return false;
}

// The other trainers' pipelines may differ from this one, so one that starts anew is given nothing but a seed.
ByShare plan_own_inputs(const InputStart& start) {
  const bool resumed = start_first_share(start);
  ByShare plan = resumed ? start.saved : ByShare();
  plan.resize(start.first.count);
  plan.front() = start.input.position();
  for (size_t i = 1; i < plan.size(); ++i) {
    if (plan[i].empty()) plan[i] = {static_cast<int64_t>(RandomStream(start.seed).bits(i))};
  }
  return plan;
}

bool shares_go_on(const InputStart& start) {
  if (std::ssize(start.saved) != start.first.count || start.was_in_step != start.first.in_step) return false;
  start.input.take_share(start.first);
  // Shares that have fallen out of step would not agree on the rounds of one more epoch.
  const bool is_strict = start.how == Resume::kIfSame || start.was_in_step;
  return start.input.resume(start.saved.front(), is_strict ? Resume::kIfSame : Resume::kIfSameButEpochs);
}

// The start of the earliest epoch that a share has not finished. Nothing if their positions are of another input.
ByShare merge_shares(const InputStart& start) {
  const int64_t count = std::ssize(start.saved);
  std::vector<OpenEpoch> epochs;
  for (int64_t i = 0; i < count; ++i) {
    start.input.take_share({i, count, start.was_in_step});
    if (const auto open = start.input.find_open_epoch(start.saved[i], start.how)) epochs.push_back(*open);
  }
  if (epochs.empty()) {
    tell_of_changed_input();
    return {};
  }
  const int64_t earliest = std::ranges::min(epochs, {}, &OpenEpoch::number).number;
  if (std::ranges::any_of(epochs, [&](const OpenEpoch& open) { return open.is_begun || open.number > earliest; })) {
    notice(
        "The checkpoint's input was split among {} trainers, and cannot be split that way now. So epoch {} starts "
        "again from its beginning.",
        count, earliest + 1);
  }
  start.input.take_share(start.first, earliest);
  return {start.input.position()};
}

ByShare plan_split_input(InputStart start) {
  if (start.saved.size() > 1) {
    if (shares_go_on(start)) {
      start.input.has_next();
      return start.saved;
    }
    start.saved = merge_shares(start);
  }
  start_first_share(start);
  ByShare plan(start.first.count, start.input.position());
  return plan;
}

// A trainer that had another number of inputs is taken to have had none.
ByShare saved_positions(const TrainingState& saved, size_t input) {
  ByShare positions{saved.inputs[input]};
  for (const Positions& share : saved.other_shares) {
    positions.push_back(share.size() == saved.inputs.size() ? share[input] : Position());
  }
  return positions;
}

void seek_input(ReadAhead& input, const InputShare& share, const Position& position) {
  if (input.share() == share && input.position() == position && !input.has_failed()) return;
  input.take_share(share);
  if (!position.empty()) input.reseed(position.front());
  if (position.size() <= 1 || input.resume(position, Resume::kIfSameButEpochs)) return;
  if (!input.is_split()) return tell_of_changed_input();
  fail<FailedPrecondition>(
      "This trainer's input is not the chief's: the names or sizes of the files differ, or data.holdout or "
      "train.shuffle_buffer does. Give every task the same job and the same data.");
}

}  // namespace

Positions positions_of(const Session& session) {
  Positions positions;
  for (const ReadAhead* input : inputs_of(session)) positions.push_back(input->position());
  return positions;
}

void start_inputs(RunContext& context, const std::optional<TrainingState>& saved, Resume how) {
  plan_shares(context, saved, how, /*count=*/1, /*in_step=*/false);
}

bool inputs_are_split(const Session& session) { return std::ranges::any_of(inputs_of(session), &ReadAhead::is_split); }

std::vector<Positions> plan_shares(RunContext& context, const std::optional<TrainingState>& saved, Resume how,
                                   int64_t count, bool in_step) {
  const std::vector<ReadAhead*> inputs = inputs_of(context.session);
  const bool goes_on = saved && (how != Resume::kIfSame || !saved->finished) && saved->inputs.size() == inputs.size();
  const Clock::time_point began = Clock::now();
  std::vector<Positions> plan(count);
  for (size_t i = 0; i < inputs.size(); ++i) {
    // A call that starts anew at a later step gets another order.
    const uint64_t seed = RandomStream(context.session.runner().store().seed()).fork(i).bits(context.global_step);
    const InputStart start{.input = *inputs[i],
                           .first = {0, count, in_step},
                           .how = how,
                           .seed = seed,
                           .saved = goes_on ? saved_positions(*saved, i) : ByShare(),
                           .was_in_step = goes_on && saved->in_step};
    const ByShare starts = inputs[i]->is_split() ? plan_split_input(start) : plan_own_inputs(start);
    for (int64_t share = 0; share < count; ++share) plan[share].push_back(starts[share]);
  }
  context.seconds += seconds_since(began);
  return plan;
}

void seek_inputs(RunContext& context, InputShare share, const Positions& positions) {
  const std::vector<ReadAhead*> inputs = inputs_of(context.session);
  for (size_t i = 0; i < inputs.size(); ++i) {
    seek_input(*inputs[i], share, i < positions.size() ? positions[i] : Position());
  }
}

// Shares that are all at one position are where a single trainer would be.
TrainingState state_of_shares(uint64_t seed, std::vector<Positions> shares, bool in_step) {
  TrainingState state{.seed = seed, .inputs = shares.front()};
  if (std::ranges::count(shares, state.inputs) == std::ssize(shares)) return state;
  shares.erase(shares.begin());
  state.other_shares = std::move(shares);
  state.in_step = in_step;
  return state;
}

}  // namespace reckon
