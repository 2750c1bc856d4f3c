#include "ops/curves.h"

#include <algorithm>
#include <cmath>

#include "ops/checks.h"

namespace reckon {
namespace {

constexpr double kMargin = 1e-7;  // Puts the outer thresholds just outside [0, 1].

const OpDef kThresholdCounts{
    .name = "ThresholdCounts",
    .infer =
        [](const Node& node) { return Types{{DType::kFloat64, {2, node.attrs.get<Value>("thresholds").size() + 1}}}; },
    .kernel =
        [](KernelArgs& args) {
          for (const size_t other : {0, 2}) merge_shapes(args.node(), args.input(other).shape(), args.input(1).shape());
          const auto thresholds = args.attrs().get<Value>("thresholds").data<float>();
          const auto labels = args.input(0).data<float>(), predictions = args.input(1).data<float>(),
                     weights = args.input(2).data<float>();
          const auto counts = args.output(0, args.node().types[0].shape).mutable_data<double>();
          std::ranges::fill(counts, 0);
          for (size_t i = 0; i < labels.size(); ++i) {
            if (!(predictions[i] >= 0 && predictions[i] <= 1)) {
              fail("auc needs predictions in [0, 1], and one is {}. {}", predictions[i],
                   std::isnan(predictions[i]) ? "Look for a huge number in the input, and mend or scale it."
                                              : "Pass probabilities, not logits.");
            }
            const auto above = std::ranges::lower_bound(thresholds, predictions[i]) - thresholds.begin();
            counts[(labels[i] != 0 ? thresholds.size() + 1 : 0) + above] += weights[i];
          }
        },
};

double ratio(double a, double b) { return b == 0 ? 0 : a / b; }

// The weight of the examples that one threshold calls positive.
struct Called {
  double wrongly = 0;
  double rightly = 0;

  [[nodiscard]] double all() const { return wrongly + rightly; }
};

double roc_strip(const Called& fewer, const Called& more) {
  return (more.wrongly - fewer.wrongly) * (more.rightly + fewer.rightly) / 2;
}

// Between two thresholds, true positives t are taken as linear in the predicted positives p: t = slope·p + intercept
// (Davis and Goadrich). Then ∫ t/p dt = slope·(Δt + intercept·ln(p₁/p₀)).
double precision_recall_strip(const Called& fewer, const Called& more) {
  const double gained = more.rightly - fewer.rightly;
  const double slope = ratio(gained, std::max(more.all() - fewer.all(), 0.0));
  const double intercept = fewer.rightly - slope * fewer.all();
  const double growth = fewer.all() > 0 && more.all() > 0 ? more.all() / fewer.all() : 1;
  return slope * (gained + intercept * std::log(growth));
}

// TF 1 adds a little to each ratio, so that with nothing called positive the precision is 1.
double trapezoid(const Called& fewer, const Called& more, const Called& all, bool precision_recall) {
  constexpr double kLittle = 1e-6;
  const auto point = [&](const Called& called) {
    const double recall = (called.rightly + kLittle) / (all.rightly + kLittle);
    if (precision_recall) return std::pair(recall, (called.rightly + kLittle) / (called.all() + kLittle));
    return std::pair(called.wrongly / (all.wrongly + kLittle), recall);
  };
  const auto [left, low] = point(fewer);
  const auto [right, high] = point(more);
  return (right - left) * (low + high) / 2;
}

const OpDef kAreaUnderCurve{
    .name = "AreaUnderCurve",
    .infer = [](const Node&) { return Types{{DType::kFloat32, {}}}; },
    .kernel =
        [](KernelArgs& args) {
          const bool precision_recall = args.attrs().get<bool>("precision_recall");
          const auto counts = args.input(0).data<double>();
          const size_t bins = counts.size() / 2;
          const auto add = [&](const Called& fewer, size_t bin) {
            return Called{fewer.wrongly + counts[bin], fewer.rightly + counts[bins + bin]};
          };
          Called all, called;
          for (size_t bin = bins - 1; bin > 0; --bin) all = add(all, bin);
          const bool trapezoidal = args.attrs().get<bool>("trapezoidal");
          const auto strip = precision_recall ? precision_recall_strip : roc_strip;
          double area = 0;
          for (size_t bin = bins - 1; bin > 0; --bin) {
            const Called more = add(called, bin);
            area += trapezoidal ? trapezoid(called, more, all, precision_recall) : strip(called, more);
            called = more;
          }
          if (!trapezoidal) area = ratio(area, precision_recall ? all.rightly : all.rightly * all.wrongly);
          args.output(0, {}).mutable_data<float>()[0] = static_cast<float>(area);
        },
};

}  // namespace

Tensor threshold_counts(const Tensor& labels, const Tensor& predictions, const Tensor& weights,
                        const std::vector<double>& inner) {
  std::vector<float> edges{static_cast<float>(-kMargin)};
  for (const double threshold : inner) edges.push_back(static_cast<float>(threshold));
  edges.push_back(static_cast<float>(1 + kMargin));
  if (!std::ranges::is_sorted(edges)) fail("The thresholds of auc must increase, from 0 to 1.");
  return make_op(kThresholdCounts, {labels, predictions, weights}, {{"thresholds", Value::of(edges)}});
}

Tensor area_under_curve(const Tensor& counts, bool precision_recall, bool trapezoidal) {
  return make_op(kAreaUnderCurve, {counts}, {{"precision_recall", precision_recall}, {"trapezoidal", trapezoidal}});
}

}  // namespace reckon
