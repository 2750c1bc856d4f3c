// That the models learn, and say what is wrong. ./run parity checks their numbers against TF's.
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::Key;

class ModelsTest : public testing::Test {
 protected:
  ModelsTest() {
    for (const float x : floats(x_)) {
      colors_.emplace_back(colors_.size() % 2 == 0 ? "red" : "blue");
      scores_.push_back(x + (colors_.back() == "red" ? 0.5F : -0.5F));
    }
  }

  // Batches whose labels are `label_of` the score, which adds a number and a color's effect.
  InputFn input(const std::function<Tensor(const Tensor&)>& label_of, int64_t epochs = 1) {
    const Nest features = {{"x", x_}, {"color", constant(colors_)}, {"weight", cast(greater(x_, 0), DType::kFloat32)}};
    return [=, rows = Nest::tuple({features, label_of(constant(scores_))})] {
      return Dataset::from_tensor_slices(rows).repeat(epochs).batch(20);
    };
  }

  EvaluateResult fit(const Estimator& model, const std::function<Tensor(const Tensor&)>& label_of) {
    model.train(input(label_of, 40));
    return model.evaluate(input(label_of));
  }

  EstimatorOptions folder() { return {scratch_.path(std::to_string(folders_++)), {.tf_random_seed = 1}}; }

  static Tensor sign(const Tensor& score) { return greater(score, 0); }
  static Tensor third(const Tensor& score) { return cast(score + 1.5, DType::kInt64); }
  static Tensor pair(const Tensor& score) { return concat({expand_dims(score, 1), expand_dims(-score, 1)}, 1); }

  FeatureColumn color = categorical_column_with_vocabulary_list("color", {"red", "blue"});
  LinearOptions linear{{numeric_column("x"), color}, Ftrl({.learning_rate = 1})};
  DNNOptions dnn{{16}, {numeric_column("x"), embedding_column(color, 2)}, Adagrad({.learning_rate = 0.2})};
  DNNLinearCombinedOptions both{linear.feature_columns, linear.optimizer, dnn.feature_columns, dnn.optimizer, {8}};

 private:
  Scratch scratch_;
  int folders_ = 0;
  Tensor x_ = seeded({200}, 1);
  std::vector<std::string> colors_;
  std::vector<float> scores_;
};

TEST_F(ModelsTest, NetworksServeAModelFunctionOfOnesOwn) {
  const auto model_fn = [&](const Nest& features, const Nest& labels, Mode mode) {
    const Network network = build_network(features, mode, 1, both);
    return BinaryClassHead().create_estimator_spec(features, mode, network.logits, labels,
                                                   {.train_op_fn = network.train_op_fn});
  };
  EXPECT_EQ(fit(Estimator(model_fn, folder()), sign).metrics,
            fit(DNNLinearCombinedClassifier(both, {}, folder()), sign).metrics);

  const Graph graph;
  const Graph::Scope building(graph);
  dnn_logits({{"x", zeros({1})}}, Mode::kEval, 1, {.feature_columns = {numeric_column("x")}});
  EXPECT_EQ(trainable_variables().front().name(), "logits/kernel");
}

TEST_F(ModelsTest, ClassifiersLearn) {
  EXPECT_GT(fit(LinearClassifier(linear, {}, folder()), sign).at("auc"), 0.99);
  EXPECT_GT(fit(DNNClassifier(dnn, {.n_classes = 3}, folder()), third).at("accuracy"), 0.9);
  EXPECT_GT(fit(DNNLinearCombinedClassifier(both, {}, folder()), sign).at("accuracy"), 0.95);
}

TEST_F(ModelsTest, RegressorsLearn) {
  EXPECT_LT(fit(LinearRegressor(linear, {.label_dimension = 2}, folder()), pair).at("average_loss"), 1e-3);
  EXPECT_LT(fit(DNNRegressor(dnn, {}, folder()), negative).at("average_loss"), 1e-2);
  EXPECT_LT(fit(DNNLinearCombinedRegressor(both, {}, folder()), negative).at("average_loss"), 1e-2);
}

