#include "estimator/peers.h"

#include "estimator/inputs.h"
#include "estimator/model_graph.h"

namespace reckon {

Peers::~Peers() {
  if (!session_) return;
  session_->runner().set_first_pass(nullptr);
  session_->runner().set_home(nullptr);
}

void Peers::open_session(const TrainingCall& call, std::optional<uint64_t> seed) {
  const RunConfig& config = call.config;
  session_.emplace(call.model.graph, SessionOptions{seed, config.passes, config.device, config.session_config});
  session_->runner().set_first_pass([this](Program& program) { rewrite(program); });
}

// The scaffold and a warm start may set the global step too.
RunContext Peers::start_session(const TrainingCall& call) {
  const RunConfig& config = call.config;
  open_session(call, config.tf_random_seed || !call.saved ? config.tf_random_seed : call.saved->seed);
  Session& session = *session_;
  {
    NamedValues loaded;  // Gone before the first write, which would otherwise have to copy each variable.
    call.model.load(session, call.checkpoint, loaded);
  }
  call.model.run_scaffold(session);
  log_message(Severity::kInfo, call.checkpoint.empty() ? "Training a new model in " + config.model_dir
                                                       : "Training on from " + call.checkpoint);
  return call.model.context(session, Mode::kTrain, config.model_dir);
}

RunContext Peers::start(const TrainingCall& call) {
  RunContext context = start_session(call);
  start_inputs(context, call.saved, call.how);
  return context;
}

bool Peers::admit(RunContext& context, int64_t limit) { return !context.stop_requested && context.global_step < limit; }

// Of several inputs, the step may not read all.
bool Peers::has_input_left(const RunContext& context) {
  const std::vector<ReadAhead*> inputs = inputs_of(context.session);
  try {
    return inputs.size() != 1 || inputs[0]->has_next();
  } catch (const std::exception&) {
    return true;  // The next step throws it again.
  }
}

Snapshot Peers::snapshot(RunContext& context, const Variables& variables) {
  Snapshot snapshot{.state = {.seed = context.session.runner().store().seed()}};
  snapshot.state.inputs = positions_of(context.session);
  snapshot.values.reserve(variables.size());
  for (const Variable& variable : variables) snapshot.values.push_back(value_of(context.session.get_value(variable)));
  return snapshot;
}

}  // namespace reckon
