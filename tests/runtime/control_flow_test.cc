#include <set>

#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

class ControlFlow : public GraphTest {
 protected:
  float number(const Tensor& tensor, const Feeds& feeds = {}) { return run(tensor, feeds).tensor().item<float>(); }

  Tensor flag = placeholder(DType::kBool, {});
};

// A recurrence whose number of steps depends on the data, with a branch inside.
Tensor recur(const Tensor& x, const Variable& w) {
  const auto step = [&](const Nest& v) {
    const Tensor& h = v.at(1);
    return Nest::tuple(
        {v.at(0) + 1, cond(less(v.at(0), 2), [&] { return tanh(matmul(h, w)) + x; }, [&] { return h * x * 0.5; })});
  };
  return reduce_sum(
      square(while_loop([](const Nest& v) { return less(v.at(0), 4); }, step, Nest::tuple({0, x})).at(1)));
}

TEST_F(ControlFlow, OnlyTheChosenBranchRunsWithAllItsAssignments) {
  const Variable yes(0), no(0);
  const Tensor either = cond(
      flag,
      [&] {
        yes.assign_add(1);
        return Tensor(1.5);
      },
      [&] {
        no.assign_add(1);
        return Tensor(2);
      });
  EXPECT_EQ(number(either, {{flag, true}}), 1.5);
  EXPECT_EQ(number(either, {{flag, true}}), 1.5);
  EXPECT_EQ(number(either, {{flag, false}}), 2);
  EXPECT_EQ(number(yes), 2);
  EXPECT_EQ(number(no), 1);
}

TEST_F(ControlFlow, ABranchMayMakeVariablesAndTrainThem) {
  const Tensor x = constant<float>({1, 2}, {1, 2});
  const Tensor y = cond(
      flag, [&] { return layers::dense(x, 1, {.kernel_initializer = ones_initializer()}); },
      [] { return zeros({1, 1}); });
  const Tensor step = SGD({.learning_rate = 1}).minimize(y);
  run(step, {{flag, false}});
  EXPECT_EQ(number(y, {{flag, true}}), 3);
  run(step, {{flag, true}});
  EXPECT_EQ(number(y, {{flag, true}}), -3);
}

TEST_F(ControlFlow, AnOptimizerMayStepInABranch) {
  const Variable w(1.0);
  const Gradients slopes = Optimizer::compute_gradients(square(w));
  const Tensor maybe = cond(
      flag, [&] { return Momentum({.learning_rate = 0.25}).apply_gradients(slopes, global_step()); },
      [] { return group({}); });
  run(maybe, {{flag, false}});
  run(maybe, {{flag, true}});
  EXPECT_EQ(number(w), 0.5);
  EXPECT_EQ(number(global_step()), 1);
}

TEST_F(ControlFlow, GradientsSeeTheForwardPassesRandomNumbers) {
  const Variable w(ones({64}));
  const auto thin = [](const Nest& v) { return Nest(dropout(v, 0.25)); };
  const Tensor looped = while_loop([](const Nest&) { return true; }, thin, w.read(), {.maximum_iterations = 2});
  const Tensor y = cond(flag, [&] { return thin(looped); }, [&] { return identity(looped); });
  const Nest both = run(Nest::tuple({y, gradients(y, {w})[0]}), {{flag, true}});
  EXPECT_THAT(floats(both.at(1)), near(floats(both.at(0))));
  EXPECT_GT(std::ranges::count(floats(both.at(0)), 0), 26) << "each of the three masks is another";
  EXPECT_NE(floats(run(y, {{flag, true}})), floats(both.at(0)));
}

TEST_F(ControlFlow, GradientsOfALoopMatchFiniteDifferencesAndTheTape) {
  const Tensor x0 = seeded({2, 3}, 1, DType::kFloat64), w0 = seeded({3, 3}, 2, DType::kFloat64);
  const Tensor x = placeholder(DType::kFloat64, {-1, 3});
  const Variable w(w0);
  const Tensor y = recur(x, w);
  const Tensors slopes = gradients(y, {x, w});
  const Nest found = run(Nest::tuple({slopes[0], slopes[1]}), {{x, x0}});

  const EagerScope eager;
  const Tensor dx = seeded({2, 3}, 3, DType::kFloat64), dw = seeded({3, 3}, 4, DType::kFloat64);
  const auto at = [&](double t) { return recur(x0 + t * dx, Variable(w0 + t * dw)).item<double>(); };
  EXPECT_NEAR((reduce_sum(found.at(0) * dx) + reduce_sum(found.at(1) * dw)).item<double>(),
              (at(1e-6) - at(-1e-6)) / 2e-6, 1e-7);
  const Variable own(w0);
  GradientTape tape;
  EXPECT_THAT(floats(tape.gradient(recur(x0, own), own)), near(floats(found.at(1))));
}

TEST_F(ControlFlow, ABranchHasSecondDerivativesAndGathersRows) {
  const Variable table(constant<float>({1, 2, 3}, {3, 1}));
  const Tensor x = placeholder(DType::kFloat32, {});
  const Tensor y =
      cond(flag, [&] { return x * x * x * reduce_sum(table.gather_rows(constant<int64_t>({1}))); }, [&] { return -x; });
  const Feeds feeds = {{flag, true}, {x, 2}};
  EXPECT_EQ(number(gradients(gradients(y, {x})[0], {x})[0], feeds), 24);
  EXPECT_THAT(floats(run(gradients(y, {table})[0], feeds)), near({0, 8, 0}));
}

