#include <algorithm>

#include "estimator/fixture.h"
#include "estimator/model_graph.h"
#include "estimator/replica.h"
#include "replicas/cases.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

class Mirrored : public testing::Test, public Scratch {
 protected:
  [[nodiscard]] Estimator make(const ModelFn& model_fn, const std::string& folder,
                               const std::shared_ptr<const Strategy>& strategy = nullptr) const {
    return Estimator(model_fn,
                     {path(folder), {.tf_random_seed = 1, .train_distribute = strategy, .eval_distribute = strategy}});
  }

  void expect_alike(const Estimator& one, const Estimator& several, const InputFn& input_fn) const {
    EXPECT_EQ(one.train(input_fn).examples, several.train(input_fn).examples);
    EXPECT_TRUE(end_alike(one.model_dir(), several.model_dir()));
    const EvaluateResult expected = one.evaluate(input_fn), found = several.evaluate(input_fn);
    EXPECT_EQ(found.examples, expected.examples);
    for (const auto& [name, value] : expected.metrics) EXPECT_NEAR(found.at(name), value, 1e-4) << name;
  }

  const MirroredStrategy two{{"cpu:0", "/device:CPU:1"}};
};

Input whole_batches() { return case_rows().batch(kWholeBatch); }

TEST_F(Mirrored, DevicesEndWhereOneDoes) {
  for (const auto& [name, model_fn] : replica_cases()) {
    SCOPED_TRACE(name);
    expect_alike(make(model_fn, name), make(model_fn, name + "_mirrored", two), whole_batches);
  }
}

TEST_F(Mirrored, SoTheyDoWhenEveryShapeIsKnown) {
  const MirroredStrategy three({"cpu:0", "cpu:1", "cpu:2"});
  auto cases = replica_cases();
  // With known shapes, the size of a share is a constant that looks like any other.
  for (const std::string name : {"divided_before_summed", "own_state"}) cases.erase(name);
  for (const auto& [name, model_fn] : cases) {
    SCOPED_TRACE(name);
    expect_alike(make(model_fn, name), make(model_fn, name + "_mirrored", three),
                 [] { return case_rows().batch(kWholeBatch, {.drop_remainder = true}); });
  }
}

TEST_F(Mirrored, ReplicateModelFnTrainsEvaluatesPredictsAndExports) {
  const ModelFn towers = line_model_with([](EstimatorSpec& spec, Mode mode) {
    if (mode == Mode::kTrain) spec.train_op = TowerOptimizer(Adam()).minimize(spec.loss, global_step());
  });
  const auto with_metrics = [](const Estimator& estimator) {
    return add_metrics(estimator, [](const Nest& labels, const Nest& predictions) {
      return Metrics{{"mae", metrics::mean_absolute_error(labels, predictions)}};
    });
  };
  const Estimator one = with_metrics(make(towers, "one"));
  const Estimator replicated = with_metrics(make(replicate_model_fn(towers, {{"/cpu:0", "/cpu:1"}}), "two"));
  expect_alike(one, replicated, [] { return line_points(33).batch(8); });
  EXPECT_EQ(std::ranges::distance(replicated.predict(four_batches)), 100);
  const auto receiver = [] {
    const Nest x{{"x", placeholder(DType::kFloat32, {Shape::kUnknown})}};
    return ServingInputReceiver{x, x};
  };
  EXPECT_FALSE(replicated.export_saved_model(path("export"), receiver).empty());
  EXPECT_TRUE(throws([&] { make(replicated.model_fn(), "twice", two).train(for_ever); }, {"already"}));
}

TEST_F(Mirrored, ABatchThatDoesNotDivideIsRefusedBeforeAnythingIsWritten) {
  const Estimator estimator = make(line_model_with(), "model", two);
  for (const InputFn& input_fn :
       std::vector<InputFn>{four_batches, [] { return line_points().batch(25, {.drop_remainder = true}); },
                            [] { return line_points().batch(25).repeat().prefetch(1); },
                            [] { return Nest::tuple({{{"x", seeded({25}, 1)}}, seeded({25}, 2)}); }}) {
    EXPECT_TRUE(throws([&] { estimator.train(input_fn, {.steps = 1}); }, {"25", "does not divide", "2 devices", "26"}));
  }
  EXPECT_FALSE(estimator.latest_checkpoint());
  EXPECT_EQ(estimator.train([] { return line_points().batch(25).unbatch().batch(50); }).steps, 2);
}

