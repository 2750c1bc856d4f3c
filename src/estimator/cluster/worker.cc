#include "estimator/cluster/worker.h"

#include <algorithm>

#include "base/spans.h"
#include "estimator/inputs.h"
#include "estimator/model_graph.h"
#include "graph/graph_state.h"
#include "graph/traversal.h"

namespace reckon {
namespace {

// With the old job's epochs, it would end its share early, and those rows would never be trained.
void expect_same_recipe(const distribute::Terms& terms, const Membership& membership) {
  if (terms.recipe == membership.recipe()) return;
  fail<PeerLost>(
      "The chief has come back with other data, columns, model or train settings. Start this task again too.");
}

}  // namespace

Worker::~Worker() {
  if (terms_.is_split && std::ranges::any_of(inputs_of(session()), &ReadAhead::has_failed)) membership_.blame_input();
}

RunContext Worker::start(const TrainingCall& call) {
  const distribute::Join::Answer joined = link_.ask(distribute::Join());
  expect_same_recipe(joined.terms, membership_);
  if (joined.terms.is_sync != membership_.options().sync) {
    fail<FailedPrecondition>("The cluster's option sync is {} in the chief, and {} here. Give all tasks the same.",
                             joined.terms.is_sync, membership_.options().sync);
  }
  link_.set_generation(joined.generation);
  open_session(call, RandomStream(joined.terms.seed).bits(membership_.task().rank));
  attach(call, joined.terms);
  enter(joined.progress, /*examples=*/0);
  for (ReadAhead* input : inputs_of(session())) input->shuffle_as_in(joined.terms.seed);
  initialize_local_variables(call.model);
  log_message(Severity::kInfo, fmt::format("Joined the training at step {}", progress_.global_step));
  return {.session = session(), .global_step = progress_.global_step, .output_dir = call.config.model_dir};
}

// Initial values are computed outside any plan that `rewrite` sees, so what they read has to be here.
void Worker::initialize_local_variables(const ModelGraph& model) {
  Runner& runner = session().runner();
  Variables own = variables_in(*model.graph.state().variables);
  std::erase_if(own, [&](const Variable& variable) { return variables_->place_of(*variable.resource()).has_value(); });
  for (const Variable& variable : own) {
    for (const NodePtr& node : ancestors({variable.resource()->initial_value()})) {
      for (const auto& resource : node->resources) {
        if (!variables_->place_of(*resource)) continue;
        runner.value(as_variable(resource)) = value_of(session().get_value(as_variable(resource)));
      }
    }
  }
  runner.initialize(own);
  const EagerScope eager;
  if (const Tensor& op = model.spec.scaffold.local_init_op; op.defined()) session().run(op);
}

void Worker::recover() {
  const distribute::Join::Answer joined = link_.ask(distribute::Join{.spoiled = link_.generation()});
  expect_same_recipe(joined.terms, membership_);
  if (joined.terms.layout != terms_.layout || joined.terms.is_sync != terms_.is_sync) {
    fail<PeerLost>("The chief has come back with another model, or other options. Start this task again too.");
  }
  link_.set_generation(joined.generation);
  terms_ = joined.terms;
  enter(joined.progress, examples());
  notice("Going on with the chief, from step {}.", progress_.global_step);
}

bool Worker::admit(RunContext& context, int64_t) {
  static const timing::Activity activity(timing::Kind::kPeers, "asking to step");
  const timing::Span span(activity);
  try {
    while (!context.stop_requested) {
      try {
        if (const auto answer = ask_to_step(context)) return answer->verdict == distribute::Admit::Verdict::kGo;
      } catch (const distribute::Outdated&) {
        recover();
      }
    }
  } catch (const distribute::JobOver&) {
    return false;
  }
  return false;
}

}  // namespace reckon