TEST_F(ControlFlow, ALoopSeesItsOwnAssignmentsAndMayGrow) {
  const Variable count(0);
  const auto grow = [&](const Nest& v) {
    count.assign_add(1);
    return Nest(concat({v, reshape(count, {1})}, 0));
  };
  const auto is_short = [&](const Nest&) { return less(count, 3); };
  EXPECT_TRUE(throws([&] { while_loop(is_short, grow, constant<int32_t>({9})); },
                     {"int32 [1]", "int32 [2]", "shape_invariants"}));
  EXPECT_THAT(ints(run(while_loop(is_short, grow, constant<int32_t>({9}), {.shape_invariants = {{-1}}}))),
              ElementsAre(9, 0, 1, 2));
}

TEST_F(ControlFlow, AReadInABranchSeesTheWriteThatItDependsOn) {
  const Variable v(1.0);
  const Tensor write = v.assign(5);
  const auto before_and_after = [&] {
    const Tensor before = v.read();
    const ControlDependencies after({write});
    return before * 10 + v;
  };
  EXPECT_EQ(number(cond(flag, before_and_after, [] { return 0; }), {{flag, true}}), 15);
}

TEST_F(ControlFlow, EachRandomOpHasItsOwnNumbers) {
  const auto draw = [] { return random_uniform({}); };
  const Tensor last =
      while_loop([&](const Nest&) { return less(draw(), 0.5); }, [&](const Nest&) { return draw(); }, 0.0);
  float largest = 0;
  for (int i = 0; i < 40; ++i) largest = std::max(largest, number(last));
  EXPECT_GT(largest, 0.5);

  for (int i = 0; i < 2; ++i) cond(flag, [&] { return Variable(draw()); }, [&] { return Variable(draw()); });
  std::set<float> values;
  for (const Variable& variable : all_variables()) values.insert(number(variable));
  EXPECT_EQ(values.size(), 4);
}

TEST_F(ControlFlow, OnlyTheGradientsThatAreNeededMustExist) {
  const Op opaque({.name = "Opaque", .kernel = [](const Tensors& v) { return v; }});
  const Tensor x = placeholder_with_default(seeded({4, 2}, 1), {-1, 2}), literal = 3.0;
  layers::BatchNormalization norm;
  const auto branch = [&](bool training) { return [&, training] { return norm(opaque({x})[0], training) * literal; }; };
  const Tensor y = cond(flag, branch(true), branch(false));
  const Tensors slopes = gradients(y, {norm.variables()[1], literal});
  EXPECT_THAT(floats(run(slopes[0], {{flag, true}})), near({12, 12}));
  EXPECT_TRUE(slopes[1].defined());
}

TEST_F(ControlFlow, MistakesAreNamed) {
  const auto one = [] { return Tensor(1.5); };
  EXPECT_TRUE(throws([&] { cond(constant<bool>({true, false}), one, one); }, {"cond", "bool [2]", "where()"}));
  EXPECT_TRUE(throws([&] { cond(flag, one, [] { return Tensor("a"); }); }, {"float32 []", "string []"}));
  EXPECT_TRUE(throws([&] { cond(flag, one, [] { return Nest{{"a", Tensor(1.5)}}; }); }, {"{a: float32 []}"}));
  Tensor leaked;
  cond(flag, [&] { return leaked = one() * 2; }, one);
  EXPECT_TRUE(throws([&] { leaked + 1; }, {"another graph"}));

  const Variable w(1.0, {"w"});
  const Tensor changed = cond(
      flag,
      [&] {
        w.assign(2);
        return w * 2;
      },
      one);
  EXPECT_TRUE(throws<Unimplemented>([&] { (void)SGD().minimize(changed); }, {"\"w\"", "changes it"}));
}

TEST(DefaultGraph, IsBuiltWithoutAScopeAndCanBeReset) {
  disable_eager_execution();
  const Variable w = get_variable("w", {}, {.initializer = ones_initializer()});
  const Tensor rate = placeholder_with_default(2.0, {}, "rate"), y = w * rate;
  Session session;
  EXPECT_TRUE(throws<FailedPrecondition>([&] { (void)session.get_value(w); }, {"\"w\"", "initialize_variables"}));
  session.set_value(w, 3);
  reset_default_graph();
  EXPECT_TRUE(all_variables().empty());
  EXPECT_TRUE(throws([&] { (void)Session().get_value(w); }, {"not in this session's graph"}));
  enable_eager_execution();
  EXPECT_EQ(session.run(y).tensor().item<float>(), 6);
  EXPECT_EQ(session.run(y, {{session.graph().get_tensor_by_name("rate:0"), 5}}).tensor().item<float>(), 15);
  EXPECT_TRUE(throws([&] { session.run(y, {{"rate:0", 5}}); }, {"get_tensor_by_name"}));
}

}  // namespace
}  // namespace reckon
