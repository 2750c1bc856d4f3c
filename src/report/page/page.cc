#include "report/page/page.h"

#include <cmath>

#include "report/page/parts.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

struct Section {
  std::string_view id;
  std::string_view title;
  Html content;
};

std::string model_name(const std::string& type) {
  const char* network = type.starts_with("linear")       ? "linear"
                        : type.starts_with("dnn_linear") ? "wide and deep"
                        : type.starts_with("deep_fm")    ? "DeepFM"
                        : type.starts_with("dcn")        ? "deep and cross"
                                                         : "deep";
  return fmt::format("{} {}", network, type.substr(type.rfind('_') + 1));
}

std::string score_text(const std::string& metric, double value) {
  if (metric == "accuracy" || metric == "precision" || metric == "recall") return percent(value);
  const bool is_share = (metric.starts_with("auc") || metric == "r2") && std::abs(value) <= 1;
  return is_share ? with_decimals(value, 3) : rounded(value, std::abs(value) < 1 ? 3 : 4);
}

Html score_tile(const Score& score) {
  const Html baseline =
      score.baseline ? html("<dd>baseline <b>{}</b></dd>", score_text(score.metric, *score.baseline)) : Html();
  return html(R"(<div data-metric="{}"><dt>{}</dt><dd class="value">{}</dd>{}</div>)", score.metric,
              metric_title(score.metric), score_text(score.metric, score.value), baseline);
}

Html summary(const Findings& findings) {
  Html tiles, warnings;
  for (const Score& score : findings.scores) tiles += score_tile(score);
  for (const std::string& warning : findings.warnings) warnings += html("<li>{}</li>\n", warning);
  Html shown = html("<h1>Predicting {}</h1>\n<p class=\"lead\">A {} with {} and {}, at its {} checkpoint (step {}).",
                    user_text(findings.label), model_name(findings.model_type), counted(findings.input_count, "field"),
                    counted(findings.parameter_count, "parameter"), findings.checkpoint,
                    with_decimals(static_cast<double>(findings.global_step), 0));
  if (!tiles.empty()) {
    shown += html(" Scored on <b>{}</b>{}.", findings.rows, findings.is_weighted ? ", each by its weight" : "");
  }
  if (findings.classification) shown += html(" The baseline knows only how common each class is.");
  if (findings.regression) shown += html(" The baseline always predicts the mean.");
  shown += html("</p>\n");
  if (!tiles.empty()) shown += html("<dl class=\"scores\">{}</dl>\n", tiles);
  return warnings.empty() ? shown : shown + html("<ul id=\"warnings\" aria-label=\"Warnings\">\n{}</ul>\n", warnings);
}

Html predictions(const Findings& findings) {
  if (findings.classification) return show_classification(*findings.classification);
  return findings.regression ? show_regression(*findings.regression) : Html();
}

Html job_listing(const std::string& job) {
  return figure("job", html("As it was fitted"), html("<pre>{}</pre>", Html::text(job, 100'000)),
                html("Long lists are cut short here."));
}

}  // namespace

std::string render_page(const Findings& findings) {
  const std::vector<Section> sections = {
      {"predictions", "Predictions", predictions(findings)},
      {"influence", "What matters", show_influence(findings)},
      {"training", "Training", show_learning(findings.learning)},
      {"columns", "Columns", (findings.table ? show_table(*findings.table) : Html()) + show_hashing(findings.hashing)},
      {"job", "Job", job_listing(findings.job)}};
  Html links, body;
  for (const auto& [id, title, content] : sections) {
    if (content.empty()) continue;
    links += html(R"(<a href="#{}">{}</a>)", id, title);
    body += html("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, content);
  }
  return document(html("Predicting {}", Html::text(findings.label, 100)), user_text(findings.model_dir), links,
                  html("<section id=\"summary\">{}</section>\n{}", summary(findings), body));
}

}  // namespace reckon::report