TEST_F(Mirrored, RefusesWhatCannotBeMirrored) {
  EXPECT_TRUE(throws([] { MirroredStrategy({"cpu:0", "/CPU:0"}); }, {"cpu:0", "twice"}));
  EXPECT_TRUE(throws<FailedPrecondition>([] { MirroredStrategy({"gpu:63"}); }, {"gpu:63"}));
  const auto uneven = [] { return Nest::tuple({{{"x", seeded({4}, 1)}, {"z", seeded({6}, 1)}}, seeded({4}, 2)}); };
  EXPECT_TRUE(throws([&] { make(line_model_with(), "a", two).train(uneven); }, {"4 rows", "has 6"}));
  const ModelFn hidden = [](const Nest& features, const Nest&, Mode) {
    const Variable w = get_variable("w", {}), step = global_step();
    const auto descend = [&] { return Nest(SGD().minimize(reduce_sum(w.read() * features.at("x")), step)); };
    return EstimatorSpec{.loss = w, .train_op = cond(less(step.read(), 5), descend, descend)};
  };
  EXPECT_TRUE(throws<Unimplemented>([&] { make(hidden, "b", two).train(for_ever); }, {"branch", "outside"}));
}

TEST_F(Mirrored, EachReplicaDrawsItsOwnNumbers) {
  const ModelFn model = [](const Nest& features, const Nest&, Mode) {
    const Sizes rows(shape(features.at("x")));
    const auto draw = [&] { return Nest(random_uniform(rows)); };
    const Tensors draws{draw(), random_uniform(rows, {.seed = 3}), cond(less(global_step().read(), 5), draw, draw)};
    Tensors updates{global_step().assign_add(1)};
    for (const Tensor& drawn : draws) {
      const Variable kept(zeros({4}), {"kept", VariableRole::kState});
      updates.push_back(kept.scatter_update(features.at("x"), drawn));
    }
    return EstimatorSpec{.loss = reduce_mean(draws[0]), .train_op = group(updates)};
  };
  const Estimator estimator = make(model, "model", two);
  estimator.train([] { return Dataset::from_tensor_slices({{"x", constant<int64_t>({0, 1, 2, 3})}}).batch(4); });
  for (const std::string name : {"kept", "kept_1", "kept_2"}) {
    const std::vector<float> drawn = floats(estimator.get_variable_value(name));
    EXPECT_EQ(std::set(drawn.begin(), drawn.end()).size(), 4) << name;
  }
}

TEST_F(Mirrored, AMovingMeanMovesOnceAndSummariesAreWrittenOnce) {
  const ModelFn model = line_model_with();
  const ModelFn normalized = [&](const Nest& features, const Nest& labels, Mode mode) {
    const Tensor x = layers::batch_normalization(expand_dims(features.at("x"), 1), {.momentum = 0.5, .training = true});
    EstimatorSpec spec = model({{"x", squeeze(x, {1})}}, labels, mode);
    spec.train_op = group({spec.train_op, group(get_collection(kUpdateOps))});
    return spec;
  };
  const Estimator one = make(normalized, "one"), several = make(normalized, "two", two);
  for (const Estimator& estimator : {one, several}) estimator.train([] { return line_points(21).batch(8); });
  const std::string name = "batch_normalization/moving_mean";
  EXPECT_THAT(floats(several.get_variable_value(name)), near(floats(one.get_variable_value(name))));
  EXPECT_THAT(steps_of(path("two"), "loss"), ElementsAre(1));
}

TEST_F(Mirrored, MarkersThatNobodyReplacesCostNothing) {
  struct Meets : Strategy {
    [[nodiscard]] EstimatorSpec replicate(const Nest& batch,
                                          FunctionRef<EstimatorSpec(const Nest&)> build) const override {
      return build_replica(batch, build);
    }
  };
  const auto ops_under = [](const Strategy& strategy) {
    const ModelGraph model(whole_batches, replica_cases().at("ftrl"), Mode::kTrain, {}, strategy, true);
    const Session session(model.graph);
    auto ops = session.runner().plan({model.spec.loss, model.spec.train_op}).ops();
    std::ranges::sort(ops);
    return ops;
  };
  EXPECT_EQ(ops_under(Meets()), ops_under(Strategy()));
  const auto mirrored = ops_under(*std::shared_ptr<const Strategy>(two));
  EXPECT_EQ(std::ranges::count(mirrored, "PackedLookup"), 2 * std::ranges::count(ops_under(Meets()), "PackedLookup"));
  EXPECT_THAT(mirrored, Contains("PackedLookup"));
  EXPECT_THAT(mirrored, Not(Contains("MeetGradients")));
}

}  // namespace
}  // namespace reckon
