// line_eager.cc as a graph, which a Session runs.
#include <reckon/reckon.h>

#include "support/example.h"
#include "support/plot.h"

namespace rk = reckon;

rk::Tensor line(const rk::Tensor& x) {
  const rk::VariableScope scope("line", {.reuse = rk::Reuse::kAuto});
  return x * rk::get_variable("slope", {}, {.initializer = rk::zeros_initializer()});
}

// Trains a new graph up to step `until`, from the newest checkpoint if there is one. Returns the line's y at 1.
float fit(const rk::Tensor& xs, const rk::Tensor& ys, int until, std::vector<float>& losses) {
  const rk::Graph graph;
  const rk::Graph::Scope building(graph);
  const rk::Nest batch =
      rk::Dataset::from_tensor_slices(rk::Nest::tuple({xs, ys})).shuffle(100).repeat().batch(8).get_next();
  const rk::Tensor loss = rk::losses::mean_squared_error(batch.at(1), line(batch.at(0)));
  const rk::Variable step = rk::global_step();
  const rk::Tensor train_op = rk::SGD({.learning_rate = 0.05}).minimize(loss, step);
  const rk::Tensor question = rk::placeholder(rk::DType::kFloat32, {}), answer = line(question);
  const rk::Saver saver({.max_to_keep = 2});

  rk::Session session(graph);
  session.initialize_variables();
  if (const auto newest = rk::latest_checkpoint("model")) saver.restore(session, *newest);
  for (int next = session.get_value(step).item<int>() + 1; next <= until; ++next) {
    losses.push_back(session.run({{"loss", loss}, {"train", train_op}}).at("loss").tensor().item<float>());
    if (next % 20 == 0) saver.save(session, "model/line", {.global_step = step});
  }
  return session.run(answer, {{question, 1.0}}).tensor().item<float>();
}

int main() {
  const rk::Tensor xs = rk::random_uniform({100}, {.minval = -1, .maxval = 1, .seed = 1});
  const rk::Tensor ys = 2 * xs + rk::random_normal({100}, {.stddev = 0.2, .seed = 2});

  std::vector<float> losses;
  expect("slope after 40 steps", fit(xs, ys, 40, losses), 1, 1.9);
  const float slope = fit(xs, ys, 200, losses);
  expect("slope after resuming", slope, 1.85, 2.15);
  expect("steps in both runs", static_cast<double>(losses.size()), 200, 200);

  plot("fit.svg", "y = 2x",
       {{"data", xs.to_vector<float>(), ys.to_vector<float>(), true}, {"fit", {-1, 1}, {-slope, slope}}});
  plot("loss.svg", "Loss by step", {{"batch", {}, losses}, {"smoothed", {}, smoothed(losses)}});
}
