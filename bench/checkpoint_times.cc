// Restores and saves the float variables of a checkpoint, with a Saver and in the midst of training.
// Prints one JSON object.
#include <reckon/reckon.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <thread>

namespace rk = reckon;

namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

void make_variables(const std::string& checkpoint) {
  const rk::CheckpointReader reader(checkpoint);
  const std::map<std::string, rk::DType> dtypes = reader.get_variable_to_dtype_map();
  for (const auto& [name, shape] : reader.get_variable_to_shape_map()) {
    if (dtypes.at(name) == rk::DType::kFloat32) std::ignore = rk::get_variable(name, shape);
  }
}

/// Times the gap between the first two steps, in which there is a save. The one before them has had time to end.
struct GapHook : rk::Hook {
  rk::Nest before_run(rk::RunContext& context) override {
    if (context.steps == 0) std::this_thread::sleep_for(std::chrono::seconds(1));
    if (context.steps == 1) seconds = seconds_since(last);
    last = Clock::now();
    return {};
  }

  Clock::time_point last;
  double seconds = 0;
};

double time_pause(const std::string& checkpoint, const std::string& folder) {
  const auto model_fn = [&](const rk::Nest&, const rk::Nest&, rk::Mode, const rk::HParams&) -> rk::EstimatorSpec {
    make_variables(checkpoint);
    return {.loss = 0.0F, .train_op = rk::global_step().assign_add(1)};
  };
  const auto gap = std::make_shared<GapHook>();
  rk::Estimator(model_fn, {folder, {.save_checkpoints_steps = 1}})
      .train([] { return rk::Dataset::range(2).batch(1); }, {.hooks = {gap}, .steps = 2});
  return gap->seconds;
}

void run(const std::string& checkpoint, const std::string& folder) {
  std::cout << "{\"pause_s\": " << time_pause(checkpoint, folder + "/trained");
  const rk::Graph graph;
  const rk::Saver saver = [&] {
    const rk::Graph::Scope building(graph);
    make_variables(checkpoint);
    return rk::Saver();
  }();
  const rk::Session session(graph);
  Clock::time_point start = Clock::now();
  saver.restore(session, checkpoint);
  std::cout << ", \"restore_s\": " << seconds_since(start);
  start = Clock::now();
  saver.save(session, folder + "/saved/model");
  std::cout << ", \"save_s\": " << seconds_since(start) << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw rk::InvalidArgument("usage: checkpoint_times CHECKPOINT FOLDER");
  run(argv[1], argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
