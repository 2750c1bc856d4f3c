#include "report/analysis/weights.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "job/meanings.h"
#include "ops/keyed/table.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon::report {
namespace {

constexpr size_t kWeightsOfEachSign = 8;
constexpr std::array kParameterEndings{"/kernel", "/bias", "weights", "/gamma", "/beta"};

struct FoundWeight {
  double value;
  const job::UsedColumn* column;
  int64_t id;
  int64_t output;
};

// `largest` is in order of size.
void offer(std::vector<FoundWeight>& largest, const FoundWeight& weight) {
  const auto size = [](const FoundWeight& one) { return std::abs(one.value); };
  if (largest.size() == kWeightsOfEachSign && size(weight) <= size(largest.back())) return;
  largest.insert(std::ranges::upper_bound(largest, size(weight), std::greater(), size), weight);
  if (largest.size() > kWeightsOfEachSign) largest.pop_back();
}

// The column whose ids an indicator or a weighted column passes on.
const job::UsedColumn& giver_of_ids(const job::Job& job, const std::string& name) {
  const job::UsedColumn& column = job.model.columns.at(name);
  const bool passes_on = column.type == "indicator" || column.type == "weighted";
  return passes_on ? giver_of_ids(job, column.parts.front()) : column;
}

std::string unit_of(const job::NumericDetails& numeric) {
  using Step = job::Transform::Step;
  const std::vector<Step>& steps = numeric.transform.steps;
  if (std::ranges::count(steps, Step::kStandardize) > 0) return "per standard deviation";
  return steps.empty() || steps == std::vector{Step::kClip} ? "per unit" : "per unit of its logarithm";
}

std::string term_of(const job::Job& job, const job::UsedColumn& column, int64_t id, const HashedValues& hashed) {
  if (const Names values = hashed.values_in(column.name, id); !values.empty()) {
    return values.size() == 1 ? values.front() : fmt::format("{} (and {} more)", values.front(), values.size() - 1);
  }
  std::string meaning = job::meaning_of_id(job, column, id);
  if (const auto* numeric = column.as<job::NumericDetails>()) {
    meaning += (meaning.empty() ? "" : ", ") + unit_of(*numeric);
  }
  return meaning;
}

}  // namespace

std::optional<Weights> largest_weights(const Subject& subject, const HashedValues& hashed) {
  const job::Job& job = subject.job;
  const CheckpointReader checkpoint(subject.checkpoint);
  std::vector<FoundWeight> positive, negative;
  const int64_t outputs = subject.classifier() != nullptr && subject.outcome_count() == 2 ? 1 : subject.outcome_count();
  int64_t count = 0;
  for (const auto& [column, variable] : job::linear_weights(job)) {
    const Tensor table = checkpoint.get_tensor(variable);
    const auto values = table.data<float>();
    const job::UsedColumn& giver = giver_of_ids(job, column->name);
    const bool is_keyed = giver.type == "keyed";
    const Tensor keys = is_keyed ? checkpoint.get_tensor(variable + std::string(keyed::kKeysEnding)) : Tensor();
    const Shape needed{
        is_keyed ? keys.shape()[0] : column->column.num_buckets().value_or(column->column.width().value_or(0)),
        outputs};
    if (table.shape() != needed) {
      fail<FailedPrecondition>("The job does not fit the checkpoint {}: {} has shape {} there, and the job needs {}.",
                               subject.checkpoint, variable, table.shape(), needed);
    }
    count += std::ssize(values);
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      const double value = values[i] * subject.label_scale(i % outputs);
      if (value != 0 && std::isfinite(value)) {
        const int64_t id = is_keyed ? keys.data<int64_t>()[i / outputs] : i / outputs;
        offer(value > 0 ? positive : negative, {value, &giver, id, i % outputs});
      }
    }
  }
  if (count == 0) return std::nullopt;

  const auto explain = [&](const FoundWeight& weight) {
    const job::UsedColumn& column = *weight.column;
    return Weight{column.type == "missing" ? column.field->source : column.name,
                  term_of(job, column, weight.id, hashed), outputs > 1 ? subject.outcome_name(weight.output) : "",
                  weight.value};
  };
  Weights weights{count};
  std::ranges::transform(positive, std::back_inserter(weights.positive), explain);
  std::ranges::transform(negative, std::back_inserter(weights.negative), explain);
  return weights;
}

int64_t count_parameters(const Subject& subject) {
  int64_t count = 0;
  for (const auto& [name, shape] : list_variables(subject.checkpoint)) {
    const bool is_parameter =
        std::ranges::any_of(kParameterEndings, [&](const char* end) { return name.ends_with(end); });
    if (is_parameter && (name.starts_with("dnn/") || name.starts_with("linear/"))) count += shape.num_elements();
  }
  return count;
}

}  // namespace reckon::report
