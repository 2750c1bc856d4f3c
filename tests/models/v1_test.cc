// Folders with TF 1's names. ./run parity checks those names, and the numbers, against TF's.
#include <fmt/format.h>

#include <filesystem>

#include "checkpoint/folder.h"
#include "checkpoint/saving.h"
#include "formats/sorted_table.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

using Checkpoint = std::map<std::string, Value>;

class V1Test : public testing::Test {
 protected:
  static Dataset batches() {
    const Nest features = {{"x", seeded({3, 2}, 1)},
                           {"a", constant(std::vector<int64_t>{0, 2, 2})},
                           {"b", constant(std::vector<int64_t>{1, 1, 0})}};
    return Dataset::from_tensors(Nest::tuple({features, constant(std::vector<int64_t>{0, 1, 1})})).repeat();
  }

  EstimatorOptions in(const std::string& folder) const { return {scratch.path(folder), {.tf_random_seed = 1}}; }

  Checkpoint read(const std::string& folder) const {
    const BundleReader bundle(find_checkpoint(scratch.path(folder)));
    Checkpoint tensors;
    for (const auto& [name, entry] : bundle.entries()) tensors[name] = bundle.read(name);
    return tensors;
  }

  void copy(const std::string& from, const std::string& to) const {
    std::filesystem::copy(scratch.path(from), scratch.path(to), std::filesystem::copy_options::recursive);
  }

  Estimator custom(const Optimizer& optimizer, const std::string& folder, const std::string& scope = "") const {
    const auto model_fn = [=](const Nest& features, const Nest&, Mode) {
      const Tensor loss = reduce_sum(square(layers::dense(features.at("x"), 1) - 1));
      const VariableScope around(scope);
      return EstimatorSpec{.loss = loss, .train_op = optimizer.minimize(loss, global_step())};
    };
    return Estimator(model_fn, in(folder));
  }

  Scratch scratch;
  CapturedLog log;
  FeatureColumn x = numeric_column("x", {.shape = {2}});
  FeatureColumn a = categorical_column_with_identity("a", 3);
  FeatureColumn b = categorical_column_with_identity("b", 3);
};

TEST_F(V1Test, TheReadyMadeModelsHaveItsNamesAndItsSummedLoss) {
  const v1::LinearClassifier linear({{a}}, {}, in("linear"));
  linear.train(batches, {.steps = 1});
  EXPECT_THAT(
      linear.get_variable_names(),
      ElementsAre("global_step", "linear/linear_model/a/weights", "linear/linear_model/a/weights/part_0/Ftrl",
                  "linear/linear_model/a/weights/part_0/Ftrl_1", "linear/linear_model/bias_weights",
                  "linear/linear_model/bias_weights/part_0/Ftrl", "linear/linear_model/bias_weights/part_0/Ftrl_1"));
  const EvaluateResult result = linear.evaluate(batches, {.steps = 1});
  EXPECT_NEAR(result.metrics.at("loss"), 3 * result.metrics.at("average_loss"), 1e-6);

  const v1::DNNRegressor dnn({{2}, {x}, v1::AdamOptimizer()}, {}, in("dnn"));
  dnn.train(batches, {.steps = 2});
  EXPECT_THAT(dnn.get_variable_names(), Contains("dnn/logits/bias/t_0/Adam_1"));
  EXPECT_FLOAT_EQ(dnn.get_variable_value("dnn/head/beta1_power").item<float>(), 0.729F);
  EXPECT_EQ(log.text(), "");
}

TEST_F(V1Test, EachOptimizerGoesOnInTheOthersFolderWithItsSlotsAndNames) {
  const std::vector<std::pair<Optimizer, Optimizer>> twins = {
      {SGD({0.1, 0.9}), v1::MomentumOptimizer({0.1})},
      {Adagrad({.learning_rate = 0.1, .epsilon = 0}), v1::AdagradOptimizer({0.1})},
      {Ftrl({0.1}), v1::FtrlOptimizer({0.1})},
      {RMSprop({.epsilon = 1e-10}), v1::RMSPropOptimizer()},
      {Adam({.epsilon = 1e-8}), v1::AdamOptimizer()}};
  for (size_t i = 0; i < 2 * twins.size(); ++i) {
    auto [first, second] = twins[i / 2];
    if (i % 2 == 1) std::swap(first, second);
    const std::string own = std::to_string(i), other = own + "_other";
    custom(first, own, "train").train(batches, {.steps = 3});
    copy(own, other);
    custom(first, own, "train").train(batches, {.steps = 3});
    const CapturedLog notices;
    custom(second, other).train(batches, {.steps = 3});
    EXPECT_TRUE(read(own) == read(other)) << i;
    EXPECT_THAT(notices.text(), HasSubstr(i % 2 == 1 ? "set model.compat to v1" : "set model.compat to v2"));
  }
}

