#pragma once

#include <functional>

#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {

/// Learns y = 2x + 1. `change` may add to the spec.
inline ModelFn line_model_with(const std::function<void(EstimatorSpec&, Mode)>& change = {}) {
  return [change](const Nest& features, const Nest& labels, Mode mode) {
    const Tensor y = identity(get_variable("w", {}).read() * features.at("x") + get_variable("b", {}).read(), "y");
    EstimatorSpec spec{.predictions = y};
    if (mode != Mode::kPredict) spec.loss = losses::mean_squared_error(labels, y);
    if (mode == Mode::kTrain) spec.train_op = SGD({.learning_rate = 0.1}).minimize(spec.loss, global_step());
    if (change) change(spec, mode);
    return spec;
  };
}

inline Dataset line_points(int64_t count = 100) {
  const Tensor x = seeded({count}, 1);
  return Dataset::from_tensor_slices(Nest::tuple({{{"x", x}}, x * 2 + 1}));
}

inline Input for_ever() { return line_points().shuffle(30).repeat().batch(8); }
inline Input four_batches() { return line_points().batch(25); }

/// The steps at which a file or folder of events has a value with this tag.
inline std::vector<int64_t> steps_of(const std::string& path, std::string_view tag) {
  std::vector<int64_t> steps;
  for (const Event& event : summary_iterator(path)) {
    for (const Summary::Value& value : event.summary.value) {
      if (value.tag == tag) steps.push_back(event.step);
    }
  }
  return steps;
}

/// Notes the steps that it is told of.
struct SaveLog : CheckpointSaverListener {
  bool after_save(Session&, int64_t global_step) override {
    steps.push_back(global_step);
    return global_step == stop_at;
  }

  std::vector<int64_t> steps;
  int64_t stop_at = -1;
};

class LineTest : public testing::Test, public Scratch {
 protected:
  [[nodiscard]] Estimator make(const RunConfig& config = {}, const ModelFn& model_fn = line_model_with()) const {
    return Estimator(model_fn, {path("model"), config});
  }

  [[nodiscard]] std::vector<std::string> indexes(std::string_view folder = "model") const {
    std::vector<std::string> names = list(folder);
    std::erase_if(names, [](const std::string& name) { return !name.ends_with(".index"); });
    return names;
  }
};

}  // namespace reckon
