// Losses and metrics.
#include "reckon/nn/metrics.h"

#include "casters.h"
#include "reckon/nn/losses.h"
#include "reckon/nn/metric_parts.h"

namespace reckon::python {
namespace {

using In = const Tensor&;
template <class Function>
using Table = std::initializer_list<std::pair<const char*, Function*>>;

// Each loss is given element by element, for `weighted_loss` to reduce.
void bind_losses(nb::module_& m) {
  nb::enum_<Reduction>(m, "Reduction")
      .value("SUM", Reduction::kSum)
      .value("MEAN", Reduction::kMean)
      .value("SUM_OVER_BATCH_SIZE", Reduction::kSumOverBatchSize)
      .value("SUM_BY_NONZERO_WEIGHTS", Reduction::kSumByNonzeroWeights)
      .value("NONE", Reduction::kNone);
  m.def("weighted_loss", [](In values, In weights, Reduction reduction) {
    return losses::compute_weighted_loss(values, {weights, reduction});
  });

  const Table<Tensor(In, In, const losses::LossOptions&)> plain{
      {"squared_errors", losses::mean_squared_error},
      {"absolute_errors", losses::absolute_difference},
      {"hinge_losses", losses::hinge_loss},
      {"sparse_softmax_losses", losses::sparse_softmax_cross_entropy},
  };
  for (const auto& [name, loss] : plain) {
    m.def(name, [loss](In labels, In outputs) { return loss(labels, outputs, {.reduction = Reduction::kNone}); });
  }
  m.def("huber_losses", [](In labels, In predictions, double delta) {
    return losses::huber_loss(labels, predictions, {.delta = delta, .reduction = Reduction::kNone});
  });
  m.def("sigmoid_losses", [](In labels, In logits, double smoothing) {
    return losses::sigmoid_cross_entropy(labels, logits, {.label_smoothing = smoothing, .reduction = Reduction::kNone});
  });
  m.def("softmax_losses", [](In labels, In logits, double smoothing) {
    return losses::softmax_cross_entropy(labels, logits, {.label_smoothing = smoothing, .reduction = Reduction::kNone});
  });
}

}  // namespace

void bind_metrics(nb::module_& m) {
  bind_losses(m);

  nb::class_<Metric>(m, "Metric")
      .def(nb::init<Tensor, Tensor>(), "value"_a, "update_op"_a)
      .def_ro("value", &Metric::value)
      .def_ro("update_op", &Metric::update_op);
  nb::enum_<metrics::Curve>(m, "Curve")
      .value("ROC", metrics::Curve::kRoc)
      .value("PR", metrics::Curve::kPrecisionRecall);
  nb::enum_<metrics::SummationMethod>(m, "SummationMethod")
      .value("INTERPOLATION", metrics::SummationMethod::kInterpolation)
      .value("TRAPEZOIDAL", metrics::SummationMethod::kTrapezoidal);

  m.def("mean_metric", [](In values, In weights) { return metrics::mean(values, {weights}); });
  const Table<Metric(In, In, const metrics::MetricOptions&)> of_pairs{
      {"accuracy_metric", metrics::accuracy},
      {"mean_absolute_error_metric", metrics::mean_absolute_error},
      {"mean_squared_error_metric", metrics::mean_squared_error},
      {"root_mean_squared_error_metric", metrics::root_mean_squared_error},
  };
  for (const auto& [name, metric] : of_pairs) {
    m.def(name, [metric](In labels, In predictions, In weights) { return metric(labels, predictions, {weights}); });
  }
  const Table<Metric(In, In, const metrics::ThresholdOptions&)> of_outcomes{
      {"precision_metric", metrics::precision},           {"recall_metric", metrics::recall},
      {"true_positives_metric", metrics::true_positives}, {"false_positives_metric", metrics::false_positives},
      {"true_negatives_metric", metrics::true_negatives}, {"false_negatives_metric", metrics::false_negatives},
  };
  for (const auto& [name, metric] : of_outcomes) {
    m.def(name, [metric](In labels, In predictions, In weights) { return metric(labels, predictions, {weights}); });
  }

  m.def("metric_from_sums", metrics::from_sums);
  m.def("labels_like", metrics::labels_like);
  m.def("weights_like", metrics::weights_like);
  m.def("auc_counts", metrics::auc_counts);
  m.def("auc_from_counts", metrics::auc_from_counts);
}

}  // namespace reckon::python
