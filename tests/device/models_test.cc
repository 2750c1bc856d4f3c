// Whole models, from training to serving.
#include "../../bench/networks.h"
#include "device/harness.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::IsSubsetOf;
using testing::IsSupersetOf;

Dataset customers() {
  const EagerScope eager;
  const Tensor x = seeded({96}, 1), ids = cast(seeded({96, 3}, 2) * 10, DType::kInt64);
  const Tensor color = gather(constant<std::string>({"red", "blue", ""}), floor_mod(range(96), 3));
  const Nest features = {{"x", x}, {"color", color}, {"items", maximum(ids, -1)}};
  return Dataset::from_tensor_slices(Nest::tuple({features, greater(x, 0)})).batch(20);
}

Estimator wide_and_deep(const EstimatorOptions& options) {
  const FeatureColumn color = categorical_column_with_hash_bucket("color", 20);
  const FeatureColumn items = categorical_column_with_identity("items", 10);
  return DNNLinearCombinedClassifier(
      {.linear_feature_columns = {numeric_column("x"), color, crossed_column({"color", items}, 50)},
       .dnn_feature_columns = {numeric_column("x"), embedding_column(color, 2), embedding_column(items, 3),
                               indicator_column(items)},
       .dnn_optimizer = Adagrad({0.1}),
       .dnn_hidden_units = {8, 4},
       .dnn_dropout = 0.2,
       .batch_norm = true},
      {}, options);
}

Tensor first_logits(const Estimator& model) {
  return (*model.predict(customers, {.yield_single_examples = false}).begin()).at("logits");
}

TEST_P(OnDevice, AReadyMadeModelTrainsResumesEvaluatesAndPredictsAsOnTheCpu) {
  const Estimator expected = wide_and_deep(estimating_on(Device())), actual = wide_and_deep(estimating_on(device()));
  for (const Estimator& model : {expected, actual, expected, actual}) model.train(customers);
  EXPECT_TRUE(alike(actual, expected));
  EXPECT_NEAR(actual.evaluate(customers).at("loss"), expected.evaluate(customers).at("loss"), 1e-4);
  EXPECT_TRUE(alike(first_logits(actual), first_logits(expected)));
  EXPECT_THAT(ops_on(device()), IsSupersetOf({"ResourceGather", "FusedMatMul", "ApplySparse", "ApplyDense"}));
  for (const char* op : {"MatMul", "FusedMatMul", "ResourceGather", "SegmentSum", "ApplySparse", "ApplyDense"}) {
    EXPECT_THAT(ops_on(Device()), testing::Not(Contains(op)));
  }

  EstimatorOptions same_folder = estimating_on(Device());
  same_folder.model_dir = actual.model_dir();
  EXPECT_TRUE(alike(first_logits(wide_and_deep(same_folder)), first_logits(expected)));
}

// The last batch has one row, so the second replica sits it out.
TEST_P(OnDevice, MirroredDevicesTrainAsMirroredCpusDoAndKeepTheirGradients) {
  REQUIRE_DEVICES(GetParam(), 2)
  const auto train_on = [&](const Device& first, const Device& second) {
    EstimatorOptions options = estimating_on(first);
    options.config.train_distribute = options.config.eval_distribute =
        MirroredStrategy({format_as(first), format_as(second)});
    const Estimator model = wide_and_deep(options);
    model.train([] { return customers().unbatch().take(81).batch(20); });
    return model;
  };
  const Estimator expected = train_on(Device(), {Device::Kind::kCpu, 1}), actual = train_on(device(0), device(1));
  EXPECT_TRUE(alike(actual, expected));
  EXPECT_NEAR(actual.evaluate(customers).at("loss"), expected.evaluate(customers).at("loss"), 1e-4);
  EXPECT_THAT(ops_on(device(0)), IsSupersetOf({"SumAcrossDevices", "ApplyDense", "ApplySparse"}));
  EXPECT_THAT(ops_on(device(1)), IsSupersetOf({"FusedMatMul", "SegmentSum"}));
}

TEST_P(OnDevice, NetworksTrainAsOnTheCpuAndLeaveItOnlyTheirBookkeeping) {
  for (auto [name, network] : networks::all(16)) {
    network.optimizer = Momentum();  // Adam would blow up the rounding of a gradient that should be 0.
    const auto input = [batch = network.batch(6)] { return Dataset::from_tensors(batch).repeat(3); };
    const Estimator expected(network, estimating_on(Device())), actual(network, estimating_on(device()));
    expected.train(input);
    actual.train(input);
    EXPECT_TRUE(alike(actual, expected)) << name;
  }
  // The variable is the global step.
  EXPECT_THAT(ops_on(Device()), IsSubsetOf({"IteratorGetNext", "ReadVariableOp", "AssignAddVariableOp", "ScalarSummary",
                                            "MergeSummary"}));
}

TEST_P(OnDevice, AnExportOfAModelThatWasTrainedThereServesOnTheCpu) {
  const networks::Network network = networks::dense(16);
  const Nest batch = network.batch(4);
  const Estimator model(network, estimating_on(device()));
  model.train([&] { return Dataset::from_tensors(batch).repeat(2); });
  const auto receiver = [] {
    const Tensor x = placeholder(DType::kFloat32, {-1, 16});
    return ServingInputReceiver{x, x};
  };
  const Predictor served(model.export_saved_model(model.model_dir() + "/export", receiver));
  const Nest direct =
      *model.predict([&] { return Dataset::from_tensors(batch); }, {.yield_single_examples = false}).begin();
  EXPECT_TRUE(alike(served(batch.at(0)).flatten()[0], direct));
}

}  // namespace
}  // namespace reckon
