// A custom Estimator learns delivery times: some minutes for each town, and some for each kilometre. A second depot,
// which serves other towns, starts from what the first has learned.
#include <reckon/reckon.h>

#include <fstream>

#include "support/example.h"

namespace rk = reckon;

rk::EstimatorSpec model_fn(const rk::Nest& features, const rk::Nest& labels, rk::Mode mode, const rk::HParams& params) {
  const auto town = rk::categorical_column_with_vocabulary_file("town", params.get<std::string>("towns"));
  const rk::Tensor pace = rk::get_variable(params.get<std::string>("pace_name"), {});
  const rk::Tensor minutes = rk::squeeze(rk::linear_model(features, {town}), 1) + pace * features.at("km");
  if (mode == rk::Mode::kPredict) return {.predictions = minutes};

  const rk::Tensor loss = rk::losses::mean_squared_error(labels, minutes);
  if (mode == rk::Mode::kEval) {
    return {.loss = loss, .eval_metric_ops = {{"mae", rk::metrics::mean_absolute_error(labels, minutes)}}};
  }
  return {.loss = loss,
          .train_op = rk::SGD({.learning_rate = params.get<double>("rate")}).minimize(loss, rk::global_step())};
}

// Deliveries to towns that take so many minutes each, and 2 more for each kilometre.
rk::InputFn deliveries(const std::vector<std::string>& towns, const std::vector<float>& minutes) {
  const rk::Tensor ids = rk::floor_mod(rk::range(120), std::ssize(towns));
  const rk::Tensor km = rk::random_uniform({120}, {.maxval = 3, .seed = 1});
  return rk::numpy_input_fn({{"town", rk::gather(rk::constant(towns), ids)}, {"km", km}},
                            rk::gather(rk::constant(minutes), ids) + 2 * km,
                            {.batch_size = 12, .num_epochs = 100, .shuffle = true});
}

int main() {
  std::ofstream("north.txt") << "Ashby\nBrook\nCarden\n";
  rk::HParams params = {{"towns", "north.txt"}, {"pace_name", "pace"}, {"rate", 0.1}};
  const rk::Estimator north(model_fn, {.model_dir = "north", .params = params});
  const rk::InputFn first = deliveries({"Ashby", "Brook", "Carden"}, {5, 9, 14});
  north.train(first);
  expect("the first depot's error", north.evaluate(first).at("mae"), 0, 0.01);

  // The second depot lists its towns in another order, has a new one, and has renamed a variable.
  std::ofstream("south.txt") << "Carden\nDunmow\nAshby\n";
  const rk::WarmStartSettings from_north{
      .ckpt_to_initialize_from = north.model_dir(),
      .var_name_to_vocab_info = {{"linear_model/town/weights", {.new_vocab = "south.txt", .old_vocab = "north.txt"}}},
      .var_name_to_prev_var_name = {{"minutes_per_km", "pace"}},
  };
  const rk::Estimator south(model_fn, {.model_dir = "south",
                                       .params = params.parse("towns=south.txt,pace_name=minutes_per_km"),
                                       .warm_start_from = from_north});
  const rk::InputFn shared_towns = deliveries({"Ashby", "Carden"}, {5, 14});
  south.train(shared_towns, {.steps = 1});
  expect("the second one's after one step", south.evaluate(shared_towns).at("mae"), 0, 0.01);

  const rk::InputFn all_towns = deliveries({"Ashby", "Carden", "Dunmow"}, {5, 14, 20});
  south.train(all_towns);
  expect("and after learning its new town", south.evaluate(all_towns).at("mae"), 0, 0.01);
}
