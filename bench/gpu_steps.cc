// Times the training steps of one of networks.h, through an Estimator, and prints one JSON object. gpu.py and
// networking.py run it.
#include <chrono>
#include <iostream>
#include <memory>
#include <string>

#include "networks.h"

namespace rk = reckon;

namespace {

using Clock = std::chrono::steady_clock;

constexpr int64_t kWarmUpSteps = 10;

// Stops training some seconds after the warm-up.
struct Stopwatch : rk::Hook {
  void after_run(rk::RunContext& context, const rk::Nest&) override {
    if (context.steps == kWarmUpSteps) start = Clock::now();
    if (context.steps <= kWarmUpSteps) return;
    const double elapsed = std::chrono::duration<double>(Clock::now() - start).count();
    steps_per_sec = static_cast<double>(context.steps - kWarmUpSteps) / elapsed;
    if (elapsed >= seconds) context.request_stop();
  }

  double seconds = 0;
  double steps_per_sec = 0;
  Clock::time_point start;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 7) throw rk::InvalidArgument("usage: gpu_steps NETWORK WIDTH BATCH_SIZE SECONDS DEVICE MODEL_DIR");
  const rk::networks::Network network = rk::networks::named(argv[1], std::stoll(argv[2]));
  const rk::Nest batch = network.batch(std::stoll(argv[3]));
  const auto stopwatch = std::make_shared<Stopwatch>();
  stopwatch->seconds = std::stod(argv[4]);
  const rk::RunConfig config{
      .tf_random_seed = 1, .save_summary_steps = 0, .log_step_count_steps = 0, .device = rk::Device::parse(argv[5])};
  rk::Estimator(network, {argv[6], config})
      .train([&] { return rk::Dataset::from_tensors(batch).repeat(); }, {.hooks = {stopwatch}});
  std::cout << R"({"steps_per_sec": )" << stopwatch->steps_per_sec << "}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
