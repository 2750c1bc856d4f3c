#include <thread>

#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

TEST(Tape, GivesGradientsOfVariablesAndWatchedTensors) {
  const Variable w(constant<float>({1, 2})), unused(1.0);
  const Tensor x = constant<float>({3, 4});
  GradientTape tape({.persistent = true});
  tape.watch(x);
  const Tensor y = reduce_sum(square(w * x) + w);
  EXPECT_THAT(floats(tape.gradient(y, w)), near({19, 65}));
  EXPECT_THAT(floats(tape.gradient(y, x)), near({6, 32}));
  EXPECT_FALSE(tape.gradient(y, unused).defined());
  EXPECT_EQ(tape.gradient(y, {w, unused}).size(), 1);
  EXPECT_EQ(tape.watched_variables().size(), 1);
}

TEST(Tape, TakesVariablesAndTensorsInOneList) {
  const Variable w(2.0);
  const Tensor x = 3.0;
  GradientTape tape;
  tape.watch(x);
  EXPECT_TRUE(throws([&] { x* ones({}, DType::kFloat64); }, {"float32 and float64"}));
  EXPECT_THAT(floats(stack(tape.gradient(w * x, {w, x}))), near({3, 2}));
}

TEST(Tape, UsesTheValueThatWasReadThoughTheVariableHasChanged) {
  const Variable w(3.0);
  GradientTape tape;
  const Tensor y = square(w);
  w.assign(100);
  EXPECT_EQ(tape.gradient(y, w).item<float>(), 6);
}

TEST(Tape, AnOuterTapeGivesSecondDerivatives) {
  const Variable x(0.5);
  GradientTape outer;
  GradientTape inner;
  const Tensor slope = inner.gradient(exp(2 * x), x);
  EXPECT_NEAR(outer.gradient(slope, x).item<float>(), 4 * std::exp(1.0), 1e-5);
}

TEST(Tape, GatheredRowsGiveASparseGradient) {
  const Variable table(ones({5, 2}));
  GradientTape tape;
  const Gradient gradient = tape.gradient(reduce_sum(table.gather_rows(constant<int32_t>({3, 3, 1}))), {table})[0];
  EXPECT_THAT(ints(gradient.ids), ElementsAre(3, 3, 1));
  EXPECT_THAT(floats(gradient.dense()), near({0, 0, 1, 1, 0, 0, 2, 2, 0, 0}));
}

TEST(Tape, HearsNeitherOtherThreadsNorOpsAfterItStops) {
  const Variable w(2.0);
  GradientTape tape({.persistent = true});
  Tensor elsewhere;
  std::thread([&] { elsewhere = square(w); }).join();
  tape.stop_recording();
  EXPECT_FALSE(tape.gradient(elsewhere, w).defined());
  EXPECT_FALSE(tape.gradient(square(w), w).defined());
}

TEST(Tape, MisuseIsNamed) {
  const Variable w(2.0), frozen(1.0, {"frozen", VariableRole::kState});
  const Tensor x = constant<float>({1});
  GradientTape tape;
  const Tensor y = w * x * frozen;
  EXPECT_TRUE(throws<FailedPrecondition>([&] { (void)tape.gradient(y, x); }, {"does not watch", "watch()"}));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { (void)tape.gradient(y, frozen); }, {"\"frozen\""}));
  EXPECT_TRUE(tape.gradient(y, w).defined());
  EXPECT_TRUE(throws<FailedPrecondition>([&] { (void)tape.gradient(y, w); }, {"persistent"}));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { gradients(y, {x}); }, {"GradientTape"}));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { (void)SGD().minimize(y); }, {"Pass a function"}));
}

TEST_F(GraphTest, ATapeAndGradientsTakeVariablesInAGraph) {
  const Variable w(3.0);
  GradientTape tape;
  const Tensor y = square(w) + w;
  EXPECT_EQ(run(tape.gradient(y, w)).tensor().item<float>(), 7);
  EXPECT_EQ(run(gradients(y, {w})[0]).tensor().item<float>(), 7);
}

Op cube_op() {
  const auto kernel = [](const Tensors& inputs) {
    std::vector<float> elements = floats(inputs[0]);
    for (float& x : elements) x = x * x * x;
    return Tensors{constant(elements, inputs[0].shape())};
  };
  return Op({.name = "Cube", .kernel = kernel, .gradient = [](const OpCall& call) {
               return Tensors{call.upstream[0] * 3 * square(call.inputs[0])};
             }});
}

TEST(UserOp, RunsAndIsDifferentiatedEagerly) {
  const Variable x(constant<float>({1, -2}));
  GradientTape tape;
  const Tensor y = cube_op()({x})[0];
  EXPECT_THAT(floats(y), near({1, -8}));
  EXPECT_THAT(floats(tape.gradient(y, x)), near({3, 12}));
}

TEST_F(GraphTest, AUserOpOutlivesItsHandle) {
  const Tensor x = placeholder(DType::kFloat32, {-1});
  const Tensor y = cube_op()({x})[0];
  const Nest results = run(Nest::tuple({y, gradients(y, {x})[0]}), {{x, constant<float>({2})}});
  EXPECT_THAT(floats(results.at(0)), near({8}));
  EXPECT_THAT(floats(results.at(1)), near({12}));
}

TEST_F(GraphTest, AHostFunctionRunsEachTimeAndMayUseOps) {
  int calls = 0;
  const Tensor y = host_function([&](const Tensor& x) { return x + ++calls; }, 10, {DType::kInt32, {}});
  EXPECT_EQ(run(y).tensor().item<int>(), 11);
  EXPECT_EQ(run(y).tensor().item<int>(), 12);
}

TEST_F(GraphTest, RandomOpsInAHostFunctionFollowTheSessionsSeed) {
  const Tensor y = host_function([](const Tensor&) { return random_uniform({2}); }, 0, {DType::kFloat32, {2}});
  const std::vector<float> first = floats(run(y));
  EXPECT_NE(floats(run(y)), first);
  EXPECT_EQ(floats(Session(graph, {.seed = 1}).run(y)), first);
}

TEST_F(GraphTest, AUserOpsMistakesAreNamed) {
  const Tensor x = placeholder_with_default(constant<float>({1, 2}), {2});
  const Tensor wrong = host_function([](const Tensor& v) { return v; }, x, {DType::kFloat32, {3}});
  EXPECT_TRUE(throws([&] { run(wrong); }, {"HostCallback", "float32 [3]", "float32 [2]"}));
  EXPECT_TRUE(throws<Unimplemented>([&] { gradients(wrong, {x}); }, {"HostCallback", "no gradient"}));
  const Tensor throwing = host_function([](const Tensor&) -> Tensor { throw std::domain_error("mine"); }, x, x.type());
  EXPECT_TRUE(throws<std::domain_error>([&] { run(throwing); }, {"mine"}));
  const Op flat({.name = "Flat",
                 .kernel = [](const Tensors& v) { return v; },
                 .gradient = [](const OpCall&) { return Tensors{1.0}; }});
  EXPECT_TRUE(throws([&] { gradients(flat({x})[0], {x}); }, {"Flat", "the gradient for it float32 []"}));
}

}  // namespace
}  // namespace reckon
