#include "reckon/models/head.h"

#include "harness.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"
#include "reckon/runtime/session.h"

namespace reckon::parity {
namespace {

// The inputs are the logits, the weights, and the tensors of the labels.
Nest features_of(In x) { return {{"w", x[1]}}; }

Nest labels_of(const Nest& structure, In x) { return structure.with_tensors({x.begin() + 2, x.end()}); }

// After one batch, with a penalty.
Nest evaluate(const Head& head, const Nest& labels, In x) {
  const Graph graph;
  const Graph::Scope building(graph);
  const EstimatorSpec spec =
      head.create_estimator_spec(features_of(x), Mode::kEval, x[0], labels, {.regularization_losses = {0.25, 0.5}});
  Nest updates, values;
  for (const auto& [key, metric] : spec.eval_metric_ops) {
    updates.set(key, metric.update_op);
    values.set(key, metric.value);
  }
  Session session(graph);
  session.initialize_variables();
  session.run(updates);
  return session.run(values);
}

const Family kFamily("head", [] {
  Cases cases;
  const auto add = [&](const std::string& name, const AnyHead& head, const Shape& logits, const Nest& labels) {
    Tensors inputs = {noise(logits), noise(logits.with(logits.rank() - 1, 1), 0, 2)};
    for (const Tensor& tensor : labels.flatten()) inputs.push_back(tensor);
    cases.push_back({name, inputs, [=](In x) {
                       return Nest::tuple(
                           {head->loss(labels_of(labels, x), x[0], features_of(x)), head->predictions(x[0])});
                     }});
    cases.push_back({name + "_metrics", inputs, [=](In x) { return evaluate(*head, labels_of(labels, x), x); },
                     Ways::kEagerOnly, /*differentiate=*/false});
  };
  const auto absolute_error = [](const Tensor& labels, const Tensor& logits) { return abs(labels - logits); };
  const Tensor bits = ints({1, 0, 0, 1, 1, 0}, {6, 1}), ids = ints({2, 0, 1, 1, 0, 2}, {6, 1});
  const Tensor counts = ints({0, 1, 2, 7, 3, 1, 0, 0, 4, 2, 1, 5}, {6, 2}), splits = longs({0, 2, 2, 3, 6, 7, 8});
  const Tensor multi_hot = ints({1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 1, 0, 0, 1, 1, 0, 0}, {6, 3});
  const std::vector<std::string> names = {"a", "b", "c"};

  add("binary", BinaryClassHead({.weight_column = "w", .thresholds = {0.3, 0.75}}), {6, 1}, bits);
  add("binary_named", BinaryClassHead({.label_vocabulary = {"n", "y"}, .loss_reduction = Reduction::kSum, .name = "h"}),
      {6, 1}, texts({"y", "n", "n", "y", "y", "y"}, {6, 1}));
  add("binary_loss_fn", BinaryClassHead({.loss_fn = absolute_error}), {6, 1}, bits);
  add("multi_class", MultiClassHead(3, {.weight_column = "w"}), {6, 3}, ids);
  add("multi_class_sequence", MultiClassHead(3, {.weight_column = "w", .label_vocabulary = names}), {2, 3, 3},
      texts({"c", "a", "b", "b", "a", "c"}, {2, 3, 1}));
  add("multi_label",
      MultiLabelHead(3, {.weight_column = "w", .thresholds = {0.4}, .classes_for_class_based_metrics = {0, 2}}), {6, 3},
      multi_hot);
  add("multi_label_ragged", MultiLabelHead(3, {.label_vocabulary = names, .classes_for_class_based_metrics = {"b"}}),
      {6, 3}, RaggedTensor{texts({"a", "c", "b", "a", "b", "c", "c", "a"}), splits});
  add("regression", RegressionHead({.label_dimension = 2, .weight_column = "w"}), {6, 2}, counts);
  add("regression_linked",
      RegressionHead({.label_dimension = 2, .loss_fn = absolute_error, .inverse_link_fn = softplus}), {6, 2}, counts);
  add("poisson", PoissonRegressionHead({.label_dimension = 2, .weight_column = "w"}), {6, 2}, counts);
  add("poisson_partial", PoissonRegressionHead({.label_dimension = 2, .compute_full_loss = false}), {6, 2}, counts);
  add("logistic", LogisticRegressionHead({.weight_column = "w"}), {6, 1}, bits);
  add("multi_head",
      MultiHead({MultiClassHead(3, {.weight_column = "w", .name = "kind"}),
                 RegressionHead({.label_dimension = 2, .name = "amount"})},
                {.head_weights = {1, 0.5}}),
      {6, 5}, {{"kind", ids}, {"amount", counts}});
  return cases;
});

}  // namespace
}  // namespace reckon::parity
