// How heads are used and misused. ./run parity checks their numbers against TF's.
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Key;

// A user's head, which gets its weights, reduction and "average_loss" from the base.
class MedianHead : public WeightedHead {
 public:
  MedianHead() : WeightedHead(1, {.name = "median"}) {}

  [[nodiscard]] Nest predictions(const Nest& logits) const override { return checked_logits(logits); }

 private:
  [[nodiscard]] Tensor example_losses(const Tensor& labels, const Tensor& logits) const override {
    return maximum(labels - logits, logits - labels);
  }
};

class HeadTest : public testing::Test {
 protected:
  InputFn input(const Nest& labels, int64_t epochs = 1) const {
    return [=, rows = Nest::tuple({{{"x", x}}, labels})] {
      return Dataset::from_tensor_slices(rows).repeat(epochs).batch(20);
    };
  }

  EvaluateResult fit(const Estimator& model, const Nest& labels) const {
    model.train(input(labels, 30));
    return model.evaluate(input(labels));
  }

  EstimatorOptions folder() { return {scratch_.path(std::to_string(folders_++)), {.tf_random_seed = 1}}; }

  const Tensor x = seeded({200, 2}, 1), first = slice(x, 1, 0, 1);
  const FeatureColumns columns = {numeric_column("x", {.shape = {2}})};

 private:
  Scratch scratch_;
  int folders_ = 0;
};

TEST_F(HeadTest, AModelFunctionLeavesTheRestToItsHead) {
  const BinaryClassHead head({.thresholds = {0.25}, .name = "up"});
  const auto model_fn = [&](const Nest& features, const Nest& labels, Mode mode, const HParams&) {
    const Tensor logits = layers::dense(features.at("x"), head.logits_dimension());
    return head.create_estimator_spec(
        features, mode, logits, labels,
        {.optimizer = Adagrad({.learning_rate = 1}), .regularization_losses = {Tensor(0.25), Tensor(0.5)}});
  };
  const EvaluateResult result = fit(Estimator(model_fn, folder()), greater(first, 0));
  EXPECT_EQ(result.global_step, 300);
  EXPECT_GT(result.at("accuracy/up"), 0.95);
  EXPECT_EQ(result.at("recall/positive_threshold_0.25/up"), 1);
  EXPECT_EQ(result.at("regularization_loss/up"), 0.75);
  EXPECT_NEAR(result.at("loss"), result.at("average_loss/up") + 0.75, 1e-6);
}

TEST_F(HeadTest, SeveralHeadsShareOneModel) {
  const MultiHead head({MultiLabelHead(2, {.classes_for_class_based_metrics = {1}, .name = "signs"}), MedianHead()},
                       {.head_weights = {1, 2}});
  const Nest labels = {{"signs", greater(x, 0)}, {"median", first * 3}};
  const DNNEstimator model(head, {{16}, columns, Adagrad({.learning_rate = 0.2})}, folder());
  const EvaluateResult result = fit(model, labels);
  EXPECT_GT(result.at("auc/class1/signs"), 0.99);
  EXPECT_LT(result.at("average_loss/median"), 0.2);
  EXPECT_NEAR(result.at("loss"), result.at("loss/signs") + 2 * result.at("loss/median"), 1e-6);
  EXPECT_THAT((*model.predict(input(labels)).begin()).keys(),
              ElementsAre("median", "signs/classes", "signs/logits", "signs/probabilities"));
}

TEST_F(HeadTest, ReadyMadeModelsTakeAnyHead) {
  const Optimizer fast = Ftrl({.learning_rate = 1});
  const EvaluateResult counts = fit(LinearEstimator(PoissonRegressionHead(), {columns, fast}, folder()), exp(first));
  EXPECT_NEAR(counts.at("prediction/mean"), counts.at("label/mean"), 0.01);
  const DNNLinearCombinedEstimator shares(LogisticRegressionHead(), {columns, fast, columns, Adagrad(), {2}}, folder());
  EXPECT_NEAR(fit(shares, sigmoid(first + 1)).at("prediction/mean"), reduce_mean(sigmoid(first + 1)).item<float>(),
              0.01);
}

