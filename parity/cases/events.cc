// These have no twins: test_events.py gives them files, and reads those that they write.
#include "reckon/formats/events.h"

#include <cmath>

#include "harness.h"
#include "reckon/estimator/estimator.h"
#include "reckon/nn/optimizers.h"
#include "reckon/nn/summary.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"
#include "reckon/ops/strings.h"

namespace reckon::parity {
namespace {

Nest write_summaries(In x) {
  Tensors all{summary::scalar("scalar", 1.5), summary::histogram("histogram", x[0]),
              summary::text("line", "*caf\xc3\xa9*"), summary::text("table", texts({"a", "b", "", "d"}, {2, 2}))};
  for (size_t i = 0; i < x.size(); ++i) all.push_back(summary::image(std::to_string(i), x[i], {i == 0 ? 1 : 3}));
  summary::FileWriter("reckon").add_summary(summary::merge(all), 7);
  return {};
}

Nest describe_summaries(In) {
  std::vector<std::string> lines;
  for (const Event& event : summary_iterator("tf")) {
    for (const Summary::Value& value : event.summary.value) {
      std::string line = std::to_string(event.step) + " " + value.tag;
      if (value.simple_value) line += " " + std::to_string(*value.simple_value);
      if (value.histo) line += " " + std::to_string(value.histo->sum);
      if (value.image) line += " " + std::to_string(value.image->width);
      for (const std::string& text : value.text) line += " " + text;
      lines.push_back(line);
    }
  }
  return texts(lines);
}

// Each step halves the way from w to the label.
EstimatorSpec watched_model(const Nest&, const Nest& label, Mode mode) {
  const Tensor w = get_variable("w", {}, {.initializer = zeros_initializer()});
  const Tensor loss = square(w - label.tensor());
  const Tensor histogram = summary::histogram("spread", w * reals({1, 2, 4}));
  if (mode == Mode::kEval) {
    return {.loss = loss, .eval_metric_ops = {{"w", metrics::mean(w)}, {"spread", {histogram, group({})}}}};
  }
  summary::scalar("w", w);
  summary::image("picture", cast(w * reals({1, 2, 3, 4, 5, 6}, {1, 2, 3, 1}), DType::kUInt8));
  summary::text("words", as_string(cast(w, DType::kInt64)));
  return {.loss = loss, .train_op = SGD({.learning_rate = 0.25}).minimize(loss, global_step())};
}

Nest train_in_two_runs(In) {
  const Estimator model(watched_model, {.model_dir = "model", .config = {.save_summary_steps = 2}});
  const InputFn input = [] { return Nest::tuple({Tensor(0.0), Tensor(32.0)}); };
  for (int run = 0; run < 2; ++run) {
    model.train(input, {.steps = 3});
    model.evaluate(input, {.steps = 1});
  }
  return {};
}

const Family kFamily("events", [] {
  const Tensors images{noise({2, 5, 4, 1}), noise({4, 3, 7, 3}, 0, 9), cast(noise({1, 2, 2, 4}, 0, 255), DType::kUInt8),
                       reals({0.5, NAN, 9, -1, 0, 0.25}, {1, 1, 2, 3}), reals({0, 0}, {1, 2, 1, 1})};
  return Cases{{"write", images, write_summaries, Ways::kEagerOnly, false},
               {"read", {}, describe_summaries, Ways::kEagerOnly},
               {"train", {}, train_in_two_runs, Ways::kEagerOnly}};
});

}  // namespace
}  // namespace reckon::parity
