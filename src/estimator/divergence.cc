#include "estimator/divergence.h"

#include <fmt/ranges.h>

#include <ranges>

#include "base/messages.h"
#include "base/thread_pool.h"
#include "tensor/finite.h"

namespace reckon {
namespace {

std::string summarize(std::string_view symptom, int64_t global_step) {
  return fmt::format("Training diverged at step {}: {}. Nothing was saved from that step.", global_step, symptom);
}

// State may be infinite on purpose, as a running minimum or a mask is, and a scalar of it may be NaN for "not yet".
bool has_diverged(const Variable& variable, const Value& value) {
  if (variable.role() == VariableRole::kTrainable) return !is_finite(value);
  return value.shape().rank() > 0 && has_nan(value);
}

// One for each tensor of the flattened nest.
void name_tensors(const Nest& nest, const std::string& name, std::vector<std::string>& names) {
  if (nest.kind() == Nest::Kind::kMap) {
    for (const std::string& key : nest.keys()) name_tensors(nest.at(key), quote(key), names);
  } else {
    for (const Nest& item : nest.items()) name_tensors(item, name, names);
    if (nest.items().empty()) names.insert(names.end(), nest.flatten().size(), name);
  }
}

std::vector<std::string> names_in(const Nest& element) {
  std::vector<std::string> names;
  if (element.kind() == Nest::Kind::kTuple && element.items().size() == 2) {
    name_tensors(element.at(0), "the features", names);
    name_tensors(element.at(1), "the labels", names);
  } else {
    name_tensors(element, "the features", names);
  }
  return names;
}

}  // namespace

Divergence::Divergence(std::string_view symptom, int64_t global_step)
    : NanLossDuringTraining(summarize(symptom, global_step) +
                            " Lower the learning rate, or scale large numbers (in a job, with transform: standardize "
                            "or log1p). If the last checkpoint was already on its way there, use a new model folder "
                            "too."),
      summary_(summarize(symptom, global_step)),
      global_step_(global_step) {}

void Divergence::explain(std::span<ReadAhead* const> inputs, bool has_other_trainers) const {
  constexpr size_t kMostNamed = 10;
  std::vector<std::string> findings;
  for (const ReadAhead* input : inputs) {
    const std::vector<std::string> names = names_in(input->structure());
    for (const auto& [tensor, ago] : input->non_finite_tensors()) {
      findings.push_back(ago == 0 ? fmt::format("{} in step {}", names[tensor], global_step_)
                                  : fmt::format("{} {} batch{} before", names[tensor], ago, ago == 1 ? "" : "es"));
    }
  }
  if (findings.empty()) {
    fail<NanLossDuringTraining>(
        "{}{}", what(),
        has_other_trainers ? " But first see whether another trainer names an input that was not finite." : "");
  }
  fail<NanLossDuringTraining>(
      "{} The input had NaN or infinity: {}{}. Mend or leave out those rows, unless the model is meant to handle them.",
      summary_, fmt::join(findings | std::views::take(kMostNamed), ", "),
      findings.size() > kMostNamed ? ", and more" : "");
}

void refuse_diverged(const Variables& variables, const Values& values, int64_t global_step) {
  parallel_for(std::ssize(variables), [&](int64_t i) {
    if (!has_diverged(variables[i], values[i])) return;
    throw Divergence(variables[i].name() + " has become NaN or infinite", global_step);
  });
}

}  // namespace reckon
