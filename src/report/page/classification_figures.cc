#include <algorithm>
#include <numeric>

#include "report/page/parts.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

double sum_of(const std::vector<double>& counts) { return std::accumulate(counts.begin(), counts.end(), 0.0); }

// Weights need not be whole.
std::string amount(double weight) {
  return weight >= 100 || weight == static_cast<int>(weight) ? with_decimals(weight, 0) : rounded(weight);
}

Plot roc_frame(Across across) {
  Plot plot(across, {"False positive rate"}, {"True positive rate"});
  return plot.guide({0, 0}, {1, 1});
}

Html binary_roc(const Classification& result) {
  const RocCurve& curve = result.roc.front();
  const ClassResult &negative = result.classes[0], &positive = result.classes[1];
  const Point decision{(positive.predicted - positive.right) / negative.actual, positive.right / positive.actual};
  return figure("roc", html("ROC curve"),
                roc_frame(Across::kFour)
                    .area(curve.points, "c0")
                    .line(curve.points, "c0")
                    .mark(decision, "threshold 0.5")
                    .svg("ROC curve"),
                html("The {} rows found, against false alarms. Top left is best.", user_text(curve.name)));
}

Html precision_recall(const Classification& result) {
  const ClassResult &negative = result.classes[0], &positive = result.classes[1];
  const double share = positive.actual / (positive.actual + negative.actual);
  return figure(
      "precision-recall", html("Precision and recall"),
      Plot(Across::kFour, {"Recall"}, {"Precision"})
          .guide({0, share}, {1, share})
          .area(result.precision_by_recall, "c0")
          .line(result.precision_by_recall, "c0")
          .mark({positive.right / positive.actual, positive.right / positive.predicted}, "threshold 0.5")
          .svg("Precision-recall curve"),
      html("How often a call of {} is right, as more of them are found. Top right is best.", user_text(positive.name)));
}

Html calibration(const Classification& result, Across across) {
  double top = 0;
  for (const Point& point : result.calibration) top = std::max({top, point.x, point.y});
  top = top > 0 && top < 0.5 ? 1.1 * top : 1;
  const bool is_binary = result.class_count == 2;
  return figure("calibration", html("Calibration"),
                Plot(across, {is_binary ? "Predicted probability" : "Probability of the predicted class", 0, top},
                     {is_binary ? "Actual share" : "Share that is right", 0, top})
                    .guide({0, 0}, {top, top})
                    .line(result.calibration, "c0")
                    .dots(result.calibration, "c0", 3)
                    .svg("Calibration curve"),
                html("Each dot is a group of rows. On the dashes, the probabilities can be taken at face value."));
}

Html confusion_matrix(const Classification& result) {
  const auto name = [&](size_t i) {
    return i < result.classes.size() ? user_text(result.classes[i].name) : html("<em>others</em>");
  };
  const size_t size = result.confusion.size();
  const bool has_long_names =
      size > result.classes.size() ||
      std::ranges::any_of(result.classes, [](const ClassResult& one) { return one.name.size() > 3; });
  Html head, body;
  for (size_t actual = 0; actual < size; ++actual) {
    head += html(R"(<th scope="col"><span>{}</span></th>)", name(actual));
    body += html(R"(<tr><th scope="row">{}</th>)", name(actual));
    const double total = sum_of(result.confusion[actual]);
    for (size_t predicted = 0; predicted < size; ++predicted) {
      const double count = result.confusion[actual][predicted], share = total > 0 ? count / total : 0;
      const char* style = actual != predicted ? "c1" : actual < result.classes.size() ? "c0" : "quiet";
      body += html(R"(<td class="{}{}" style="--share:{:.2f}">{}{}</td>)", style, count == 0 ? " none" : "", share,
                   amount(count), size <= 4 ? html("<small>{}</small>", percent(share)) : Html());
    }
    body += html("</tr>");
  }
  const Html table = html(
      R"(<div class="scroll"><table class="confusion {}"><tr><td></td><th class="role" colspan="{}">Predicted</th>)"
      R"(</tr><tr><th class="role">Actual</th>{}</tr>{}</table></div>)",
      size <= 4        ? "roomy"
      : has_long_names ? "dense long"
                       : "dense",
      size, head, body);
  return figure("confusion", html("Confusion matrix"), table,
                html("Each row is an actual class, split by what was predicted. Blue is right, orange wrong."));
}

Html class_table(const Classification& result) {
  Html rows;
  for (const ClassResult& one : result.classes) {
    const double precision = one.right / one.predicted, recall = one.right / one.actual;
    rows += html(R"(<tr><th scope="row">{}</th><td class="number">{}</td><td class="number">{}</td><td>{}</td>)"
                 R"(<td class="number">{}</td><td>{}</td></tr>)",
                 user_text(one.name), amount(one.actual), percent(precision), bar(precision, "c0"), percent(recall),
                 bar(recall, "c2"));
  }
  const bool is_cut = std::ssize(result.classes) < result.class_count;
  return figure(
      "classes", html("Each class"),
      html(
          R"(<table class="ranking classes stretched"><thead><tr><th>Class</th><th class="number">Rows</th><th colspan="2">)"
          R"(Precision</th><th colspan="2">Recall</th></tr></thead>{}</table>)",
          rows),
      html("Precision is how often a call of the class is right, and recall how many of its rows are found.{}",
           is_cut ? html(" These are the commonest of {}.", counted(result.class_count, "class")) : Html()));
}

Html roc_against_rest(const Classification& result) {
  Plot plot = roc_frame(Across::kTwo);
  Html keys;
  for (size_t i = 0; i < result.roc.size(); ++i) {
    const RocCurve& curve = result.roc[i];
    const std::string style = fmt::format("c{}", i);
    plot.line(curve.points, style);
    keys += legend_key(style, html("<b>{}</b> {}", user_text(curve.name), with_decimals(curve.area, 3)));
  }
  return figure("roc", html("ROC curves"), plot.svg("ROC curves") + legend(keys),
                html("Each of the commonest classes against all the others, with its AUC. Top left is best."));
}

}  // namespace

Html show_classification(const Classification& classification) {
  const bool has_curves = !classification.roc.empty();
  if (classification.class_count == 2) {
    const Html curves = has_curves ? binary_roc(classification) + precision_recall(classification) : Html();
    return side_by_side(Across::kFour,
                        curves + calibration(classification, Across::kFour) + confusion_matrix(classification));
  }
  return side_by_side(Across::kTwo, confusion_matrix(classification) + class_table(classification) +
                                        (has_curves ? roc_against_rest(classification) : Html()) +
                                        calibration(classification, Across::kTwo));
}

}  // namespace reckon::report
