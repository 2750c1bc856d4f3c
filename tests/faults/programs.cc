// A user's programs, which the other tests here run as processes in their folder.
#include <csignal>
#include <thread>

#include "base/files.h"
#include "estimator/fixture.h"

namespace reckon {
namespace {

EstimatorSpec network(const Nest& features, const Nest& labels, Mode mode) {
  const Tensor hidden = layers::dense(features, 16, {.activation = relu});
  const Tensor y = layers::dense(layers::dropout(hidden, {.rate = 0.3, .training = mode == Mode::kTrain}), 1);
  EstimatorSpec spec{.predictions = y, .loss = losses::mean_squared_error(labels, y)};
  if (mode == Mode::kTrain) spec.train_op = Adam({.learning_rate = 0.01}).minimize(spec.loss, global_step());
  return spec;
}

Input noisy_rows() {
  const auto add_noise = [](const Nest& x, const Nest& y) {
    return Nest::tuple({x.tensor() + random_normal({3}, {.stddev = 0.1}), y});
  };
  return Dataset::from_tensor_slices(Nest::tuple({seeded({500, 3}, 1), seeded({500, 1}, 2)}))
      .shuffle(120)
      .repeat()
      .map(add_noise, {.num_parallel_calls = 2})
      .batch(16)
      .prefetch(3);
}

Estimator estimator_in(const std::string& folder) {
  return Estimator(network, {folder, {.tf_random_seed = 1, .save_checkpoints_steps = 50, .keep_checkpoint_max = 1}});
}

// Sends the process the signal that the file "signal" names, in its 75th step.
struct SignalSender : Hook {
  [[nodiscard]] Due next_due(const RunContext& context) const override { return context.steps < 75 ? Due{75} : Due(); }
  void after_run(RunContext&, const Nest&) override { std::raise(std::stoi(read_file(std::string("signal")))); }
};

TEST(DISABLED_Program, Trains) {
  EXPECT_EQ(estimator_in("model").train(noisy_rows, {.max_steps = 600}).global_step, 600);
}

TEST(DISABLED_Program, TrainsUntilItsSignal) {
  train_and_evaluate(estimator_in("model"), {noisy_rows, 600, {SignalSender()}}, {noisy_rows});
  write_file("went on", "");
}

TEST(DISABLED_Program, TrainsOnTwoThreadsUntilItsSignal) {
  const std::jthread other([] { estimator_in("other").train(noisy_rows); });
  while (!path_exists("other/checkpoint")) std::this_thread::yield();
  estimator_in("model").train(noisy_rows, {.hooks = {SignalSender()}});
}

TEST(DISABLED_Program, HandlesItsSignal) {
  std::signal(SIGTERM, [](int) {});
  EXPECT_EQ(estimator_in("model").train(noisy_rows, {.hooks = {SignalSender()}, .max_steps = 100}).global_step, 100);
  std::raise(SIGINT);  // Which is the system's again.
}

TEST(DISABLED_Program, RefusesAnEndlessLine) {
  EXPECT_TRUE(throws([] { std::ignore = text_line_dataset("/dev/stdin").begin(); }, {"at byte 0", "64 MiB"}));
}

TEST(DISABLED_Program, SavesUnderOneName) {
  const Variable counter(0.0F, {.name = "counter"});
  const Saver saver({.var_list = {{"counter", counter}}});
  if (latest_checkpoint("model")) saver.restore("model");
  counter.assign_add(1.0F);
  saver.save("model/counter");
}

}  // namespace
}  // namespace reckon
