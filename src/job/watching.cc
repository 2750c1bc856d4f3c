#include "job/watching.h"

#include "estimator/evaluation.h"
#include "estimator/history.h"

namespace reckon::job {
namespace {

// Unlike "loss", it does not depend on eval.batch_size.
constexpr const char* kDefaultMetric = "average_loss";

std::string read_metric(const Setting& setting) {
  return setting["metric"] ? setting["metric"].text() : kDefaultMetric;
}

std::optional<Goal> read_goal(const Setting& setting) {
  if (!setting["goal"]) return std::nullopt;
  return setting["goal"].choose(Choices<Goal>{{"min", Goal::kMin}, {"max", Goal::kMax}}).second;
}

}  // namespace

std::optional<EarlyStopping> read_early_stopping(const Setting& setting) {
  if (!setting) return std::nullopt;
  if (!setting.is_map()) setting.refuse("must be a map, such as {{metric: auc, patience: 3}}.");
  setting.allow_keys({"metric", "patience", "goal", "min_delta", "min_steps"});
  const Setting patience = setting["patience"], min_delta = setting["min_delta"];
  if (!patience) patience.refuse("is missing. Set it to the number of evaluations to wait for an improvement.");
  if (min_delta.number_or(0) < 0) min_delta.refuse("must not be negative, but is {}.", min_delta.number());
  return EarlyStopping{read_metric(setting),
                       patience.integer(1),
                       {.goal = read_goal(setting),
                        .min_delta = min_delta.number_or(0),
                        .min_steps = setting["min_steps"].maybe_integer(0).value_or(0)}};
}

std::optional<KeepBest> read_keep_best(const Setting& setting, int64_t default_keep, Names other_keys) {
  if (!setting) return std::nullopt;
  if (!setting.is_map()) setting.refuse("must be a map, such as {{metric: auc, keep: 1}}.");
  other_keys.insert(other_keys.begin(), {"metric", "keep", "goal"});
  setting.allow_keys(other_keys);
  return KeepBest{read_metric(setting), setting["keep"].maybe_integer(1).value_or(default_keep), read_goal(setting)};
}

void check_watched_metric(const Setting& setting, const Estimator& estimator, const InputFn& eval_input_fn) {
  if (!setting) return;
  const std::string metric = read_metric(setting);
  try {
    Evaluation(estimator, eval_input_fn, {}).expect_metric(setting.where(), metric);
  } catch (const NotFound& error) {
    throw JobError(error.what());
  }
  setting.blame([&] { return goal_of(metric, read_goal(setting)); });
}

}  // namespace reckon::job
