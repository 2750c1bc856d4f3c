#include <fstream>

#include "harness.h"
#include "reckon/checkpoint/saver.h"
#include "reckon/checkpoint/warm_start.h"
#include "reckon/columns/input_layer.h"
#include "reckon/models/models.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/math.h"
#include "reckon/ops/parsing.h"

namespace reckon::parity {
namespace {

// Five steps on one batch. Gives all of the checkpoint, and the metrics.
Nest fit(const Estimator& model, const Nest& features, const Tensor& labels) {
  const InputFn input = [=] { return Nest::tuple({features, labels}); };
  model.train(input, {.steps = 5});
  Nest stored, metrics;
  for (const std::string& name : model.get_variable_names()) stored.set(name, model.get_variable_value(name));
  for (const auto& [key, value] : model.evaluate(input, {.steps = 1}).metrics) metrics.set(key, Tensor(value));
  return Nest::tuple({stored, metrics});
}

// The layer's values and the table's name, and the table after one step.
Nest train_shared_embedding(In x) {
  const Graph graph;
  const Graph::Scope building(graph);
  const FeatureColumns columns = shared_embedding_columns(
      {categorical_column_with_identity("to", 4), categorical_column_with_identity("from", 4)}, 2,
      {.combiner = Combiner::kSqrtN, .initializer = constant_initializer(x[0]), .max_norm = 1.5});
  const Tensor layer = input_layer({{"to", x[1]}, {"from", x[2]}}, columns);
  const Variable table = trainable_variables().at(0);
  const Tensor step = Adagrad({.learning_rate = 0.5}).minimize(reduce_sum(exp(layer)));
  Session session(graph);
  session.initialize_variables();
  const Nest before = session.run(layer);
  session.run(step);
  return Nest::tuple({before, {{table.name(), session.get_value(table)}}});
}

// Equal bytes mean that each side reads the other's files.
Nest saved_bytes(In x) {
  std::map<std::string, Variable> variables;
  for (size_t i = 0; i < x.size(); ++i) variables["scope/v" + std::to_string(x.size() - i)] = Variable(x[i]);
  const std::string prefix = Saver({.var_list = variables}).save("saved/model", {.global_step = 12});
  return tuple_of({prefix, read_file(Tensor(prefix + ".index")), read_file(Tensor(prefix + ".data-00000-of-00001"))});
}

Nest warm_started(In x) {
  std::ofstream("old.txt") << "tea\nrice\noil\nsalt\n";
  std::ofstream("new.txt") << "salt\noil\nhoney\ntea\nrice\n";
  Saver({.var_list = {{"rows", Variable(x[0])}, {"columns", Variable(x[1])}, {"old/a", Variable(x[2])}}})
      .save("old/model");

  const Graph graph;
  const Graph::Scope building(graph);
  Nest values;
  for (const auto& [name, shape] : std::map<std::string, Shape>{
           {"rows", {6, 2}}, {"columns", {2, 4}}, {"renamed", {3}}, {"scoped/a", {3}}, {"not/rows", {1}}}) {
    values.set(name, get_variable(name, shape, {.initializer = constant_initializer(-7)}).read());
  }
  warm_start({"old",
              "r|.*umns:0$",
              {{"rows", {"new.txt", 4, 2, "old.txt", 3, ones_initializer()}},
               {"columns", {.new_vocab = "new.txt", .new_vocab_size = 4, .old_vocab = "old.txt", .axis = 1}}},
              {{"renamed", "old/a"}}});
  init_from_checkpoint("old", {{"old/", "scoped/"}});
  Session session(graph);
  session.initialize_variables();
  return session.run(values);
}

const Family kFamily("model", [] {
  Cases cases = {
      {"baseline_classifier",
       {noise({4}, 0, 2), ints({2, 0, 2, 1})},
       [](In x) {
         return fit(BaselineClassifier({}, {.n_classes = 3, .weight_column = "w"}, {"classifier"}),
                    {{"w", x[0]}, {"x", x[0]}}, x[1]);
       }},
      {"baseline_regressor",
       {noise({4}), noise({4, 2})},
       [](In x) { return fit(BaselineRegressor({}, {.label_dimension = 2}, {"regressor"}), {{"x", x[0]}}, x[1]); }},
      {"linear_multi_label",
       {noise({2}), ints({1, 0, 1, 1, 1, 0}, {2, 3})},
       [](In x) {
         return fit(LinearEstimator(MultiLabelHead(3), {{numeric_column("x")}}, {"linear"}), {{"x", x[0]}}, x[1]);
       }},
      {"shared_embedding",
       {noise({4, 2}), longs({0, 1, 1, -1}, {2, 2}), longs({1, 2}, {2, 1})},
       train_shared_embedding},
      {"saved_bytes", {noise({2, 3}), longs({7}, {}), texts({"ab", "", "c"}), flags({true, false})}, saved_bytes},
      {"warm_start", {noise({4, 2}), noise({2, 4}), noise({3})}, warm_started},
  };
  for (Case& each : cases) {
    each.ways = Ways::kEagerOnly;
    each.differentiate = false;
  }
  return cases;
});

}  // namespace
}  // namespace reckon::parity
