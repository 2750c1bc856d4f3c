#include <filesystem>
#include <future>

#include "base/files.h"
#include "base/messages.h"
#include "checkpoint/background_save.h"
#include "checkpoint/folder.h"
#include "checkpoint/saving.h"
#include "reckon/reckon.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(SaveInHalves, ShowsNothingUntilTheSecondAndThenTheValuesOfTheFirst) {
  const Scratch scratch;
  const std::string prefix = checkpoint_prefix(scratch.path(), 1);
  Value weights = Value::of(std::vector<float>(1 << 19, 3));
  const auto finish = begin_checkpoint(prefix, {{"w", weights}}, {});
  weights.mutable_data<float>().back() = 4;
  EXPECT_EQ(latest_checkpoint(scratch.path()), std::nullopt);
  finish();
  EXPECT_EQ(load_variable(scratch.path(), "w").to_vector<float>(), std::vector<float>(1 << 19, 3));
}

TEST(SaveInHalves, LeavesNothingIfTheSecondIsDropped) {
  const Scratch scratch;
  std::ignore = begin_checkpoint(checkpoint_prefix(scratch.path(), 1), {{"w", Value::scalar(1.0F)}}, {});
  EXPECT_THAT(scratch.list(), IsEmpty());
}

TEST(BackgroundSave, HoldsUpOnlyThoseWhoLookInItsFolder) {
  const Scratch scratch, other;
  const std::string prefix = checkpoint_prefix(scratch.path(), 1);
  const auto finish = begin_checkpoint(prefix, {{"w", Value::scalar(1.0F)}}, {});
  std::promise<void> disk;
  const BackgroundSave save(scratch.path(), [&] {
    disk.get_future().wait();
    finish();
  });
  EXPECT_EQ(latest_checkpoint(other.path()), std::nullopt);
  EXPECT_FALSE(save.is_done());
  disk.set_value();
  EXPECT_EQ(find_checkpoint(prefix), prefix);
}

// A model large enough to be saved in the background, each of whose weights counts the steps.
class LargeSaveTest : public testing::Test, public Scratch {
 protected:
  void train(const TrainOptions& options) const { train(options, path()); }
  static void train(const TrainOptions& options, const std::string& folder) {
    const auto model_fn = [](const Nest&, const Nest&, Mode, const HParams&) -> EstimatorSpec {
      const Variable counts(zeros({5 << 20}), {.name = "counts"});
      return {.loss = 0.0F, .train_op = group({counts.assign(counts.read() + 1), global_step().assign_add(1)})};
    };
    Estimator(model_fn, {folder, {.save_checkpoints_steps = 1, .keep_checkpoint_max = 2}})
        .train([] { return Dataset::range(10).batch(1); }, options);
  }
};

struct BeforeEachStep : Hook {
  explicit BeforeEachStep(std::function<void(int64_t)> call) : action(std::move(call)) {}
  Nest before_run(RunContext& context) override {
    action(context.global_step);
    return {};
  }
  std::function<void(int64_t)> action;
};

TEST_F(LargeSaveTest, HooksAndTheCallerFindEachCheckpointWhole) {
  std::vector<float> seen;
  const auto look = [&](int64_t) { seen.push_back(load_variable(path(), "counts").data<float>().back()); };
  train({.hooks = {BeforeEachStep(look)}, .steps = 3});
  EXPECT_THAT(seen, ElementsAre(0, 1, 2));
  EXPECT_THAT(list(), testing::IsSupersetOf({"model.ckpt-2.index", "model.ckpt-3.index", "model.ckpt-3.reckon"}));
  EXPECT_THAT(list(), testing::Not(testing::Contains(testing::ContainsRegex("partial|ckpt-1"))));
}

TEST_F(LargeSaveTest, AListenerFindsTheFilesThemselves) {
  struct Looker : CheckpointSaverListener {
    bool after_save(Session&, int64_t step) override {
      is_listed.push_back(read_file(list).starts_with(fmt::format("model_checkpoint_path: \"model.ckpt-{}\"", step)));
      return false;
    }
    std::string list;
    std::vector<bool> is_listed;
  } looker;
  looker.list = path("checkpoint");
  train({.steps = 2, .saving_listeners = {&looker}});
  EXPECT_THAT(looker.is_listed, ElementsAre(true, true, true));
}

TEST_F(LargeSaveTest, AHookMayLeaveTheWorkingDirectoryForAWhile) {
  const std::filesystem::path usual = std::filesystem::current_path();
  const Scratch elsewhere;
  const auto leave = [&](int64_t) {
    std::filesystem::current_path(elsewhere.path());
    await_saves(path("model"));
    std::filesystem::current_path(path());
  };
  std::filesystem::current_path(path());
  EXPECT_NO_THROW(train({.hooks = {BeforeEachStep(leave)}, .steps = 2}, "model"));
  std::filesystem::current_path(usual);
  EXPECT_EQ(load_variable(path("model"), "global_step").item<int64_t>(), 2);
}

TEST_F(LargeSaveTest, AFailureInTheBackgroundEndsTrainingAndKeepsTheCheckpointBefore) {
  const auto block_the_list = [&](int64_t step) {
    if (step != 1) return;
    await_saves(path());
    std::filesystem::create_directory(path("checkpoint.partial"));
  };
  EXPECT_TRUE(throws<IoError>([&] { train({.hooks = {BeforeEachStep(block_the_list)}, .steps = 5}); },
                              {"Cannot write " + path("checkpoint")}));
  EXPECT_EQ(load_variable(path(), "global_step").item<int64_t>(), 1);
}

}  // namespace
}  // namespace reckon
