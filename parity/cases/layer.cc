// Layers, and whole networks after some steps of training.
#include "harness.h"
#include "reckon/reckon.h"

namespace reckon::parity {
namespace {

using namespace layers;  // NOLINT(google-build-using-namespace)

constexpr auto kFirst = DataFormat::kChannelsFirst;

// Weights that TF can make too.
Tensor wave(const Shape& shape, DType dtype) {
  return reshape(0.3 * sin(1.7 * cast(range(shape.num_elements()), dtype) + 1), shape);
}

Nest by_name(const Variables& variables, const std::function<Tensor(const Variable&)>& value) {
  Nest values;
  for (const Variable& variable : variables) values.set(variable.name(), value(variable));
  return values;
}

Tensor resnet(const Tensor& images, bool training) {
  const auto convolve = [](const Tensor& x, int filters, int stride) {
    return layers::conv2d(x, filters, 3,
                          {.strides = stride,
                           .padding = Padding::kSame,
                           .use_bias = false,
                           .kernel_initializer = wave,
                           .kernel_regularizer = l2_regularizer(0.01)});
  };
  const auto activate = [=](const Tensor& x) {
    return relu(batch_normalization(x, {.momentum = 0.8, .training = training}));
  };
  Tensor x = convolve(images, 3, 2);
  x = x + convolve(activate(x), 3, 1);
  return dense(flatten(average_pooling2d(activate(x), 2)), 3, {.kernel_initializer = wave});
}

Tensor bert(const Tensor& tokens, bool /*training*/) {
  const VariableScope scope("encoder");
  Tensor x = embedding_lookup(get_variable("words", {7, 8}, {.initializer = wave}), tokens);
  x = x + get_variable("places", {5, 8}, {.initializer = wave});
  const Tensors qkv = split(reshape(dense(x, 24, {.kernel_initializer = wave}), {-1, 5, 6, 4}), 3, 2);
  const Tensor padding = strided_slice(cast(equal(tokens, 0), DType::kFloat32), {kAll, kNewAxis, kNewAxis});
  const Tensor attention = softmax(einsum("bqhd,bkhd->bhqk", {qkv[0], qkv[1]}) / 2 - 1e4 * padding);
  x = layer_normalization(x + reshape(einsum("bhqk,bkhd->bqhd", {attention, qkv[2]}), {-1, 5, 8}));
  return dense(strided_slice(dense(x, 8, {.activation = gelu, .kernel_initializer = wave}), {kAll, 0}), 3,
               {.kernel_initializer = wave});
}

using Network = Tensor (*)(const Tensor& inputs, bool training);

// The weights and moving averages after ten steps.
Nest trained(Network network, const Tensor& inputs, const Tensor& labels) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Tensor logits = network(inputs, /*training=*/true);
  const Tensor loss = losses::sparse_softmax_cross_entropy(labels, logits) + losses::get_regularization_loss();
  const Variables model = global_variables();
  const Gradients clipped = clip_by_global_norm(Optimizer::compute_gradients(loss), 1.0);
  const ControlDependencies after(get_collection(kUpdateOps));
  const Tensor step = Momentum({.learning_rate = polynomial_decay(0.1, 20)}).apply_gradients(clipped, global_step());
  Session session(graph);
  session.initialize_variables();
  for (int i = 0; i < 10; ++i) session.run(step);
  return by_name(model, [&](const Variable& variable) { return session.get_value(variable); });
}

Nest exported(Network network, const Tensor& inputs, const Tensor& labels) {
  const Estimator model([=](const Nest& features, const Nest& ids, Mode mode) -> EstimatorSpec {
    const Tensor logits = network(features.at("x"), mode == Mode::kTrain);
    if (mode == Mode::kPredict) return {.predictions = {{"logits", logits}, {"classes", argmax(logits, 1)}}};
    const Tensor loss = losses::sparse_softmax_cross_entropy(ids, logits);
    const ControlDependencies after(get_collection(kUpdateOps));
    return {.loss = loss, .train_op = Momentum({.learning_rate = 0.05}).minimize(loss, global_step())};
  });
  const Nest features{{"x", inputs}};
  model.train([&] { return Nest::tuple({features, labels}); }, {.steps = 10});
  const std::string folder = model.export_saved_model("networks", build_raw_serving_input_receiver_fn(features));
  for (const int rows : {0, 1, 3}) compare_call(folder, kDefaultSignatureKey, {{"x", slice(inputs, 0, 0, rows)}});
  return {};
}

Nest moving_averages(const Tensor& x, int64_t axis) {
  BatchNormalization layer({.axis = axis, .momentum = 0.5});
  layer(x, /*training=*/true);
  return Nest::tuple({layer(x), by_name(layer.variables(), &Variable::read)});
}

const Family kFamily("layer", [] {
  return Cases{
      {"dense_on_sequences",
       {noise({2, 3, 4})},
       [](In x) { return Dense(5, {.activation = tanh, .kernel_initializer = wave, .bias_initializer = wave})(x[0]); }},
      {"conv1d",
       {noise({2, 9, 3})},
       [](In x) {
         return Conv1D(
             4, 2,
             {.strides = 2, .padding = Padding::kSame, .kernel_initializer = wave, .bias_initializer = wave})(x[0]);
       }},
      {"conv1d_channels_first",
       {noise({2, 3, 9})},
       [](In x) {
         return Conv1D(
             4, 3,
             {.data_format = kFirst, .dilation_rate = 2, .kernel_initializer = wave, .bias_initializer = wave})(x[0]);
       }},
      {"conv2d_channels_first",
       {noise({2, 3, 6, 5})},
       [](In x) {
         return Conv2D(4, {3, 2},
                       {.strides = {2, 1},
                        .padding = Padding::kSame,
                        .data_format = kFirst,
                        .activation = relu,
                        .kernel_initializer = wave,
                        .bias_initializer = wave})(x[0]);
       }},
      {"pooling1d",
       {noise({2, 7, 3})},
       [](In x) { return tuple_of({MaxPooling1D()(x[0]), AveragePooling1D(3, {2, Padding::kSame})(x[0])}); }},
      {"pooling2d",
       {noise({2, 5, 6, 3})},
       [](In x) {
         return tuple_of({MaxPooling2D({3, 2}, {1})(x[0]), AveragePooling2D(2, {.padding = Padding::kSame})(x[0])});
       }},
      {"global_pooling",
       {noise({2, 3, 4, 5})},
       [](In x) { return tuple_of({global_average_pooling(x[0], kFirst), global_max_pooling(x[0])}); }},
      {"flatten", {noise({2, 3, 4, 5})}, [](In x) { return tuple_of({Flatten()(x[0]), Flatten(kFirst)(x[0])}); }},
      {"embedding",
       {ints({1, 0, 4, 4, 2, 3}, {3, 2})},
       [](In x) { return Embedding(5, 3, {.embeddings_initializer = wave})(x[0]); }},
      {"embedding_lookup_max_norm",
       {longs({1, 0, 4})},
       [](In x) { return embedding_lookup(Variable(wave({5, 3}, DType::kFloat32)), x[0], 0.35); }},
      {"batch_normalization",
       {noise({4, 3, 2})},
       [](In x) {
         return BatchNormalization({.axis = 1, .beta_initializer = wave, .gamma_initializer = wave})(x[0], true);
       }},
      {"frozen_batch_normalization",
       {noise({4, 3})},
       [](In x) { return BatchNormalization({.center = false, .scale = false, .trainable = false})(x[0], true); }},
      {"moving_averages_of_rows",
       {noise({4, 3})},
       [](In x) { return moving_averages(x[0], -1); },
       Ways::kEagerOnly,
       false},
      {"moving_averages_of_images",
       {noise({2, 3, 2, 2})},
       [](In x) { return moving_averages(x[0], 1); },
       Ways::kEagerOnly,
       false},
      {"layer_normalization",
       {noise({2, 3, 4})},
       [](In x) { return LayerNormalization({.axis = 1, .beta_initializer = wave, .gamma_initializer = wave})(x[0]); }},
      {"trained_resnet",
       {noise({6, 7, 7, 2}), ints({0, 1, 2, 2, 1, 0})},
       [](In x) { return trained(resnet, x[0], x[1]); },
       Ways::kEagerOnly,
       false},
      {"exported_resnet",
       {noise({6, 7, 7, 2}), ints({0, 1, 2, 2, 1, 0})},
       [](In x) { return exported(resnet, x[0], x[1]); },
       Ways::kEagerOnly,
       false},
      {"exported_bert",
       {ints({1, 4, 2, 0, 0, 1, 6, 6, 3, 5, 1, 2, 0, 0, 0}, {3, 5}), ints({2, 0, 1})},
       [](In x) { return exported(bert, x[0], x[1]); },
       Ways::kEagerOnly,
       false},
      {"trained_bert",
       {ints({1, 4, 2, 0, 0, 1, 6, 6, 3, 5, 1, 2, 0, 0, 0}, {3, 5}), ints({2, 0, 1})},
       [](In x) { return trained(bert, x[0], x[1]); },
       Ways::kEagerOnly,
       false},
  };
});

}  // namespace
}  // namespace reckon::parity
