#include "runtime/runner.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

using SessionTest = GraphTest;

Tensor read_after(const Variable& variable, const Tensor& write) {
  const ControlDependencies after({write});
  return variable.read();
}

TEST_F(SessionTest, AReadSeesOnlyTheWritesThatItDependsOn) {
  const Variable a(Tensor(1.0)), b(Tensor(10.0));
  const Tensor write_b = b.assign(20), write_a = a.assign(2);
  const Nest results = run({{"a, unordered", a.read()},
                            {"a, after", read_after(a, write_a)},
                            {"b, after a", read_after(b, write_a)},
                            {"op", write_b}});
  EXPECT_EQ(results.at("a, unordered").tensor().item<float>(), 1);
  EXPECT_EQ(results.at("a, after").tensor().item<float>(), 2);
  EXPECT_EQ(results.at("b, after a").tensor().item<float>(), 10);
  EXPECT_EQ(run(b.read()).tensor().item<float>(), 20);
}

TEST_F(SessionTest, UnorderedWritesRunInTheOrderOfTheirCreation) {
  const Variable v(Tensor(0.0));
  const Tensor first = v.assign(5), second = v.assign_add(1);
  run(group({second, first}));
  EXPECT_EQ(run(v.read()).tensor().item<float>(), 6);
}

TEST_F(SessionTest, TwoVariablesCanSwap) {
  const Variable a(Tensor(1.0)), b(Tensor(2.0));
  run(group({a.assign(b), b.assign(a)}));
  EXPECT_THAT(floats(run(concat({reshape(a, {1}), reshape(b, {1})}, 0))), ElementsAre(2, 1));
}

TEST_F(SessionTest, AResultThatIsKeptDoesNotChangeInLaterRuns) {
  const Tensor x = placeholder(DType::kFloat32, {}), y = x * 2;
  const Nest fetches = Nest::tuple({y, reshape(y, {1}), y});
  const Nest first = run(fetches, {{x, 1}});
  for (int i = 0; i < 3; ++i) run(fetches, {{x, 5}});
  for (const Tensor& result : first.flatten()) EXPECT_EQ(result.item<float>(), 2);
}

TEST_F(SessionTest, AnyTensorCanBeFed) {
  const Tensor x = placeholder(DType::kFloat32, {}, "x"), middle = x + 1, y = middle * 2;
  EXPECT_EQ(run(y, {{middle, 4}}).tensor().item<float>(), 8);
  EXPECT_TRUE(throws([&] { run(y); }, {"\"x\"", "feeds"}));
  EXPECT_TRUE(throws([&] { run(y, {{x, constant<float>({1, 2})}}); }, {"x:0", "float32 [2]"}));
}

TEST_F(SessionTest, EachSetOfFetchesIsCompiledOnce) {
  const Tensor y = ones({2}) * 2;
  EXPECT_EQ(&session.runner().plan({y}), &session.runner().plan({y}));
  EXPECT_NE(&session.runner().plan({y}), &session.runner().plan({y, y}));
}

TEST_F(SessionTest, EachSessionHasItsOwnVariables) {
  const Variable v(Tensor(1.0), {.name = "v"});
  run(v.assign(2));
  Session other(graph);
  EXPECT_TRUE(throws<FailedPrecondition>([&] { other.run(v.read()); }, {"\"v\"", "initialize_variables"}));
  other.initialize_variables();
  EXPECT_EQ(other.run(v.read()).tensor().item<float>(), 1);
}

TEST_F(SessionTest, RandomNumbersFollowTheSeedAndTheRun) {
  const Tensor a = random_uniform({4}), b = random_uniform({4});
  const Nest first = run(Nest::tuple({a, b}));
  EXPECT_NE(floats(first.at(0)), floats(first.at(1)));
  EXPECT_NE(floats(run(a)), floats(first.at(0)));
  EXPECT_EQ(floats(Session(graph, {.seed = 1}).run(a)), floats(first.at(0)));
  EXPECT_NE(floats(Session(graph, {.seed = 2}).run(a)), floats(first.at(0)));
}

TEST_F(SessionTest, ATableTooBigForMemoryIsNamedBeforeItIsAllocated) {
  get_variable("small", {4});
  get_variable("huge", {int64_t{1} << 42, 16});
  EXPECT_TRUE(throws<ResourceExhausted>([&] { session.initialize_variables(); }, {"huge", "TB", "hash_bucket_size"}));
}

}  // namespace
}  // namespace reckon