TEST_F(HeadTest, ABaselineLearnsOnlyTheLabels) {
  const BaselineRegressor mean({}, {.label_dimension = 2}, folder());
  fit(mean, x + constant<float>({1, -1}));
  EXPECT_THAT(floats(mean.get_variable_value("baseline/bias")),
              near(floats(reduce_mean(x, {.axis = {0}}) + constant<float>({1, -1})), 0.05));
  const EvaluateResult guess = fit(BaselineClassifier({}, {}, folder()), greater(first, 0.5));
  EXPECT_EQ(guess.at("accuracy"), guess.at("accuracy_baseline"));
  EXPECT_THAT(fit(BaselineEstimator(MedianHead(), {}, folder()), first).metrics, Contains(Key("average_loss/median")));
}

// As TensorFlow 2.15's heads have them.
TEST(Head, ExportOutputsHaveTensorFlowsKeys) {
  const auto outputs_of = [](const Head& head) {
    const Tensor logits = seeded({5, head.logits_dimension()}, 1);
    return head.create_estimator_spec({}, Mode::kPredict, logits).export_outputs;
  };
  const ExportOutputs binary = outputs_of(BinaryClassHead({.label_vocabulary = {"no", "yes"}}));
  EXPECT_THAT(binary, ElementsAre(Key("classification"), Key("predict"), Key("regression"), Key("serving_default")));
  const Nest& predictions = std::get<PredictOutput>(binary.at("predict")).outputs;
  const auto& [scores, classes] = std::get<ClassificationOutput>(binary.at("serving_default"));
  EXPECT_EQ(floats(scores), floats(predictions.at("probabilities")));
  EXPECT_THAT(gather(classes, 4).to_vector<std::string>(), ElementsAre("no", "yes"));
  EXPECT_EQ(floats(std::get<RegressionOutput>(binary.at("regression")).value), floats(predictions.at("logistic")));

  for (const ExportOutputs& outputs : {outputs_of(MultiClassHead(3)), outputs_of(MultiLabelHead(3))}) {
    EXPECT_THAT(outputs, ElementsAre(Key("classification"), Key("predict"), Key("serving_default")));
    EXPECT_EQ(std::get<ClassificationOutput>(outputs.at("classification")).classes.shape(), Shape({5, 3}));
  }
  const ExportOutputs counts = outputs_of(PoissonRegressionHead());
  EXPECT_THAT(counts, ElementsAre(Key("predict"), Key("regression"), Key("serving_default")));
  EXPECT_THAT(floats(std::get<RegressionOutput>(counts.at("serving_default")).value),
              near(floats(exp(seeded({5, 1}, 1)))));

  const ExportOutputs both = outputs_of(MultiHead({RegressionHead({.name = "price"}), MedianHead()}));
  EXPECT_THAT(both, ElementsAre(Key("median"), Key("median/predict"), Key("predict"), Key("price"),
                                Key("price/predict"), Key("price/regression"), Key("serving_default")));
  EXPECT_TRUE(std::holds_alternative<RegressionOutput>(both.at("serving_default")));
  EXPECT_THAT(std::get<PredictOutput>(both.at("predict")).outputs.keys(), ElementsAre("median", "price/predictions"));
}

TEST(Head, ListedLabelsAreMultiHotOnes) {
  const Tensor logits = seeded({3, 3}, 2), splits = constant<int64_t>({0, 3, 3, 4});
  const MultiLabelHead by_id(3), by_name(3, {.label_vocabulary = {"a", "b", "c"}});
  const auto loss = [&](const Head& head, const Nest& labels) { return head.loss(labels, logits).item<float>(); };
  const float expected = loss(by_id, constant<int32_t>({1, 0, 1, 0, 0, 0, 0, 1, 0}, {3, 3}));
  EXPECT_EQ(loss(by_id, RaggedTensor{constant<int32_t>({2, 0, 2, 1}), splits}), expected);
  EXPECT_EQ(loss(by_name, RaggedTensor{constant<std::string>({"c", "a", "c", "b"}), splits}), expected);
  EXPECT_EQ(loss(by_name, constant<std::string>({"a", "c", "", "", "b", ""}, {3, 2})), expected);
  EXPECT_TRUE(throws([&] { loss(by_id, RaggedTensor{constant<int32_t>({0, 1, 2, 3}), splits}); }, {"label 3"}));
  EXPECT_TRUE(throws([&] { loss(by_id, ones({3, 3}) * 2); }, {"label 2", "RaggedTensor"}));
}

