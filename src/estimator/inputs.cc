#include "estimator/inputs.h"

#include "estimator/estimator_state.h"

namespace reckon {

Positions positions_of(const Session& session) {
  Positions positions;
  for (const ReadAhead* input : inputs_of(session)) positions.push_back(input->position());
  return positions;
}

void start_inputs(RunContext& context, const std::optional<TrainingState>& saved, Resume how) {
  const std::vector<ReadAhead*> inputs = inputs_of(context.session);
  const bool is_asked = how != Resume::kIfSame;
  const bool goes_on = saved && (is_asked || !saved->finished) && saved->inputs.size() == inputs.size();
  for (size_t i = 0; i < inputs.size(); ++i) {
    ReadAhead& input = *inputs[i];
    // A call that starts anew at a later step gets another order.
    const uint64_t seed = RandomStream(context.session.runner().store().seed()).fork(i).bits(context.global_step);
    input.reseed(seed);
    const bool resumed = goes_on && input.resume(saved->inputs[i], how);
    if (goes_on && !resumed) notice("The input has changed since the checkpoint, so it starts from its beginning.");

    const Clock::time_point start = Clock::now();
    if (!input.has_next() && !(resumed && is_asked)) {
      // A call that was cut short at the very end of its input is as good as finished.
      if (resumed) input.reseed(seed);
      if (!input.has_next()) refuse_empty_input("train on");
    }
    context.seconds += seconds_since(start);
  }
}

}  // namespace reckon
