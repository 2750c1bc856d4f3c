#include "estimator/cluster/evaluator_task.h"

#include <algorithm>

namespace reckon {
namespace {

constexpr const char* kOrderKey = "order";
constexpr const char* kFindingsKey = "findings";

// Examiner::Findings, in types that can travel.
struct FindingsNote {
  struct Metric {
    std::string name;
    std::variant<double, Value> value;
    void fields(auto&& f) { f(name, value); }
  };

  uint64_t order_id = 0;
  std::vector<Metric> metrics;
  int64_t global_step = 0;
  int64_t examples = 0;
  std::string checkpoint;
  std::vector<std::optional<std::string>> exports;
  bool has_exported_final = false;

  void fields(auto&& f) { f(order_id, metrics, global_step, examples, checkpoint, exports, has_exported_final); }
};

FindingsNote to_note(const Examiner::Findings& findings, uint64_t order_id) {
  const auto& [result, checkpoint, exports, has_exported_final] = findings;
  FindingsNote note{order_id, {}, result.global_step, result.examples, checkpoint, exports, has_exported_final};
  for (const auto& [name, number] : result.metrics) note.metrics.push_back({name, number});
  for (const auto& [name, tensor] : result.tensors) note.metrics.push_back({name, value_of(tensor)});
  return note;
}

Examiner::Findings from_note(const FindingsNote& note) {
  EvaluateResult result{.global_step = note.global_step, .examples = note.examples};
  for (const auto& [name, value] : note.metrics) {
    if (const double* number = std::get_if<double>(&value)) {
      result.metrics[name] = *number;
    } else {
      result.tensors[name] = to_tensor(std::get<Value>(value));
    }
  }
  return {std::move(result), note.checkpoint, note.exports, note.has_exported_final};
}

struct OrderNote {
  uint64_t id = 0;  // 0: there is nothing to do.
  Examiner::Occasion occasion = Examiner::Occasion::kTraining;
  std::optional<FindingsNote> known;
  bool follows_own = false;

  void fields(auto&& f) { f(id, occasion, known, follows_own); }
};

}  // namespace

bool EvaluatorTask::is_present() {
  const auto is_evaluator = [](const distribute::Attendee& task) {
    return task.rank == distribute::kEvaluatorRank && task.is_present;
  };
  return std::ranges::any_of(membership_.attendance(), is_evaluator);
}

bool EvaluatorTask::submit(const Examiner::Order& order, bool follows_own) {
  const distribute::Fetch greeting{distribute::kEvaluatorRank, kFindingsKey};
  while (membership_.task().lists_evaluator && !was_present_ && !membership_.is_interrupted()) {
    was_present_ = membership_.link().poll(greeting).has_value();
  }
  if (membership_.is_interrupted() || !is_present()) return false;
  order_id_ = fresh_seed() | 1U;
  OrderNote note{order_id_, order.occasion, std::nullopt, follows_own};
  if (order.known) note.known = to_note(*order.known, 0);
  membership_.post(kOrderKey, distribute::encode(note));
  return true;
}

// One absence proves nothing: a server that has just restarted has not heard the evaluator yet.
std::optional<Examiner::Findings> EvaluatorTask::collect() {
  constexpr int kMostAbsences = 5;
  std::optional<Examiner::Findings> findings;
  for (int absences = 0; !findings && !membership_.is_interrupted() && absences < kMostAbsences;) {
    if (auto text = membership_.link().poll(distribute::Fetch{distribute::kEvaluatorRank, kFindingsKey, last_note_})) {
      last_note_ = std::move(*text);
      if (const auto note = distribute::decode<FindingsNote>(last_note_); note.order_id == order_id_) {
        findings = from_note(note);
      }
    }
    absences = findings || is_present() ? 0 : absences + 1;
  }
  membership_.post(kOrderKey, distribute::encode(OrderNote()));
  return findings;
}

std::vector<Examiner::Findings> evaluate_for_chief(Membership& membership, const Estimator& estimator,
                                                   const EvalSpec& spec) {
  std::vector<Examiner::Findings> all;
  std::optional<Examiner> examiner;
  membership.post(kFindingsKey, distribute::encode(FindingsNote()));
  try {
    for (std::string text;;) {
      text = membership.link().ask(distribute::Fetch{distribute::kChiefRank, kOrderKey, text});
      const auto note = distribute::decode<OrderNote>(text);
      if (note.id == 0) continue;
      if (!examiner || !note.follows_own) examiner.emplace(estimator, spec);
      const Examiner::Order order{note.occasion, note.known ? std::optional(from_note(*note.known)) : std::nullopt};
      if (order.known && !all.empty()) all.pop_back();
      all.push_back(examiner->carry_out(order, [](const EvaluateResult&) { return false; }));
      membership.post(kFindingsKey, distribute::encode(to_note(all.back(), note.id)));
    }
  } catch (const distribute::JobOver&) {
    return all;
  }
}

}  // namespace reckon
