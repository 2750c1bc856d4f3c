#include <algorithm>
#include <cmath>
#include <ranges>

#include "report/page/parts.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

constexpr size_t kMostImportancesShown = 20;

// All numbers of a ranking get the decimals that suit its largest.
std::string ranked_number(double value, double largest) {
  if (!(largest > 1e-5 && largest < 1e12) || !std::isfinite(value)) return rounded(value);
  return with_decimals(value, std::max(2 - static_cast<int>(std::floor(std::log10(largest))), 0));
}

Html importance_row(const Importance& importance, double largest) {
  const auto position = [&](double value) { return value > 0 ? 100 * std::min(value / largest, 1.0) : 0; };
  const double from = position(importance.lowest), to = position(importance.highest);
  const Html whisker = to > from ? html(R"(<u style="left:{:.1f}%;width:{:.1f}%"></u>)", from, to - from) : Html();
  return html(R"(<tr><th scope="row">{}</th><td>{}</td><td class="number">{}</td></tr>)", user_text(importance.field),
              bar(importance.mean / largest, "c0", whisker), ranked_number(importance.mean, largest));
}

Html importance_figure(const Importances& importances) {
  double largest = 0;
  for (const Importance& importance : importances.fields) largest = std::max(largest, importance.highest);
  const auto shown = importances.fields | std::views::take(kMostImportancesShown);
  Html rows;
  for (const Importance& importance : shown) rows += importance_row(importance, largest);
  const bool is_auc = importances.metric == "auc_exact";
  const bool is_cut = std::ssize(shown) < importances.field_count;
  return figure("importance", html("Permutation importance"),
                html(R"(<table class="ranking{}">{}</table>)", shown.size() >= 8 ? " stretched" : "", rows),
                html("How much the {} when one field is shuffled among {}. The thin line spans {}. Fields that say the "
                     "same thing share the credit.{}",
                     is_auc                         ? "AUC falls"
                     : importances.metric == "rmse" ? "RMSE rises"
                                                    : "loss rises",
                     counted(importances.rows, "row"), counted(importances.repeats, "shuffle"),
                     is_cut ? html(" These lead the model’s {}.", counted(importances.field_count, "field")) : Html()));
}

Html weight_row(const Weight& weight, double largest) {
  const Html output = weight.output.empty() ? Html() : html(" <span>→</span> {}", user_text(weight.output));
  return html(R"(<tr><th scope="row"><span>{}</span> {}{}</th><td>{}</td><td class="number">{}{}</td></tr>)",
              user_text(weight.column), user_text(weight.term), output,
              bar(std::abs(weight.value) / largest, weight.value > 0 ? "c0" : "c1"), weight.value > 0 ? "+" : "",
              ranked_number(weight.value, largest));
}

Html what_weights_do(const Findings& findings) {
  if (findings.model_type.ends_with("regressor")) return html("Blue raises the prediction and orange lowers it.");
  if (!findings.classification || findings.classification->class_count > 2) {
    return html("Blue makes the class likelier and orange less likely, in log-odds.");
  }
  return html("Blue makes {} likelier and orange less likely, in log-odds.",
              user_text(findings.classification->classes[1].name));
}

Html weights_figure(const Findings& findings) {
  const Weights& weights = *findings.weights;
  std::vector<Weight> shown = weights.positive;
  shown.insert(shown.end(), weights.negative.rbegin(), weights.negative.rend());
  double largest = 0;
  for (const Weight& weight : shown) largest = std::max(largest, std::abs(weight.value));
  Html rows;
  for (const Weight& weight : shown) rows += weight_row(weight, largest);
  const bool has_network = !findings.model_type.starts_with("linear");
  return figure(
      "weights", html("Largest linear weights"),
      shown.empty() ? html("<p>All of them are zero.</p>") : html(R"(<table class="ranking weights">{}</table>)", rows),
      html("{} The linear model has {}.{}", what_weights_do(findings), counted(weights.count, "weight"),
           has_network ? " The neural network adds to what they give." : ""));
}

}  // namespace

Html show_influence(const Findings& findings) {
  return side_by_side(Across::kTwo, (findings.importances ? importance_figure(*findings.importances) : Html()) +
                                        (findings.weights ? weights_figure(findings) : Html()));
}

}  // namespace reckon::report
