#include <sstream>

#include "graph/function.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

TEST(Value, ResetReusesStorageUnlessACopyHoldsIt) {
  Value value = Value::of<float>({1, 2, 3});
  const std::byte* first = value.bytes().data();
  value.reset(DType::kFloat32, {2});
  EXPECT_EQ(value.bytes().data(), first);
  const Value kept = value;
  value.reset(DType::kFloat32, {2});
  EXPECT_NE(value.bytes().data(), kept.bytes().data());
}

TEST(Value, ResizeKeepsStrings) {
  Value value(DType::kString, {1});
  value.append_string("first");
  for (int64_t i = 1; i < 100; ++i) {
    value.resize({i + 1});
    value.append_string(std::string(i, 'x'));
  }
  EXPECT_EQ(value.string(0), "first");
  EXPECT_EQ(value.string(99), std::string(99, 'x'));
}

TEST(Value, RefusesAShapeThatOverflows) {
  EXPECT_TRUE(
      throws<ResourceExhausted>([] { Value(DType::kFloat32, {int64_t{1} << 40, int64_t{1} << 40}); }, {"too big"}));
}

TEST(Tensor, OpsRunAtOnceWithoutAGraph) { EXPECT_THAT(floats(constant<float>({1, 2}) * 2 + 1), ElementsAre(3, 5)); }

TEST(Tensor, ALiteralTakesItsNeighboursDtypeAtFullPrecision) {
  EXPECT_EQ((constant<double>({0}) + 0.1).item<double>(), 0.1);
  EXPECT_EQ((2 * constant<int64_t>({4})).dtype(), DType::kInt64);
  EXPECT_EQ((Tensor(1) + 0.5).item<float>(), 1.5);
  EXPECT_TRUE(throws([] { constant<int64_t>({4}) * 0.5; }, {"Mul", "int64", "float32", "cast"}));
}

TEST(Tensor, ReadingNamesTheMistake) {
  EXPECT_TRUE(throws([] { (void)constant<float>({1, 2}).item<float>(); }, {"[2]", "to_vector"}));
  EXPECT_TRUE(throws([] { (void)Tensor("a").item<float>(); }, {"string", "float32"}));
  EXPECT_TRUE(throws([] { constant<float>({1, 2, 3}, {2, 2}); }, {"3 elements", "[2, 2]"}));
  EXPECT_TRUE(throws([] { relu(Tensor()); }, {"Relu", "not defined"}));
}

TEST(Nest, FlattensInKeyOrderAndRebuilds) {
  const Nest nest = Nest::tuple(
      {{{"b", Tensor(2)}, {"a", RaggedTensor{constant<float>({7}), constant<int64_t>({0, 1})}}}, Tensor(3)});
  Tensors tensors = nest.flatten();
  ASSERT_EQ(tensors.size(), 4);
  tensors[2] = Tensor("new");
  std::ostringstream text;
  text << nest.with_tensors(tensors);
  EXPECT_EQ(text.str(), R"(({a: ragged([7], [0, 1]), b: "new"}, 3))");
}

TEST(Nest, SuggestsTheNearestKey) {
  const Nest nest = {{"price", Tensor(1)}};
  EXPECT_TRUE(throws([&] { (void)nest.at("prise"); }, {"Did you mean \"price\"?"}));
  EXPECT_TRUE(throws([&] { (void)nest.tensor(); }, {"a map of price"}));
}

TEST_F(GraphTest, NodesGetTensorFlowsUniqueNames) {
  const Tensor x = placeholder(DType::kFloat32, {}, "x");
  const NameScope scope("layer");
  EXPECT_EQ((x + x).name(), "layer/AddV2:0");
  EXPECT_EQ((x + 1).name(), "layer/AddV2_1:0");
  EXPECT_EQ(run(graph.get_tensor_by_name("layer/AddV2_1:0"), {{x, 2}}).tensor().item<float>(), 3);
  EXPECT_TRUE(throws<NotFound>([&] { (void)graph.get_tensor_by_name("layer/Add"); }, {"layer/AddV2"}));
}

TEST_F(GraphTest, ATensorOfAnotherGraphIsRefused) {
  const Tensor x = placeholder(DType::kFloat32, {}, "x");
  const Graph other;
  const Graph::Scope inner(other);
  EXPECT_TRUE(throws([&] { relu(x); }, {"x:0", "another graph"}));
}

TEST_F(GraphTest, AFunctionCapturesOuterTensorsButNotConstants) {
  const Tensor outer = placeholder(DType::kFloat32, {}, "outer");
  const Function function =
      Function::trace({{DType::kFloat32, {}}}, [&](const Tensors& in) { return Nest(in[0] * outer + outer + 1); });
  ASSERT_EQ(function.captures.size(), 1);
  EXPECT_EQ(function.captures[0].name(), "outer:0");
}

TEST(Graph, AVeryLongChainIsBuiltRunAndFreedWithoutRecursion) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Tensor x = placeholder(DType::kFloat32, {});
  Tensor y = x;
  for (int i = 0; i < 50'000; ++i) y = -y;
  EXPECT_EQ(Session(graph, {.passes = Passes::none()}).run(y, {{x, 3}}).tensor().item<float>(), 3);
}

}  // namespace
}  // namespace reckon
