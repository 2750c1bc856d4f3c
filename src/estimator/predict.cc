#include <algorithm>

#include "columns/column.h"
#include "estimator/estimator_state.h"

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

class PredictionStream {
 public:
  // Each run also fetches `batch_size`, so that it takes a batch even if the outputs do not depend on one.
  PredictionStream(Session session, Nest outputs, const Tensor& batch_size, bool by_example)
      : session_(std::move(session)),
        outputs_(std::move(outputs)),
        plan_(session_.runner().plan(Nest::tuple({outputs_, batch_size}).flatten())),
        by_example_(by_example) {}

  std::optional<Nest> next() {
    if (!by_example_) return run_batch() ? std::optional(outputs_.with_tensors(to_tensors(batch_))) : std::nullopt;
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
    try {
      plan_.run({}, batch_, batches_++);
      batch_.pop_back();
      return true;
    } catch (const OutOfRange&) {
      if (batches_ == 1) refuse_empty_input("predict");
      return false;
    }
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

  Session session_;
  Nest outputs_;
  Plan& plan_;
  bool by_example_;
  Values batch_;
  uint64_t batches_ = 0;
  int64_t row_ = 0;
  int64_t rows_ = 0;
};

}  // namespace

Predictions Estimator::predict(InputFn input_fn, PredictOptions options) const {
  return Predictions([state = state_, input_fn = std::move(input_fn), options = std::move(options)] {
    const std::string checkpoint = state->resolve(options.checkpoint_path);
    const ModelGraph model(input_fn, state->model_fn, Mode::kPredict, state->options.params, Strategy());
    const auto stream =
        std::make_shared<PredictionStream>(state->open(model, checkpoint), choose_outputs(model, options),
                                           model.batch_size, options.yield_single_examples);
    return NestIterator([stream] { return stream->next(); });
  });
}

}  // namespace reckon
