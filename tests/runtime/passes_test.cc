#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "runtime/runner.h"
#include "support/allocations.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

// A hand-written Wide & Deep, with lists, missing values and repeated ids.
class PassesTest : public GraphTest {
 protected:
  void TearDown() override { set_num_threads(0); }

  Tensor build(int64_t batch_size, const Optimizer& optimizer = Adagrad({.learning_rate = 0.1})) {
    constexpr int64_t kRows = 1200;
    std::vector<std::string> words;
    std::vector<int64_t> numbers;
    for (uint64_t i = 0; i < 3 * kRows; ++i) {
      words.push_back(i % 7 == 0 ? "" : "w" + std::to_string(RandomStream(1).below(i, 40)));
      if (i < kRows) numbers.push_back(static_cast<int64_t>(RandomStream(2).below(i, 11)) - 1);
    }
    const Nest table = {{"words", constant(words, {kRows, 3})},
                        {"number", constant(numbers)},
                        {"x", seeded({kRows, 2}, 3)},
                        {"y", seeded({kRows, 1}, 4, DType::kFloat32, 0, 1)}};
    const Nest batch = Dataset::from_tensor_slices(table).repeat().batch(batch_size).get_next();

    const FeatureColumn hashed = categorical_column_with_hash_bucket("words", 30),
                        number = categorical_column_with_identity("number", 10);
    Tensor net = input_layer(batch, {numeric_column("x", {.shape = {2}}), embedding_column(hashed, 5),
                                     embedding_column(number, 16), indicator_column(number)});
    for (const int64_t units : {12, 7}) net = layers::dense(net, units, {.activation = relu});
    const Tensor logits =
        layers::dense(net, 1) + linear_model(batch, {hashed, number, crossed_column({"words", number}, 50)});
    return optimizer.minimize(losses::sigmoid_cross_entropy(batch.at("y"), logits), global_step());
  }

  std::vector<float> train(const Tensor& train_op, const Passes& passes) {
    Session own(graph, {.seed = 1, .passes = passes});
    own.initialize_variables();
    for (int step = 0; step < 12; ++step) own.run(train_op);
    std::vector<float> weights;
    for (const Variable& variable : all_variables()) {
      std::ranges::copy(floats(own.run(variable.read())), std::back_inserter(weights));
    }
    return weights;
  }

  std::vector<std::string_view> ops_of(const Tensors& fetches) { return session.runner().plan(fetches).ops(); }
};

TEST_F(PassesTest, NoPassChangesWhatIsLearned) {
  const Tensor train_op = build(16, SGD({.learning_rate = 0.1, .momentum = 0.9}));
  const std::vector<float> plain = train(train_op, Passes::none());
  EXPECT_THAT(train(train_op, Passes()), near(plain));
  for (const auto pass : {&Passes::fold_constants, &Passes::merge_duplicates, &Passes::fuse_dense,
                          &Passes::pack_lookups, &Passes::work_ahead, &Passes::fuse_loops}) {
    Passes only = Passes::none(), all_but;
    std::swap(only.*pass, all_but.*pass);
    EXPECT_THAT(train(train_op, only), near(plain));
    EXPECT_THAT(train(train_op, all_but), near(plain));
  }
}

TEST_F(PassesTest, TheNumberOfThreadsChangesNoBit) {
  const Tensor train_op = build(1000);
  set_num_threads(1);
  const std::vector<float> alone = train(train_op, Passes());
  EXPECT_THAT(train(train_op, Passes::none()), near(alone));
  set_num_threads(3);
  EXPECT_EQ(train(train_op, Passes()), alone);
}

TEST_F(PassesTest, ACustomModelGetsTheTunedPlan) {
  const auto ops = ops_of({build(16)});
  EXPECT_THAT(ops, Contains("PackedLookup").Times(2));
  EXPECT_THAT(ops, Contains("PackedUpdate").Times(1));
  EXPECT_THAT(ops, Contains("FusedMatMul").Times(6));
  for (const char* gone : {"Relu", "ReluGrad", "ResourceGather", "ApplySparse", "StringToHashBucketFast", "SparseCross",
                           "Unique", "MultiHot"}) {
    EXPECT_THAT(ops, Not(Contains(gone)));
  }
}

TEST_F(PassesTest, ASteadyStepAllocatesNothing) {
  set_num_threads(1);  // So that reading and preparing the input are counted too.
  Plan& plan = session.runner().plan({build(16)});
  session.initialize_variables();
  Values results;
  for (int step = 0; step < 600; ++step) plan.run({}, results);
  const int64_t before = allocations_so_far();
  ASSERT_GT(before, 0);
  for (int step = 0; step < 200; ++step) plan.run({}, results);
  EXPECT_EQ(allocations_so_far() - before, 0);
}

TEST_F(PassesTest, WorkAheadHoldsFewElementsIfEachIsLarge) {
  set_num_threads(2);
  const Nest batch = {{"id", Dataset::from_tensor_slices(constant<int64_t>({1})).repeat().batch(1).get_next()}};
  const Tensor wide = input_layer(batch, {indicator_column(categorical_column_with_identity("id", 2'000'000))});
  const Tensor total = reduce_sum(wide * Variable(Tensor(1.0)));
  const auto resident_pages = [] {
    int64_t size = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> size >> resident;
    return resident;
  };
  const int64_t before = resident_pages();
  for (int step = 0; step < 60; ++step) run(total);
  EXPECT_LT((resident_pages() - before) * getpagesize(), 100'000'000);  // Each element is 8 MB.
}

TEST_F(PassesTest, ConstantsAreFoldedAndTwinsMergedButNotRandomOnes) {
  const Tensor x = random_uniform({2});
  EXPECT_THAT(ops_of({exp(x) * (ones({2}) + 1) + exp(x)}), ElementsAre("RandomUniform", "Exp", "Mul", "AddV2"));
  EXPECT_THAT(ops_of({x - random_uniform({2})}), Contains("RandomUniform").Times(2));
}

TEST_F(PassesTest, ATensorThatIsFetchedIsNotFusedAway) {
  const Tensor before = bias_add(matmul(random_normal({4, 3}), seeded({3, 5}, 1)), seeded({5}, 2)),
               after = relu(before);
  EXPECT_THAT(ops_of({before, after}), ElementsAre("RandomStandardNormal", "FusedMatMul", "Relu"));
  EXPECT_LT(std::ranges::min(floats(run(Nest::tuple({before, after})).at(0))), 0);
}

TEST_F(PassesTest, PlansWithDifferentWorkAheadShareOneInput) {
  const Tensor x = Dataset::from_tensor_slices(constant<float>({1, 2, 3, 4, 5, 6})).get_next();
  const Tensor doubled = x * 2, negated = -x;
  std::vector<float> seen;
  for (const Tensor& fetch : {doubled, doubled, doubled, negated, x, doubled}) {
    seen.push_back(run(fetch).tensor().item<float>());
  }
  EXPECT_THAT(seen, ElementsAre(2, 4, 6, -4, 5, 12));
  EXPECT_THROW(run(x), OutOfRange);
}

}  // namespace
}  // namespace reckon
