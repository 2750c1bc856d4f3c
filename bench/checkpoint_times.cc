// Restores and saves the float variables of a checkpoint, with a Saver and in the midst of training.
// Prints one JSON object, with the best of a few turns.
#include <reckon/reckon.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>

namespace rk = reckon;

namespace {

using Clock = std::chrono::steady_clock;

constexpr int kTurns = 3;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

void make_variables(const std::string& checkpoint) {
  const rk::CheckpointReader reader(checkpoint);
  const std::map<std::string, rk::DType> dtypes = reader.get_variable_to_dtype_map();
  for (const auto& [name, shape] : reader.get_variable_to_shape_map()) {
    if (dtypes.at(name) == rk::DType::kFloat32) std::ignore = rk::get_variable(name, shape);
  }
}

/// Times the gaps between steps, in each of which there is a save. The one before has had time to end.
struct GapHook : rk::Hook {
  rk::Nest before_run(rk::RunContext& context) override {
    if (context.steps > 0) seconds = std::min(seconds, seconds_since(last));
    std::ignore = rk::latest_checkpoint(context.output_dir);
    last = Clock::now();
    return {};
  }

  Clock::time_point last;
  double seconds = INFINITY;
};

double time_pause(const std::string& checkpoint, const std::string& folder) {
  const auto model_fn = [&](const rk::Nest&, const rk::Nest&, rk::Mode, const rk::HParams&) -> rk::EstimatorSpec {
    make_variables(checkpoint);
    return {.loss = 0.0F, .train_op = rk::global_step().assign_add(1)};
  };
  const auto gap = std::make_shared<GapHook>();
  rk::Estimator(model_fn, {folder, {.save_checkpoints_steps = 1, .keep_checkpoint_max = 1}})
      .train([] { return rk::Dataset::range(kTurns + 1).batch(1); }, {.hooks = {gap}, .steps = kTurns + 1});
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
  double restore_seconds = INFINITY, save_seconds = INFINITY;
  for (int turn = 0; turn < kTurns; ++turn) {
    Clock::time_point start = Clock::now();
    saver.restore(session, checkpoint);
    restore_seconds = std::min(restore_seconds, seconds_since(start));
    start = Clock::now();
    saver.save(session, folder + "/saved/model", {.global_step = turn});
    save_seconds = std::min(save_seconds, seconds_since(start));
  }
  std::cout << ", \"restore_s\": " << restore_seconds << ", \"save_s\": " << save_seconds << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw rk::InvalidArgument("usage: checkpoint_times CHECKPOINT FOLDER");
  run(argv[1], argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
