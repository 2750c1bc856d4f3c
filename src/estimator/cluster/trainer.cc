#include "estimator/cluster/trainer.h"

#include <algorithm>

#include "base/spans.h"
#include "distribute/ps/exchange_pass.h"
#include "distribute/ps/meeting_pass.h"
#include "estimator/inputs.h"
#include "estimator/model_graph.h"
#include "estimator/step_loop.h"
#include "runtime/replicas.h"

namespace reckon {

template <class Call>
auto Trainer::persistently(const Call& call) {
  for (;; recover()) {
    try {
      return call();
    } catch (const distribute::Outdated&) {
      continue;
    }
  }
}

template <class Call>
auto Trainer::in_step(const Call& call) {
  static const timing::Activity activity(timing::Kind::kPeers, "exchanging");
  const timing::Span span(activity);
  try {
    return call();
  } catch (const distribute::Outdated&) {
    recover();
  } catch (const distribute::StepVoided&) {
    share_.reset();
  } catch (const distribute::JobOver&) {
    share_.reset();
  }
  throw StepLost();
}

void Trainer::attach(const TrainingCall& call, const distribute::Terms& terms) {
  terms_ = terms;
  step_ = &call.step;
  variables_.emplace(link_, terms.layout, call.model.graph);
  session().runner().set_home(this);
}

void Trainer::enter(const distribute::Progress& progress, int64_t examples) {
  steps_before_ += progress_.steps - progress.steps;
  examples_before_ = examples - progress.examples;
  progress_ = progress;
  share_.reset();
}

void Trainer::catch_up(RunContext& context) {
  context.global_step = progress_.global_step;
  context.steps = steps_before_ + progress_.steps;
  context.examples = examples();
}

void Trainer::rewrite(Program& program) {
  if (!variables_) return;
  if (!step_->is_run_by(program)) return exchange_with_servers(program, *this, {});
  if (terms_.is_sync) {
    meet_before_writes(program);
    meet_on_server(program, *this, step_->fetches_in(program));
  }
  exchange_with_servers(program, *this, Step::batch_size_in(program));
}

bool Trainer::outlasts_input() { return has_share_ended_ = true; }

std::optional<distribute::Admit::Answer> Trainer::ask_to_step(RunContext& context, std::optional<int64_t> hold) {
  distribute::Admit request{.share = share_, .hold = hold};
  if (has_share_ended_ && share_) request.ending = positions_of(context.session);
  std::optional<distribute::Admit::Answer> answer = link_.poll(std::move(request));
  if (!answer || answer->verdict == distribute::Admit::Verdict::kInputFailed) return answer;
  progress_ = answer->progress;
  catch_up(context);
  round_ = {answer->round};
  if (const auto& assignment = answer->assignment) {
    // A trainer that the chief of a sparse cluster did not know of has no start but its own.
    if (!assignment->positions.empty()) {
      const int64_t count = std::max(terms_.shares, assignment->share + 1);
      seek_inputs(context, {assignment->share, count, terms_.is_sync}, assignment->positions);
    }
    share_ = assignment->share;
    has_share_ended_ = false;
  }
  return answer;
}

distribute::Batch Trainer::batch_of(int64_t rows) const {
  if (!share_) throw distribute::StepVoided();  // A hook has met a new generation since the step was admitted.
  return {*share_, rows, positions_of(session())};
}

Values Trainer::send(const distribute::Accesses& accesses, const distribute::Turn& turn) {
  auto [results, progress] =
      variables_->exchange(accesses, turn.is_last ? std::optional(batch_of(turn.rows)) : std::nullopt);
  if (progress) progress_ = *progress;
  return std::move(results);
}

Values Trainer::exchange(const distribute::Accesses& accesses, const distribute::Turn& turn) {
  if (!turn.is_in_step) return persistently([&] { return send(accesses, turn); });
  return in_step([&] {
    if (!share_) throw distribute::StepVoided();
    if (!terms_.is_sync) return send(accesses, turn);
    const bool writes = turn.is_last || std::ranges::any_of(accesses, distribute::writes, &distribute::Access::verb);
    if (writes && round_.meetings == 0) hold_meeting({}, turn.rows);
    return round_.leads || round_.meetings == 0 ? send(accesses, turn) : follow(accesses, turn);
  });
}

// The leader makes the writes, and the others read once it has.
Values Trainer::follow(const distribute::Accesses& accesses, const distribute::Turn& turn) {
  distribute::Accesses reads;
  std::vector<size_t> places;
  for (size_t i = 0; i < accesses.size(); ++i) {
    if (distribute::writes(accesses[i].verb)) {
      round_.has_skipped_writes = true;
    } else {
      reads.push_back(accesses[i]);
      places.push_back(i);
    }
  }
  if (turn.is_last || (round_.has_skipped_writes && !reads.empty())) {
    link_.ask(distribute::Follow{round_.number, round_.meetings});
    round_.has_skipped_writes = false;
  }
  Values found = send(reads, {}), results(accesses.size());
  for (size_t i = 0; i < places.size(); ++i) results[places[i]] = std::move(found[i]);
  return results;
}

Values Trainer::hold_meeting(distribute::Meet meeting, int64_t rows) {
  meeting.round = round_.number;
  meeting.index = round_.meetings;
  meeting.batch = batch_of(rows);
  std::optional<distribute::Meet::Answer> answer = link_.poll(meeting);
  for (; !answer; answer = link_.poll(meeting)) {
    // Nothing is written before the first meeting, so a chief that must stop can give the step up and save.
    if (round_.meetings == 0 && membership_.is_interrupted()) throw distribute::StepVoided();
  }
  ++round_.meetings;
  round_.leads = answer->leads;
  return std::move(answer->results);
}

Values Trainer::meet(const MeetingParts& parts, Values values, bool is_for_leader) {
  Values results = in_step([&] {
    return hold_meeting({.parts = parts, .values = values, .is_for_leader = is_for_leader},
                        values[0].number<int64_t>());
  });
  return results.empty() ? std::move(values) : std::move(results);
}

Value Trainer::get(const Variable& variable) {
  return persistently([&] { return variables_->get(variable); });
}

void Trainer::set(const Variable& variable, const Value& value) {
  persistently([&] { variables_->set(variable, value); });
}

}  // namespace reckon
