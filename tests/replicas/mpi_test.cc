// The library under a real mpirun. The last tests here have each rank run the DISABLED_ suites.

#include <cstdlib>
#include <ctime>
#include <thread>

#include "base/files.h"
#include "distribute/mpi_launch.h"
#include "estimator/fixture.h"
#include "replicas/cases.h"
#include "replicas/mpirun.h"
#include "support/programs.h"

namespace reckon {
namespace {

using testing::ElementsAre;

struct Each : Hook {
  explicit Each(std::function<void(RunContext&)> act, bool is_before = false)
      : action(std::move(act)), before(is_before) {}
  Nest before_run(RunContext& context) override {
    if (before) action(context);
    return {};
  }
  void after_run(RunContext& context, const Nest&) override {
    if (!before) action(context);
  }

  std::function<void(RunContext&)> action;
  bool before;
};

// gtest leaves out a suite of this name unless it is asked for.
class DISABLED_OnEachRank : public testing::Test {  // NOLINT(readability-identifier-naming)
 protected:
  [[nodiscard]] static Estimator make(const std::string& folder, const ModelFn& model_fn = line_model_with(),
                                      const RunConfig& config = {.tf_random_seed = 1}) {
    return Estimator(model_fn, {join_path(std::getenv("RECKON_TEST_FOLDER"), folder), config});
  }

  /// Together the ranks' batches are those of one process. The chief's input ends first.
  [[nodiscard]] InputFn own_rows() const {
    return [this] { return case_rows().shard(size, size - 1 - rank).batch(kWholeBatch / size); };
  }

  /// Acts on the last rank, when the global step is `step`.
  [[nodiscard]] Hooks on_last_rank(int64_t step, const std::function<void(RunContext&)>& act,
                                   bool before = false) const {
    const auto action = [=, this](RunContext& context) {
      if (rank == size - 1 && context.global_step == step) act(context);
    };
    return {Each(action, before)};
  }