TEST_F(V1Test, AnotherRuleIsRefusedAndNoSlotIsReset) {
  custom(v1::AdagradOptimizer(), "m").train(batches, {.steps = 1});
  EXPECT_TRUE(throws<FailedPrecondition>([&] { custom(Ftrl(), "m").train(batches, {.steps = 1}); }, {"does not fit"}));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { custom(v1::AdamOptimizer(), "m").train(batches, {.steps = 1}); },
                                         {"has no beta1_power"}));
}

TEST_F(V1Test, SplitSlotsStaySplit) {
  v1::LinearClassifier({{a}}, {}, in("whole")).train(batches, {.steps = 3});
  const std::string weights = "linear/linear_model/a/weights";
  const TensorSlice first = {{0, 2}, {}}, second = {{2, 1}, {}};
  Partitions partitions = {{weights, {{weights, first}, {weights, second}}}};
  for (const std::string slot : {"Ftrl", "Ftrl_1"}) {
    const auto name = [&](int part) { return fmt::format("{}/part_{}/{}", weights, part, slot); };
    partitions[name(0)] = {{name(0), first}, {name(1), second}};
  }
  save_checkpoint(checkpoint_prefix(scratch.path("split"), 3), read("whole"), {.partitions = partitions});

  for (const char* folder : {"whole", "split"}) {
    v1::LinearClassifier({{a}}, {}, in(folder)).train(batches, {.steps = 3});
  }
  const Checkpoint split = read("split");
  for (const auto& [name, value] : read("whole")) EXPECT_TRUE(split.at(name) == value) << name;
  EXPECT_TRUE(split.contains(weights + "/part_1/Ftrl_1"));
}

TEST_F(V1Test, ASharedEmbeddingHasTheNameThatItHasInTheCheckpoint) {
  const std::string table = "dnn/input_from_feature_columns/input_layer/a_b_shared_embedding/embedding_weights";
  const v1::DNNClassifier old({{2}, v1::shared_embedding_columns({b, a}, 2)}, {}, in("old"));
  old.train(batches, {.steps = 2});
  EXPECT_THAT(old.get_variable_names(), IsSupersetOf({table, table + "/t_0/Adagrad"}));

  const DNNOptions plain{{2}, shared_embedding_columns({b, a}, 2)};
  EXPECT_EQ(DNNClassifier(plain, {}, in("empty"))
                .evaluate(batches, {.steps = 1, .checkpoint_path = old.model_dir()})
                .metrics.at("average_loss"),
            old.evaluate(batches, {.steps = 1}).metrics.at("average_loss"));
  DNNClassifier(plain, {}, in("old")).train(batches, {.steps = 1});
  EXPECT_THAT(old.get_variable_names(), Not(Contains("a_b_shared_embedding")));
}

TEST_F(V1Test, AMovedFolderMayListWindowsPaths) {
  custom(SGD(), "m").train(batches, {.steps = 2});
  scratch.write("m/checkpoint", R"(model_checkpoint_path: "C:\\Users\\Ren\303\251\\m\\model.ckpt-2")"
                                "\r\n"
                                R"(all_model_checkpoint_paths: "/gone/m\\model.ckpt-0")"
                                "\r\n");
  EXPECT_EQ(custom(SGD(), "m").train(batches, {.steps = 1}).global_step, 3);
  EXPECT_THAT(list_checkpoints(scratch.path("m")), testing::SizeIs(3));
  EXPECT_THAT(scratch.read("m/checkpoint"), Not(HasSubstr("\\")));
}

TEST_F(V1Test, TheOldSingleFileFormatIsRefusedByName) {
  const std::string file = scratch.write("one.ckpt", encode_sorted_table({}));
  EXPECT_TRUE(throws<Unimplemented>([&] { load_checkpoint(file); }, {"one.ckpt", "old V1 format", "save it again"}));
  scratch.write("model.ckpt-5-00000-of-00001", encode_sorted_table({}));
  scratch.write("checkpoint", "model_checkpoint_path: \"/old/model.ckpt-5-????\?-of-00001\"");
  EXPECT_TRUE(throws<Unimplemented>([&] { latest_checkpoint(scratch.path()); }, {"5-00000-of-00001", "old V1 format"}));
}

TEST_F(V1Test, ItsOptimizersWorkEagerlyAndCheckTheirOptions) {
  const Variable w(1.0);
  const v1::AdamOptimizer adam({0.25});
  adam.minimize([&] { return square(w); });
  EXPECT_NEAR(w.read().item<float>(), 0.75, 1e-5);
  EXPECT_THAT(adam.variables({w}), testing::SizeIs(4));
  EXPECT_TRUE(throws([] { v1::AdagradOptimizer({.initial_accumulator_value = 0}); }, {"positive"}));
  EXPECT_TRUE(throws([] { v1::AdamOptimizer({.beta2 = 1}); }, {"beta2 is 1"}));
}

}  // namespace
}  // namespace reckon