TEST(Head, EachPositionOfASequenceIsAnExample) {
  const MultiClassHead head(3, {.weight_column = "mask"});
  const Tensor logits = seeded({2, 2, 3}, 3), tags = constant<int64_t>({0, 2, 1, 1}, {2, 2});
  const Tensor mask = constant<float>({1, 1, 1, 0}, {2, 2});
  EXPECT_EQ(head.loss(tags, logits, {{"mask", mask}}).item<float>(),
            head.loss(reshape(tags, {4}), reshape(logits, {4, 3}), {{"mask", reshape(mask, {4})}}).item<float>());
  EXPECT_EQ(head.predictions(logits).at("classes").tensor().shape(), (Shape{2, 2, 1}));
  EXPECT_TRUE(throws([&] { (void)head.loss(reshape(tags, {4}), logits, {{"mask", mask}}); }, {"[4]", "[2, 2]"}));
}

TEST(Head, WrongOptionsAreRefused) {
  EXPECT_TRUE(throws([] { MultiClassHead{2}; }, {"BinaryClassHead"}));
  EXPECT_TRUE(throws([] { MultiLabelHead{0}; }, {"from 2", "not 0"}));
  EXPECT_TRUE(throws([] { BinaryClassHead({.thresholds = {1}}); }, {"threshold is 1"}));
  EXPECT_TRUE(throws([] { MultiLabelHead(2, {.classes_for_class_based_metrics = {2}}); }, {"has 2", "0 to 1"}));
  EXPECT_TRUE(throws(
      [] { MultiLabelHead(2, {.label_vocabulary = {"cat", "dog"}, .classes_for_class_based_metrics = {"dgo"}}); },
      {"Did you mean \"dog\""}));
  EXPECT_TRUE(throws([] { MultiHead({MedianHead(), RegressionHead()}); }, {"Head 2", "no name"}));
  EXPECT_TRUE(throws([] { MultiHead({MedianHead(), MedianHead()}); }, {"two heads named \"median\""}));
  EXPECT_TRUE(throws([] { MultiHead({MedianHead()}, {{1, 2}}); }, {"1 heads and 2 head_weights"}));
}

TEST(Head, WhatDoesNotFitIsNamed) {
  const Tensor column = zeros({4, 1});
  const MultiHead both({MedianHead(), RegressionHead({.name = "mean"})});
  const RegressionHead reduced({.loss_fn = [](const Tensor&, const Tensor& logits) { return reduce_sum(logits); }});
  EXPECT_TRUE(throws([&] { (void)MultiClassHead(3).predictions(column); }, {"[batch, 3]", "[4, 1]"}));
  EXPECT_TRUE(throws([&] { (void)both.predictions(column); }, {"\"median_mean\"", "[batch, 2]"}));
  EXPECT_TRUE(throws([&] { (void)both.predictions({{"median", column}}); }, {"no logits for the head \"mean\""}));
  EXPECT_TRUE(throws([&] { (void)both.loss(column, zeros({4, 2})); }, {"labels as a map"}));
  EXPECT_TRUE(throws([&] { (void)reduced.loss(column, column); }, {"loss_fn", "Do not reduce"}));
  EXPECT_TRUE(throws([&] { (void)PoissonRegressionHead().loss(column - 1, column); }, {"-1 is not a count"}));
  EXPECT_TRUE(throws([&] { (void)RegressionHead().create_estimator_spec({}, Mode::kTrain, column, column); },
                     {"optimizer or a train_op_fn", "neither"}));
}

}  // namespace
}  // namespace reckon
