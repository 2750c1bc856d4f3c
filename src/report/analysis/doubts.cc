#include "report/analysis/doubts.h"

#include <algorithm>
#include <cmath>

#include "base/messages.h"
#include "estimator/history.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

constexpr double kManyUnknown = 0.2;
constexpr double kNotablyWorse = 0.05;  // As a share of the best value.

std::string name_some(const Names& names) {
  std::string text;
  for (size_t i = 0; i < std::min<size_t>(names.size(), 3); ++i) text += (i > 0 ? ", " : "") + quote(names[i]);
  return names.size() > 3 ? fmt::format("{} and {} more", text, names.size() - 3) : text;
}

void doubt_scores(const Findings& findings, Names& doubts) {
  const auto& classes = findings.classification;
  if (classes && classes->class_count == 2 && classes->roc.empty()) {
    doubts.emplace_back("The scored rows do not have both classes, so there is no ROC or precision-recall curve.");
    return;
  }
  if (findings.scores.empty()) return;
  const auto& [metric, value, baseline] = findings.scores.front();
  if (baseline && !is_better(value, *baseline, goal_of(metric, std::nullopt))) {
    doubts.emplace_back(
        "The model does no better than the baseline. Train it for longer or at another learning rate, standardize its "
        "numbers, or give it other columns.");
  }
}

void doubt_checkpoint(const Findings& findings, Names& doubts) {
  const Learning& learning = findings.learning;
  if (!learning.best || findings.checkpoint == "best") return;
  const Point best = *learning.best, last = learning.evaluations.back();
  if (std::abs(last.y - best.y) <= kNotablyWorse * std::abs(best.y)) return;
  doubts.push_back(fmt::format(
      "The model was better at step {}, where {} was {}, than at the end, with {}. To use the best checkpoint, train "
      "with eval.keep_best: {{use: true}}.",
      with_decimals(best.x, 0), learning.metric, rounded(best.y), rounded(last.y)));
}

void doubt_columns(const Findings& findings, Names& doubts) {
  Names unknown, crowded;
  for (size_t i = 0; findings.table && i < findings.table->fields.size(); ++i) {
    const FieldSummary& field = findings.table->fields[i];
    if (field.unknown_share >= kManyUnknown) unknown.push_back(field.profile.name);
  }
  for (const Collisions& column : findings.hashing.columns) {
    if (column.blurred_share >= kManyBlurred) crowded.push_back(column.column);
  }
  if (!unknown.empty()) {
    doubts.push_back(fmt::format(
        "Many of the scored rows’ values of {} are out of the vocabulary. Check that they are spelled as in training.",
        name_some(unknown)));
  }
  if (!crowded.empty()) {
    doubts.push_back(
        fmt::format("Many values collide in {}. A larger hash_bucket_size would keep them apart.", name_some(crowded)));
  }
}

}  // namespace

Names find_doubts(const Findings& findings) {
  Names doubts;
  for (const auto doubt : {doubt_scores, doubt_checkpoint, doubt_columns}) doubt(findings, doubts);
  return doubts;
}

}  // namespace reckon::report
