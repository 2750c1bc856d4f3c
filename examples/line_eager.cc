// Fits y = 2x eagerly, stops halfway, resumes from a checkpoint, and plots the fit and the loss.
#include <reckon/reckon.h>

#include "support/example.h"
#include "support/plot.h"

namespace rk = reckon;

// Trains new variables up to step `until`, from the newest checkpoint if there is one. Returns the slope.
float fit(const rk::Tensor& xs, const rk::Tensor& ys, int until, std::vector<float>& losses) {
  const rk::Variable slope(0.0, {.name = "slope"});
  const rk::Variable step(int64_t{0}, {.name = "step", .role = rk::VariableRole::kState});
  const rk::Saver saver({.var_list = {slope, step}, .max_to_keep = 2});
  if (const auto newest = rk::latest_checkpoint("model")) saver.restore(*newest);

  const rk::SGD optimizer({.learning_rate = 0.05});
  const rk::Dataset batches = rk::Dataset::from_tensor_slices(rk::Nest::tuple({xs, ys})).shuffle(100).repeat().batch(8);
  for (const rk::Nest& batch : batches.take(until - step.read().item<int>())) {
    rk::GradientTape tape;
    const rk::Tensor loss = rk::losses::mean_squared_error(batch.at(1), slope * batch.at(0));
    optimizer.apply_gradients(tape.gradient(loss, {slope}), step);
    losses.push_back(loss.item<float>());
    if (step.read().item<int>() % 20 == 0) saver.save("model/line", {.global_step = step});
  }
  return slope.read().item<float>();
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
