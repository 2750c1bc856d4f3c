// Losses, metrics, schedules, clipping, control flow and variables.
#include "harness.h"
#include "reckon/reckon.h"

namespace reckon::parity {
namespace {

Nest each_reduction(In x) {
  Tensors all;
  for (const Reduction reduction : {Reduction::kSum, Reduction::kMean, Reduction::kSumOverBatchSize,
                                    Reduction::kSumByNonzeroWeights, Reduction::kNone}) {
    all.push_back(losses::mean_squared_error(x[0], x[1], {reals({2, 0, 0.5}, {3, 1}), reduction}));
  }
  return tuple_of(all);
}

// Labels, scores and weights, in two batches.
Nest streamed_metrics(In x) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Nest batch = Dataset::from_tensor_slices(tuple_of(x)).batch(5).get_next();
  const Tensor &labels = batch.at(0), &scores = batch.at(1), &weights = batch.at(2);
  const metrics::ThresholdOptions strict{weights, 0.7};
  const Tensor three_classes = stack({scores, 1 - scores, weights / 2}, 1);
  Tensors updates;
  for (const Metric& metric :
       {metrics::mean_absolute_error(labels, scores, {weights}), metrics::mean_squared_error(labels, scores),
        metrics::root_mean_squared_error(labels, scores, {weights}), metrics::sum(scores, {weights}),
        metrics::precision(labels, scores, strict), metrics::recall(labels, scores, strict),
        metrics::true_positives(labels, scores, strict), metrics::false_positives(labels, scores, strict),
        metrics::true_negatives(labels, scores, strict), metrics::false_negatives(labels, scores, strict),
        metrics::auc(labels, scores, {weights}), metrics::top_k_accuracy(labels, three_classes, 2)}) {
    updates.push_back(metric.update_op);
  }
  Session session(graph);
  session.initialize_variables();
  session.run(tuple_of(updates));
  return session.run(tuple_of(updates));
}

Case schedule(const std::string& name, const Schedule& rate) {
  return {name, {longs({0, 1, 9, 10, 11, 20, 25, 999})}, [=](In x) {
            Tensors rates = unstack(ensure_shape(x[0], {8}));
            for (Tensor& step : rates) step = rate(step);
            return Nest(stack(rates));
          }};
}

Tensor recurrence(In x) {
  const auto step = [&](const Nest& v) { return Nest::tuple({v.at(0) + 1, tanh(matmul(v.at(1), x[1])) + x[0]}); };
  return while_loop([&](const Nest& v) { return less(v.at(0), x[2]); }, step, Nest::tuple({Tensor(0), x[0]})).at(1);
}

Tensor branch(In x) {
  return cond(greater(reduce_sum(x[0]), 0), [&] { return x[0] * x[1]; }, [&] { return exp(x[1]); });
}

Tensor scattered(In x) {
  const Variable table(x[0]);
  table.scatter_add(ints({2, 0, 2}), x[1]);
  table.scatter_sub(ints({1, 1, 3}), x[1]);
  table.scatter_update(ints({3}), ones({1, 2}));
  table.assign_sub(x[0] / 2);
  return table;
}

const Family kFamily("training", [] {
  const Tensor bits = ints({1, 0, 0, 1, 1, 0}, {3, 2});
  return Cases{
      {"reductions", {noise({3, 2}), noise({3, 2})}, each_reduction},
      {"absolute_difference",
       {noise({3, 2}), noise({3, 2})},
       [](In x) { return losses::absolute_difference(x[0], x[1]); }},
      {"huber_loss", {noise({3, 2}), noise({3, 2})}, [](In x) { return losses::huber_loss(x[0], x[1], {2.0, 0.8}); }},
      {"log_loss", {bits, noise({3, 2}, 0.1, 0.9)}, [](In x) { return losses::log_loss(x[0], x[1]); }},
      {"hinge_loss", {bits, noise({3, 2})}, [](In x) { return losses::hinge_loss(x[0], x[1]); }},
      {"sigmoid_cross_entropy",
       {bits, noise({3, 2})},
       [](In x) { return losses::sigmoid_cross_entropy(x[0], x[1], {.label_smoothing = 0.2}); }},
      {"softmax_cross_entropy",
       {bits, noise({3, 2})},
       [](In x) { return losses::softmax_cross_entropy(x[0], x[1], {reals({1, 0, 3}), 0.1}); }},
      {"sparse_softmax_cross_entropy",
       {bits, noise({3, 2, 4})},
       [](In x) { return losses::sparse_softmax_cross_entropy(x[0], x[1], {x[0]}); }},
      {"regularizers",
       {noise({3, 2})},
       [](In x) { return tuple_of({l1_regularizer(0.3)(x[0]), l2_regularizer()(x[0])}); }},
      {"metrics",
       {ints({1, 0, 0, 1, 1, 0, 1, 1, 0}), reals({0.9, 0.8, 0.1, 0.3, 0.75, 0.6, 0.2, 0.95, 0.4}), noise({9}, 0.5, 2)},
       streamed_metrics,
       Ways::kEagerOnly,
       false},
      schedule("piecewise_constant", piecewise_constant({9, 20}, {1, 0.5, 0.1})),
      schedule("exponential_decay", exponential_decay(2, 10, 0.9)),
      schedule("exponential_staircase", exponential_decay(2, 10, 0.9, {.staircase = true})),
      schedule("inverse_time_decay", inverse_time_decay(2, 10, 0.5, {.staircase = true})),
      schedule("polynomial_decay", polynomial_decay(2, 20, {0.1, 2})),
      schedule("polynomial_cycle", polynomial_decay(2, 10, {0.1, 0.5, true})),
      schedule("cosine_decay", cosine_decay(2, 20, {0.1})),
      schedule("cosine_restarts", cosine_decay_restarts(2, 7, {1, 0.9})),
      schedule("cosine_restarts_growing", cosine_decay_restarts(2, 6, {2, 0.5, 0.1})),
      schedule("warm_up", warm_up(10, cosine_decay(2, 20))),
      {"clip_by_global_norm",
       {noise({3, 2}), noise({4})},
       [](In x) {
         return Nest::tuple(
             {tuple_of(clip_by_global_norm(x, 1.5)), tuple_of(clip_by_global_norm(x, 99)), global_norm(x)});
       }},
      {"clip_by_norm",
       {reals({3, 4, 0, 0, 0.1, 0.2}, {3, 2})},
       [](In x) { return tuple_of({clip_by_norm(x[0], 2), clip_by_norm(x[0], 2, {1})}); }},
      {"while_loop", {noise({2, 3}), noise({3, 3}, -1, 1), 4}, recurrence},
      {"while_loop_that_never_runs", {noise({2, 3}), noise({3, 3}), 0}, recurrence},
      {"cond_true", {noise({3}, 0, 1), noise({3})}, branch},
      {"cond_false", {noise({3}, -1, 0), noise({3})}, branch},
      {"scatter", {noise({4, 2}), noise({3, 2})}, scattered, Ways::kEagerOnly, false},
      {"host_function",
       {ints({1, 2})},
       [](In x) { return host_function([](const Tensor& v) { return v * 2; }, x[0], x[0].type()); }},
  };
});

}  // namespace
}  // namespace reckon::parity
