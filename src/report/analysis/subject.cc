#include "report/analysis/subject.h"

namespace reckon::report {

int64_t Subject::outcome_count() const {
  return classifier() != nullptr ? *classifier()->n_classes
                                 : std::get<RegressorOptions>(job.model.head.options).label_dimension;
}

std::string Subject::outcome_name(int64_t index) const {
  if (const ClassifierOptions* options = classifier()) {
    return options->label_vocabulary.empty() ? fmt::format("class {}", index) : options->label_vocabulary[index];
  }
  const Names& label = job.data.label;
  if (std::ssize(label) == outcome_count()) return label[index];
  return fmt::format("{}[{}]", label.empty() ? "label" : label.front(), index);
}

double Subject::label_scale(int64_t logit) const {
  const auto* regressor = std::get_if<RegressorOptions>(&job.model.head.options);
  if (regressor == nullptr || regressor->label_stddev.empty()) return 1;
  return regressor->label_stddev[logit % std::ssize(regressor->label_stddev)];
}

}  // namespace reckon::report