  const int rank = distribute::mpi_place().value().rank, size = distribute::mpi_place().value().size;
};

// Large enough to be added up in slices, and with random numbers before and after the meeting.
EstimatorSpec noisy_model(const Nest& features, const Nest& labels, Mode) {
  const Tensor hidden = dropout(layers::dense(features.at("x"), 6000), 0.5);
  const Tensor normal = layers::batch_normalization(layers::dense(hidden, 1), {.training = true});
  const Tensor loss = losses::mean_squared_error(labels, normal);
  Gradients gradients = Optimizer::compute_gradients(loss);
  for (Gradient& gradient : gradients) {
    gradient.values = gradient.values + 0.01 * random_normal(gradient.values.shape());
  }
  const ControlDependencies after(get_collection(kUpdateOps));
  return {.loss = loss, .train_op = Adam().apply_gradients(gradients, global_step())};
}

EstimatorSpec large_model(const Nest& features, const Nest& labels, Mode) {
  const Tensor loss = losses::mean_squared_error(labels, layers::dense(tanh(layers::dense(features.at("x"), 6001)), 1));
  return {.loss = loss, .train_op = SGD().minimize(loss, global_step())};
}

std::map<std::string, ModelFn> rank_cases() {
  auto cases = replica_cases();
  cases["large"] = large_model;
  return cases;
}

TEST_F(DISABLED_OnEachRank, TrainsEachCase) {
  for (const auto& [name, model_fn] : rank_cases()) {
    float loss = 0;
    const Each note([&](RunContext& context) { loss = context.loss; });
    const TrainResult result = make(name, model_fn).train(own_rows(), {.hooks = {Each(note)}});
    EXPECT_EQ(result.examples, kCaseRows) << name;
    EXPECT_EQ(result.global_step, 5) << name;
    if (rank == 1) write_file(make(name).model_dir() + ".loss", fmt::format("{}", loss));
  }
}

TEST_F(DISABLED_OnEachRank, MirrorsItsOwnDevices) {
  const RunConfig config{.tf_random_seed = 1, .train_distribute = MirroredStrategy({"cpu:0", "cpu:1"})};
  make("mirrored", replica_cases().at("adam"), config).train(own_rows());
  EXPECT_TRUE(end_alike(make("mirrored").model_dir(), make("adam").model_dir()));
}

TEST_F(DISABLED_OnEachRank, NeedNotHaveAnyInput) {
  const auto input_fn = [&] { return case_rows().take(rank == 0 ? kCaseRows : 0).batch(kWholeBatch); };
  EXPECT_EQ(make("lonely", replica_cases().at("adam")).train(input_fn).examples, kCaseRows);
  EXPECT_TRUE(end_alike(make("lonely").model_dir(), make("adam").model_dir()));
}

TEST_F(DISABLED_OnEachRank, HoldsWhatTheChiefSavesThoughItHasNoSeed) {
  std::map<std::string, Tensor> last;
  const auto note = [&](RunContext& context) {
    const Graph::Scope scope(context.session.graph());
    for (const Variable& variable : global_variables()) last[variable.name()] = context.session.get_value(variable);
  };
  const Estimator estimator = make("unseeded", noisy_model, {});
  estimator.train(own_rows(), {.hooks = {Each(note)}});
  EXPECT_GT(last.size(), 10);
  for (const auto& [name, value] : last) EXPECT_EQ(floats(value), floats(estimator.get_variable_value(name))) << name;
}

TEST_F(DISABLED_OnEachRank, DrawsItsOwnNumbers) {
  const ModelFn model = [](const Nest& features, const Nest&, Mode) {
    const Tensor drawn = random_uniform(Sizes(shape(features)));
    const Variable kept(zeros({8}), {"kept", VariableRole::kState});
    return EstimatorSpec{.loss = reduce_mean(drawn),
                         .train_op = group({kept.scatter_update(features, drawn), global_step().assign_add(1)})};
  };
  const Estimator estimator = make("draws", model);
  estimator.train([&] { return Nest(constant<int64_t>({rank})); }, {.steps = 1});
  const std::vector<float> kept = floats(estimator.get_variable_value("kept"));
  EXPECT_EQ(std::set(kept.begin(), kept.end()).size(), size + 1);
}

TEST_F(DISABLED_OnEachRank, StopsWhenOneAsksAndResumesBitForBit) {
  const auto input_fn = [&] { return case_rows().shard(size, rank).shuffle(10).repeat(2).batch(4); };
  const Estimator straight = make("straight", noisy_model), stopped = make("stopped", noisy_model);
  const int64_t steps = straight.train(input_fn).steps;
  for (const auto& [step, before] : {std::pair(2, false), std::pair(5, true)}) {
    const TrainResult result =
        stopped.train(input_fn, {.hooks = on_last_rank(step, &RunContext::request_stop, before)});
    EXPECT_TRUE(result.stopped);
    EXPECT_EQ(result.global_step, step);
  }
  EXPECT_EQ(stopped.train(input_fn).global_step, steps);
  EXPECT_TRUE(end_alike(straight.model_dir(), stopped.model_dir(), 0));
}

TEST_F(DISABLED_OnEachRank, LeavesEvaluationToTheChiefEvenWhenItsInputHasEnded) {
  const Estimator estimator = make("evaluated");
  const auto input_fn = [&] { return line_points(rank == 0 ? 10 : 60).batch(10); };
  const auto result = train_and_evaluate(estimator, {input_fn}, {.input_fn = four_batches, .every_steps = 2});
  EXPECT_EQ(result.training.global_step, 6);
  EXPECT_THAT(steps_of(estimator.eval_dir(), "loss"), ElementsAre(2, 4, 6));
  EXPECT_THAT(steps_of(estimator.model_dir(), "loss"), ElementsAre(1));
  EXPECT_EQ(estimator.train(for_ever, {.max_steps = 6}).steps, 0);
}

TEST_F(DISABLED_OnEachRank, FollowsTheChiefWithoutItsFolder) {
  const Estimator estimator = make(fmt::format("apart_{}", rank));
  EXPECT_EQ(estimator.train(for_ever, {.max_steps = 2}).global_step, 2);
  EXPECT_EQ(estimator.train(for_ever, {.max_steps = 2}).steps, 0);
  EXPECT_EQ(estimator.train(for_ever, {.steps = 3}).global_step, 5);
  EXPECT_EQ(estimator.latest_checkpoint().has_value(), rank == 0);
}

TEST_F(DISABLED_OnEachRank, GetsTheErrorOfAnotherAndCanTrainAgain) {
  const Estimator estimator = make("failed");
  const Hooks hooks = on_last_rank(3, [](RunContext&) { throw DataLoss("The disk is on fire."); });
  EXPECT_TRUE(throws<DataLoss>([&] { estimator.train(for_ever, {.hooks = hooks}); },
                               {"on fire", rank == size - 1 ? "" : "On rank"}));
  const ModelFn other = line_model_with([&](EstimatorSpec&, Mode) { get_variable("extra", {1 + rank}); });
  EXPECT_TRUE(throws<FailedPrecondition>([&] { make("other", other).train(for_ever); }, {"extra", "same model"}));
  EXPECT_EQ(estimator.train(for_ever, {.steps = 2}).steps, 2);
}

TEST_F(DISABLED_OnEachRank, KeepsTheStepsBeforeABadRow) {
  const Estimator estimator = make("bad_row", replica_cases().at("clipped"));
  const auto input_fn = [&] {
    const Nest features{{"x", seeded({4, 3}, 1)}, {"weight", ones({4})}, {"id", constant<int64_t>({1, 2, 3, 4})}};
    const auto spoil = [&](const Nest& row) {
      Nest changed = row;
      changed.set("id", gather(constant<int64_t>(std::vector<int64_t>(rank == 1 ? 4 : 5)), row.at("id")));
      return Nest::tuple({changed, row.at("weight")});
    };
    return Dataset::from_tensor_slices(features).map(spoil).batch(1);
  };
  EXPECT_TRUE(throws([&] { estimator.train(input_fn); }, {"4"}));
  if (rank == 0) {
    EXPECT_EQ(estimator.get_variable_value("global_step").item<int64_t>(), 3);
  }
}

TEST_F(DISABLED_OnEachRank, WaitsWithoutUsingACore) {
  const std::clock_t before = std::clock();
  const auto dawdle = [](RunContext&) { std::this_thread::sleep_for(std::chrono::seconds(1)); };
  make("slow").train(for_ever, {.hooks = on_last_rank(1, dawdle), .steps = 2});
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 4);
}

// These two leave MPI unusable, so each has an mpirun of its own.
using DISABLED_OnLostRank = DISABLED_OnEachRank;  // NOLINT(readability-identifier-naming)

TEST_F(DISABLED_OnLostRank, Hangs) {
  const Hooks hooks = on_last_rank(2, [](RunContext&) { std::this_thread::sleep_for(std::chrono::hours(1)); });
  make("started").train(for_ever, {.steps = 1});
  EXPECT_NO_THROW(make("model", line_model_with(), {.cluster = {.timeout_secs = 3}}).train(for_ever, {.hooks = hooks}));
}

TEST_F(DISABLED_OnLostRank, Exits) {
  make("model").train(for_ever, {.steps = 1});
  if (rank == 0) {
    EXPECT_TRUE(throws<PeerLost>([] { make("model").train(for_ever); }, {"Rank 1 has exited"}));
  }
}

// Whether the ranks pass. `output` gets what they print.
bool run_ranks(int ranks, std::string_view tests, const Scratch& scratch, std::string& output) {
  const std::string command = fmt::format("RECKON_TEST_FOLDER='{}' {} {} --gtest_brief=1 >'{}' 2>&1 </dev/null",
                                          scratch.path(), mpirun(ranks), test_program(tests), scratch.path("output"));
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  output = scratch.read("output");
  return status == 0;
}

TEST(Mpi, RanksPassTheirTestsAndEndWhereOneProcessDoes) {
  const Scratch alone;
  std::map<std::string, float> losses;
  for (const auto& [name, model_fn] : rank_cases()) {
    const Each note([&](RunContext& context) { losses[name] = context.loss; });
    Estimator(model_fn, {alone.path(name), {.tf_random_seed = 1}})
        .train([] { return case_rows().batch(kWholeBatch); }, {.hooks = {Each(note)}});
  }
  for (const int ranks : {2, 3}) {
    const Scratch scratch;
    std::string output;
    ASSERT_TRUE(run_ranks(ranks, "OnEachRank.*", scratch, output)) << output;
    for (const auto& [name, loss] : losses) {
      EXPECT_TRUE(end_alike(alone.path(name), scratch.path(name))) << name << " on " << ranks;
      EXPECT_NEAR(std::stof(scratch.read(name + ".loss")), loss, 1e-4) << name << " on " << ranks;
    }
  }
}

TEST(Mpi, NobodyWaitsForEverForARankThatHangsOrHasExited) {
  std::string output;
  EXPECT_FALSE(run_ranks(2, "OnLostRank.Hangs", Scratch(), output));
  EXPECT_THAT(output, testing::HasSubstr("Rank 0 has heard nothing from rank 1 for 3 s"));
  EXPECT_TRUE(run_ranks(2, "OnLostRank.Exits", Scratch(), output)) << output;
}

}  // namespace
}  // namespace reckon
