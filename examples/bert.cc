// A small BERT, written for TPUEstimator. It is pre-trained to fill in masked words, and a classifier then starts from
// that encoder. Both read TFRecords, and train with AdamW, warm-up and clipping.
#include <reckon/reckon.h>

#include <cmath>
#include <random>

#include "support/example.h"

namespace rk = reckon;
namespace tpu = reckon::tpu;

constexpr int64_t kLength = 12, kWidth = 32, kHeads = 2, kLayers = 2;
constexpr int64_t kPad = 0, kStart = 1, kMask = 2, kFirstWord = 3, kTopics = 4, kWordsInTopic = 6;
constexpr int64_t kVocabulary = kFirstWord + kTopics * kWordsInTopic;

// Three words in four are of the sentence's topic. One word is masked, and both it and the topic are labels.
void write_sentences(const std::string& path, int count) {
  std::mt19937 random(count);
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  rk::TFRecordWriter writer(path);
  for (int i = 0; i < count; ++i) {
    const int64_t topic = below(kTopics), words = kLength - 1 - below(4), masked = 1 + below(words);
    rk::Int64List ids(kLength, kPad);
    ids[0] = kStart;
    for (int64_t place = 1; place <= words; ++place) {
      ids[place] = kFirstWord + (below(4) > 0 ? topic : below(kTopics)) * kWordsInTopic + below(kWordsInTopic);
    }
    const int64_t word = std::exchange(ids[masked], kMask);
    writer.write(
        rk::Example{{"input_ids", ids}, {"word", rk::Int64List{word}}, {"topic", rk::Int64List{topic}}}.serialize());
  }
  writer.close();
}

rk::InputFn sentences(const std::string& path) {
  return [=](rk::Mode mode, const rk::HParams& params) {
    const rk::ParseSpec spec{{"input_ids", rk::FixedLenFeature{{kLength}, rk::DType::kInt64}},
                             {"word", rk::FixedLenFeature{{}, rk::DType::kInt64}},
                             {"topic", rk::FixedLenFeature{{}, rk::DType::kInt64}}};
    rk::Dataset records = rk::tfrecord_dataset(path);
    if (mode == rk::Mode::kTrain) records = records.repeat().shuffle(500);
    // A TPU needs batches of one shape.
    return records.map_and_batch([&](const rk::Tensor& record) { return rk::parse_single_example(record, spec); },
                                 params.get<int64_t>("batch_size"), {.drop_remainder = true});
  };
}

rk::Tensor attend(const rk::Tensor& x, const rk::Tensor& is_padding) {
  constexpr int64_t kDepth = kWidth / kHeads;
  const rk::Tensor projected = rk::layers::dense(x, 3 * kWidth, {.name = "qkv"});
  const rk::Tensors qkv = rk::unstack(rk::reshape(projected, {-1, kLength, 3, kHeads, kDepth}), 2);
  const rk::Tensor scores = rk::einsum("bqhd,bkhd->bhqk", {qkv[0], qkv[1]}) / std::sqrt(kDepth);
  const rk::Tensor weights = rk::softmax(scores - 1e4 * rk::reshape(is_padding, {-1, 1, 1, kLength}));
  const rk::Tensor mixed = rk::einsum("bhqk,bkhd->bqhd", {weights, qkv[2]});
  return rk::layers::dense(rk::reshape(mixed, {-1, kLength, kWidth}), kWidth, {.name = "attended"});
}

// [batch, length, width]
rk::Tensor encode(const rk::Tensor& ids, bool training) {
  const rk::VariableScope encoder("bert");
  const rk::GetVariableOptions small{.initializer = rk::truncated_normal_initializer({.stddev = 0.02})};
  const rk::Tensor words = rk::gather(rk::get_variable("words", {kVocabulary, kWidth}, small), ids);
  const rk::Tensor is_padding = rk::cast(rk::equal(ids, kPad), rk::DType::kFloat32);
  const auto normalize = [](const rk::Tensor& x) { return rk::layers::layer_normalization(x, {.epsilon = 1e-6}); };
  const auto drop = [&](const rk::Tensor& x) { return training ? rk::dropout(x, 0.1) : x; };

  rk::Tensor x = normalize(words + rk::get_variable("places", {kLength, kWidth}, small));
  for (int i = 0; i < kLayers; ++i) {
    const rk::VariableScope layer("layer_" + std::to_string(i));
    x = normalize(x + drop(attend(x, is_padding)));
    const rk::Tensor wide = rk::layers::dense(x, 2 * kWidth, {.activation = rk::gelu, .name = "wide"});
    x = normalize(x + drop(rk::layers::dense(wide, kWidth, {.name = "narrow"})));
  }
  return x;
}

