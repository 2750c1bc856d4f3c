#include <algorithm>

#include "columns/column.h"
#include "estimator/estimator_state.h"
#include "estimator/step_loop.h"

namespace reckon {
namespace {

Nest choose_outputs(const ModelGraph& model, const PredictOptions& options) {
  const Nest& all = model.spec.predictions;
  Nest chosen = options.predict_keys.empty() ? all : Nest();
  for (const std::string& key : options.predict_keys) chosen.set(key, all.at(key));
  for (const std::string& key : options.forward_features) {
    if (chosen.contains(key)) fail("The feature {} cannot be forwarded: a prediction has that key.", quote(key));
    chosen.set(key, find_feature(model.features, key));
  }
  if (options.yield_single_examples && std::ranges::count(parts_of(chosen), Part::kRowSplits) > 0) {
    fail("A ragged prediction cannot be split into examples. Set yield_single_examples to false.");
  }
  return chosen;
}

// A step always fetches the batch size, so it takes a batch even if the outputs do not depend on one.
Step make_step(const ModelGraph& model, const Nest& outputs) {
  const Graph::Scope building(model.graph);
  return {0.0F, model.batch_size, model.step.read(), outputs.flatten()};
}

class PredictionStream {
 public:
  PredictionStream(const Step& step, RunContext context, const Hooks& hooks, Nest outputs, bool by_example,
                   bool may_be_empty)
      : context_(std::move(context)),
        loop_(step, context_, hooks),
        outputs_(std::move(outputs)),
        by_example_(by_example),
        may_be_empty_(may_be_empty) {}

  std::optional<Nest> next() {
    if (!by_example_) {
      if (!run_batch()) return std::nullopt;
      return outputs_.with_tensors(to_tensors({batch_.begin(), batch_.end()}));
    }
    while (row_ == rows_) {
      if (!run_batch()) return std::nullopt;
      row_ = 0;
      rows_ = count_rows();
    }
    Values example;
    for (const Value& value : batch_) {
      Value& part = example.emplace_back(value.dtype(), value.shape().slice(1));
      part.copy_elements(0, value, row_ * part.size(), part.size());
    }
    ++row_;
    return outputs_.with_tensors(to_tensors(example));
  }

 private:
  bool run_batch() {
    if (loop_.next()) {
      batch_ = loop_.outputs();
      return true;
    }
    if (context_.steps == 0 && !context_.stop_requested && !may_be_empty_) refuse_empty_input("predict");
    return false;
  }

  [[nodiscard]] int64_t count_rows() const {
    const Shape& first = batch_[0].shape();
    for (const Value& value : batch_) {
      if (value.shape().rank() > 0 && value.shape()[0] == first[0]) continue;
      fail(
          "Each prediction needs one row per example, and there are shapes {} and {}. Mend the model, or set "
          "yield_single_examples to false.",
          first, value.shape());
    }
    return first[0];
  }

  RunContext context_;
  StepLoop loop_;
  Nest outputs_;
  bool by_example_;
  bool may_be_empty_;
  std::span<const Value> batch_;
  int64_t row_ = 0;
  int64_t rows_ = 0;
};

}  // namespace

Predictions Estimator::predict(InputFn input_fn, PredictOptions options) const {
  return Predictions([state = state_, input_fn = std::move(input_fn), options = std::move(options)] {
    const Weights weights = state->hold_if_any(options.checkpoint_path);  // Before all other errors.
    const ModelGraph model(input_fn, state->model_fn, Mode::kPredict, state->options_for(Mode::kPredict, input_fn), {},
                           /*is_new_model=*/!weights, prefix_of(weights));
    Nest outputs = choose_outputs(model, options);
    const Step step = make_step(model, outputs);
    const Hooks hooks = join_hooks(options.hooks, model.spec.prediction_hooks);
    model.begin(hooks);
    Session session = state->make_session(model, prefix_of(weights));
    state->restore(model, session, weights);
    const auto stream =
        std::make_shared<PredictionStream>(step, model.context(session, Mode::kPredict, state->options().model_dir),
                                           hooks, std::move(outputs), options.yield_single_examples, state->is_lenient);
    return NestIterator([stream] { return stream->next(); });
  });
}

}  // namespace reckon