TEST_F(ModelsTest, ABinaryClassifierHasTensorFlowsKeysAndTypes) {
  const auto word = [](const Tensor& score) {
    return gather(constant<std::string>({"no", "yes"}), cast(sign(score), DType::kInt64));
  };
  const LinearClassifier model(linear, {.label_vocabulary = {"no", "yes"}}, folder());
  EXPECT_THAT(fit(model, word).metrics,
              ElementsAre(Key("accuracy"), Key("accuracy_baseline"), Key("auc"), Key("auc_precision_recall"),
                          Key("average_loss"), Key("label/mean"), Key("loss"), Key("precision"), Key("prediction/mean"),
                          Key("recall")));
  const Nest row =
      *model.predict([] { return Nest{{"x", constant<float>({5})}, {"color", constant<std::string>({"red"})}}; })
           .begin();
  EXPECT_THAT(row.keys(), ElementsAre("all_class_ids", "all_classes", "class_ids", "classes", "logistic", "logits",
                                      "probabilities"));
  EXPECT_THAT(strings(row.at("classes")), ElementsAre("yes"));
  EXPECT_THAT(strings(row.at("all_classes")), ElementsAre("no", "yes"));
  EXPECT_EQ(row.at("class_ids").tensor().dtype(), DType::kInt64);
  EXPECT_EQ(row.at("all_class_ids").tensor().dtype(), DType::kInt32);
}

TEST_F(ModelsTest, AnExampleOfWeightZeroCountsForNothing) {
  const auto is_weighted = [](const Tensor&) { return cast(greater(seeded({200}, 1), 0), DType::kFloat32); };
  for (const WeightColumn& weight : {WeightColumn("weight"), WeightColumn(numeric_column("weight"))}) {
    const EvaluateResult result = fit(LinearRegressor(linear, {.weight_column = weight}, folder()), is_weighted);
    EXPECT_EQ(result.at("label/mean"), 1);
    EXPECT_LT(result.at("average_loss"), 1e-3);
  }
}

TEST_F(ModelsTest, DropoutActsInTrainingOnly) {
  const DNNRegressor plain(dnn, {}, folder());
  dnn.dropout = 0.5;
  const DNNRegressor dropping(dnn, {}, folder());
  const double loss = fit(dropping, negative).at("loss");
  EXPECT_NE(fit(plain, negative).at("loss"), loss);
  EXPECT_EQ(plain.evaluate(input(negative), {.checkpoint_path = dropping.model_dir()}).at("loss"), loss);
}

TEST_F(ModelsTest, EveryModelTrainsASharedEmbedding) {
  const FeatureColumns shared = shared_embedding_columns({color}, 2, {.initializer = constant_initializer(0.5)});
  const auto trains = [&](const Estimator& model) {
    model.train(input(negative));
    return floats(model.get_variable_value("color_shared_embedding")) != std::vector<float>(4, 0.5);
  };
  EXPECT_TRUE(trains(DNNRegressor({{4}, shared}, {}, folder())));
  EXPECT_TRUE(trains(LinearRegressor({shared}, {}, folder())));
  const DNNLinearCombinedRegressor combined({shared, Ftrl(), shared, Adagrad(), {4}}, {}, folder());
  EXPECT_TRUE(trains(combined));
  EXPECT_THAT(combined.get_variable_names(), testing::Contains("training/Adagrad/color_shared_embedding/accumulator"));
}

TEST_F(ModelsTest, BadLabelsAreNamed) {
  const auto word = [](const Tensor& score) { return broadcast_like("maybe", score); };
  EXPECT_TRUE(throws([&] { fit(LinearClassifier(linear, {}, folder()), third); }, {"label 2", "n_classes"}));
  EXPECT_TRUE(
      throws([&] { fit(LinearClassifier(linear, {.n_classes = 3}, folder()), sigmoid); }, {"label 0.", "class id"}));
  EXPECT_TRUE(throws([&] { fit(LinearClassifier(linear, {}, folder()), word); }, {"label_vocabulary"}));
  EXPECT_TRUE(throws([&] { fit(LinearClassifier(linear, {.label_vocabulary = {"no", "yes"}}, folder()), word); },
                     {"\"maybe\"", "no, yes"}));
  EXPECT_TRUE(throws([&] { fit(LinearRegressor(linear, {}, folder()), pair); }, {"[?, 2]", "label_dimension"}));
}

TEST_F(ModelsTest, WrongOptionsAreRefusedByTheConstructor) {
  EXPECT_TRUE(throws([&] { DNNClassifier({{4}, {color}}, {}, folder()); },
                     {"\"color\" is categorical", "embedding or an indicator"}));
  EXPECT_TRUE(throws([&] { LinearClassifier(linear, {.n_classes = 3, .label_vocabulary = {"a", "b"}}, folder()); },
                     {"n_classes is 3"}));
  EXPECT_TRUE(throws([&] { DNNLinearCombinedRegressor({.dnn_feature_columns = dnn.feature_columns}, {}, folder()); },
                     {"dnn_hidden_units"}));
  EXPECT_TRUE(throws([&] { LinearRegressor({}, {}, folder()); }, {"at least one feature column"}));
}

}  // namespace
}  // namespace reckon