// Adam without its bias correction, and with a weight decay that spares biases and normalization.
rk::Tensors adamw(const rk::VariableUpdate& step) {
  const rk::Tensor gradient = step.gradient.dense();
  const rk::Variable &m = step.slots.at("m"), &v = step.slots.at("v");
  const rk::Tensor mean = 0.9 * m.read() + 0.1 * gradient, power = 0.999 * v.read() + 0.001 * rk::square(gradient);
  rk::Tensor move = mean / (rk::sqrt(power) + 1e-6);
  if (step.variable.shape().rank() > 1) move += 0.01 * step.variable.read();
  return {m.assign(mean), v.assign(power), step.variable.assign_sub(step.learning_rate * move)};
}

rk::Tensor train_op(const rk::Tensor& loss, int64_t steps) {
  const rk::Schedule rate = rk::warm_up(steps / 10, rk::polynomial_decay(0.001, steps, {.end_learning_rate = 0}));
  const tpu::CrossShardOptimizer optimizer(rk::CustomOptimizer({"AdamW", rate, {{"m", 0}, {"v", 0}}, adamw}));
  return optimizer.apply_gradients(rk::clip_by_global_norm(rk::Optimizer::compute_gradients(loss), 1),
                                   rk::global_step());
}

rk::Metrics metric_fn(const rk::Tensor& labels, const rk::Tensor& logits) {
  return {{"accuracy", rk::metrics::accuracy(labels, rk::argmax(logits, 1))}};
}

// The word is read off the masked place, and the topic off the first.
tpu::TPUEstimatorSpec model_fn(const rk::Nest& features, const rk::Nest&, rk::Mode mode, const rk::HParams& params) {
  const auto task = params.get<std::string>("task");
  const rk::Tensor ids = features.at("input_ids");
  const rk::Tensor is_read = rk::cast(rk::equal(ids, task == "word" ? kMask : kStart), rk::DType::kFloat32);
  const rk::Tensor pooled = rk::einsum("bl,blw->bw", {is_read, encode(ids, mode == rk::Mode::kTrain)});
  const rk::Tensor logits = rk::layers::dense(pooled, task == "word" ? kVocabulary : kTopics, {.name = task});

  tpu::TPUEstimatorSpec spec{.predictions = {{"probabilities", rk::softmax(logits)}}};
  spec.scaffold_fn = [checkpoint = params.get("init_checkpoint", "")] {
    if (!checkpoint.empty()) rk::init_from_checkpoint(checkpoint, {{"bert/", "bert/"}});
    return rk::Scaffold();
  };
  if (mode == rk::Mode::kPredict) return spec;
  spec.loss = rk::losses::sparse_softmax_cross_entropy(features.at(task), logits);
  if (mode == rk::Mode::kEval) spec.eval_metrics = {metric_fn, features.at(task), logits};
  if (mode == rk::Mode::kTrain) spec.train_op = train_op(spec.loss, params.get<int64_t>("steps"));
  return spec;
}

tpu::TPUEstimator trained(const std::string& folder, const std::string& file, const rk::HParams& params) {
  tpu::TPUEstimator model(model_fn, {.model_dir = folder,
                                     .config = {{.iterations_per_loop = 100}, {.tf_random_seed = 1}},
                                     .params = params,
                                     .use_tpu = false,
                                     .train_batch_size = 32,
                                     .eval_batch_size = 100,
                                     .predict_batch_size = 64});
  model.train(sentences(file), {.max_steps = params.get<int64_t>("steps")});
  return model;
}

int main() {
  write_sentences("corpus.tfrecord", 5000);
  write_sentences("labelled.tfrecord", 32);
  write_sentences("test.tfrecord", 500);
  const rk::InputFn test = sentences("test.tfrecord");

  // Guessing among all words has a loss of 3.18, and knowing the topic one of 2.49.
  const rk::Estimator bert = trained("bert", "corpus.tfrecord", {{"task", "word"}, {"steps", 400}});
  expect("loss on masked words", bert.evaluate(test).at("loss"), 2.3, 2.8);

  rk::HParams params{{"task", "topic"}, {"steps", 30}};
  const double fresh = trained("fresh", "labelled.tfrecord", params).evaluate(test).at("accuracy");
  params.set("init_checkpoint", bert.model_dir());
  const rk::Estimator tuned = trained("tuned", "labelled.tfrecord", params);
  const double accuracy = tuned.evaluate(test).at("accuracy");
  expect("accuracy from 32 labelled sentences", accuracy, 0.9, 1);
  expect("gained by pre-training", accuracy - fresh, 0.01, 1);
  expect("predictions in whole batches", static_cast<double>(std::ranges::distance(tuned.predict(test))), 448, 448);
}
