// From a recorder's totals to a profile.
#include <algorithm>
#include <array>
#include <map>

#include "estimator/profiler/profiling.h"

namespace reckon {
namespace {

// Other threads that keep up leave the steps less than this share of input.
constexpr double kTellingShare = 0.1;

double& part_for(timing::Kind kind, TimeProfile& profile) {
  using enum timing::Kind;
  switch (kind) {
    case kStage:
      return profile.reading;
    case kWaiting:
      return profile.waiting;
    case kPeers:
      return profile.peers;
    case kStartUp:
      return profile.start_up;
    case kHook:
      return profile.hooks;
    case kCheckpoint:
      return profile.checkpoints;
    case kEvaluation:
      return profile.evaluation;
    default:
      return profile.compute;
  }
}

class EntryList {
 public:
  void add(const timing::Total& total) {
    const timing::Label& label = total.activity.label();
    TimeProfile::Entry& entry = entries_[{label.place, label.name, label.node}];
    entry = {label.name, label.node, entry.count + total.count, entry.seconds + total.seconds};
  }

  [[nodiscard]] std::vector<TimeProfile::Entry> by_place() const {
    std::vector<TimeProfile::Entry> list;
    list.reserve(entries_.size());
    for (const auto& [key, entry] : entries_) list.push_back(entry);
    return list;
  }

  [[nodiscard]] std::vector<TimeProfile::Entry> slowest_first() const {
    std::vector<TimeProfile::Entry> list = by_place();
    std::ranges::stable_sort(list, std::greater(), &TimeProfile::Entry::seconds);
    return list;
  }

 private:
  std::map<std::tuple<int, std::string, std::string>, TimeProfile::Entry> entries_;
};

}  // namespace

TimeProfile add_up(const std::vector<timing::Total>& totals) {
  TimeProfile profile;
  EntryList stages, ops, input_ops, hooks;
  for (const timing::Total& total : totals) {
    const timing::Kind kind = total.activity.label().kind;
    if (kind == timing::Kind::kOp && total.is_in_stage) {
      input_ops.add(total);
      continue;
    }
    if (total.runs_steps) part_for(kind, profile) += total.seconds;
    if (kind == timing::Kind::kStep) profile.steps += total.count;
    if (kind == timing::Kind::kOp) ops.add(total);
    if (kind == timing::Kind::kStage) stages.add(total);
    if (kind == timing::Kind::kHook) hooks.add(total);
  }
  profile.stages = stages.by_place();
  profile.ops = ops.slowest_first();
  profile.input_ops = input_ops.slowest_first();
  profile.each_hook = hooks.slowest_first();
  return profile;
}

TimeProfile::Limit TimeProfile::limit() const {
  const double input = reading + waiting;
  if (peers > std::max(input, compute)) return Limit::kPeers;
  double all_stages = 0;
  for (const Entry& stage : stages) all_stages += stage.seconds;
  const bool lags = all_stages > compute && input > kTellingShare * (input + compute);
  return input > compute || lags ? Limit::kInput : Limit::kCompute;
}

std::string to_string(TimeProfile::Limit limit) {
  return std::array{"input", "compute", "peers"}.at(static_cast<size_t>(limit));
}

}  // namespace reckon
