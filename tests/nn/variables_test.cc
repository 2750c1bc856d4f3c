// Scopes, stores, and optimizers outside a graph.
#include "support/variables.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Tensor tower(const Tensor& x, Reuse reuse) {
  const VariableScope scope("tower", {reuse});
  return layers::dense(layers::dense(x, 2, {.use_bias = false}), 1, {.use_bias = false});
}

TEST_F(GraphTest, AScopeSharesItsVariablesOnlyWhenAsked) {
  const Tensor x = ones({1, 3});
  EXPECT_TRUE(throws([&] { tower(x, Reuse::kYes); }, {"tower/dense/kernel does not exist", "kAuto"}));
  const Tensor first = tower(x, Reuse::kAuto), second = tower(x, Reuse::kYes);
  EXPECT_THAT(names_of(trainable_variables("tower")), ElementsAre("tower/dense/kernel", "tower/dense_1/kernel"));
  EXPECT_EQ(floats(run(first)), floats(run(second)));
  EXPECT_TRUE(throws([&] { tower(x, Reuse::kInherit); }, {"tower/dense/kernel exists already", "reuse"}));
  EXPECT_TRUE(throws([&] { tower(ones({1, 4}), Reuse::kYes); }, {"float32 [3, 2]", "float32 [4, 2]"}));
}

TEST_F(GraphTest, MetricsAndOptimizersWorkUnderReuse) {
  const Variable w = get_variable("w", {});
  const VariableScope scope("", {Reuse::kYes});
  run(Adam().minimize(square(get_variable("w", {})), global_step()));
  EXPECT_EQ(run(metrics::mean(w * 0 + 2).update_op).tensor().item<float>(), 2);
}

TEST(VariableStore, KeepsTheVariablesOfEagerLayers) {
  const VariableStore store;
  const Tensor x = seeded({16, 1}, 1);
  const SGD optimizer({.learning_rate = 0.5});
  for (int step = 0; step < 100; ++step) {
    const VariableStore::Scope in_store(store);
    optimizer.minimize([&] { return losses::mean_squared_error(2 * x, layers::dense(x, 1)); }, global_step());
  }
  EXPECT_THAT(names_of(store.variables()), ElementsAre("global_step", "dense/kernel", "dense/bias"));
  EXPECT_EQ(store.variables()[0].read().item<int>(), 100);
  EXPECT_NEAR(store.trainable_variables()[0].read().item<float>(), 2, 1e-4);
  EXPECT_TRUE(throws<FailedPrecondition>([&] { layers::dense(x, 1); }, {"layers::dense", "VariableStore"}));
}

TEST(VariableStore, WarnsOfALoopThatKeepsMakingLayers) {
  const CapturedLog log;
  const VariableStore::Scope in_store{VariableStore()};
  for (int step = 0; step <= 200; ++step) layers::dense(ones({1, 1}), 1);
  EXPECT_THAT(log.text(), HasSubstr("dense_200 is being made"));
}

TEST(Variable, ScattersRowsInOrder) {
  const Variable table(zeros({3, 2}));
  table.scatter_add(constant<int32_t>({2, 2}), constant<float>({1, 2, 3, 4}, {2, 2}));
  table.scatter_update(constant<int64_t>({0}), ones({1, 2}));
  table.scatter_sub(constant<int64_t>({0}), constant<float>({0, 5}, {1, 2}));
  table.assign_sub(ones({3, 2}));
  EXPECT_THAT(floats(table), near({0, -5, -1, -1, 3, 5}));
  EXPECT_TRUE(throws([&] { table.scatter_add(constant<int64_t>({3}), ones({1, 2})); }, {"index 3", "[0, 3)"}));
  EXPECT_TRUE(throws([&] { table.scatter_add(constant<int64_t>({0}), ones({1, 3})); }, {"[1, 2]", "[1, 3]"}));
  EXPECT_TRUE(throws([] { (void)Variable().read(); }, {"never set"}));
}

// Five steps on a table of which some rows are gathered, and on a vector.
std::vector<float> descend(const Optimizer& optimizer, bool eagerly, DType dtype) {
  const Graph graph;
  std::optional<Graph::Scope> building;
  if (!eagerly) building.emplace(graph);
  const Variable table(cast(seeded({4, 2}, 1), dtype)), vector(cast(seeded({2}, 2), dtype));
  const auto loss = [&] { return reduce_sum(square(table.gather_rows(constant<int64_t>({1, 3, 1})) * vector - 1)); };
  const Tensor step = optimizer.minimize(loss);
  Session session(graph);
  session.initialize_variables();
  for (int i = 0; i < (eagerly ? 4 : 5); ++i) eagerly ? optimizer.minimize(loss) : session.run(step).tensor();
  return floats(session.run(concat({reshape(table, {-1}), vector}, 0)));
}

CustomOptimizer own_momentum(const LearningRate& rate) {
  return CustomOptimizer(
      {.name = "Own", .learning_rate = rate, .slots = {{"v", 0}}, .update = [](const VariableUpdate& u) {
         const Tensor v = 0.9 * u.slots.at("v") - u.learning_rate * u.gradient.dense();
         return Tensors{u.slots.at("v").assign(v), u.variable.assign_add(v)};
       }});
}

TEST(Optimizer, StepsAlikeEagerlyInAGraphAndInFloat64) {
  const auto falling = [](const Tensor& step) { return 0.1 / cast(step + 1, DType::kFloat32); };
  const auto all = [&] {
    return std::vector<Optimizer>{Momentum({falling}), Adagrad({0.1}),  Ftrl({0.1}),          RMSprop({0.01}),
                                  Adam({falling}),     LazyAdam({0.1}), own_momentum(falling)};
  };
  for (size_t i = 0; i < all().size(); ++i) {
    const std::vector<float> expected = descend(all()[i], false, DType::kFloat32);
    EXPECT_THAT(descend(all()[i], true, DType::kFloat32), near(expected, 1e-6F)) << i;
    EXPECT_THAT(descend(all()[i], true, DType::kFloat64), near(expected, 1e-4F)) << i;
  }
  EXPECT_THAT(descend(own_momentum(falling), false, DType::kFloat32),
              near(descend(Momentum({falling}), false, DType::kFloat32)));
}

TEST(Optimizer, ItsEagerStateCanBeSavedAndRestoredBeforeTheFirstStep) {
  const Scratch scratch;
  const auto train = [&](int steps, bool resumes) {
    const Variable w(1.0, {"w"});
    const Adam adam({.learning_rate = 0.1});
    Variables state = adam.variables({w});
    EXPECT_THAT(names_of(state), ElementsAre("training/Adam/iter", "training/Adam/w/m", "training/Adam/w/v"));
    state.push_back(w);
    const Saver saver({.var_list = state});
    if (resumes) saver.restore(scratch.path());
    for (int i = 0; i < steps; ++i) adam.minimize([&] { return square(w); });
    saver.save(scratch.path("fit"));
    return adam.get_slot(w, "m").read().item<float>() + w.read().item<float>();
  };
  const float unbroken = train(6, false);
  train(3, false);
  EXPECT_EQ(train(3, true), unbroken);
  EXPECT_TRUE(throws<NotFound>([] { (void)Adam().get_slot(Variable(1.0), "rms"); }, {"no slot \"rms\"", "m, v"}));
}

}  // namespace
}  // namespace reckon
