#include "checkpoint/folder.h"

#include <filesystem>

#include "checkpoint/saving.h"
#include "reckon/checkpoint/checkpoint.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class FolderTest : public testing::Test {
 protected:
  std::string save(int64_t step, int64_t keep = 2, std::string_view folder = "") {
    std::string prefix = checkpoint_prefix(scratch.path(folder), step);
    save_checkpoint(prefix, {{"global_step", Value::scalar(step)}}, {.state = TrainingState{.seed = 7}, .keep = keep});
    return prefix;
  }

  Scratch scratch;
};

TEST_F(FolderTest, KeepsTheNewestAndListsThemAsTensorFlowDoes) {
  for (const int64_t step : {0, 1, 10, 100}) save(step);
  EXPECT_THAT(scratch.list(), ElementsAre("checkpoint", "model.ckpt-10.data-00000-of-00001", "model.ckpt-10.index",
                                          "model.ckpt-10.reckon", "model.ckpt-100.data-00000-of-00001",
                                          "model.ckpt-100.index", "model.ckpt-100.reckon"));
  EXPECT_EQ(scratch.read("checkpoint"),
            "model_checkpoint_path: \"model.ckpt-100\"\nall_model_checkpoint_paths: "
            "\"model.ckpt-10\"\nall_model_checkpoint_paths: \"model.ckpt-100\"\n");
  EXPECT_EQ(load_variable(scratch.path(), "global_step").item<int64_t>(), 100);
}

TEST_F(FolderTest, EachStemRotatesByItself) {
  for (const char* name : {"net-1", "net-best", "net-2", "net-3"}) {
    save_checkpoint(scratch.path(name), {{"x", Value::scalar(1.0F)}}, {.keep = 1});
  }
  EXPECT_THAT(list_checkpoints(scratch.path()), ElementsAre(scratch.path("net-best"), scratch.path("net-3")));
  EXPECT_THAT(scratch.list(), Not(Contains(HasSubstr("net-2"))));
}

TEST_F(FolderTest, OneCheckpointInSoManyHoursStaysForGood) {
  for (int step = 0; step < 7; ++step) {
    const std::string prefix = checkpoint_prefix(scratch.path(), step);
    save_checkpoint(prefix, {{"x", Value::scalar(1.0F)}}, {.keep = 1, .keep_every_n_hours = 1.5});
    last_write_time(std::filesystem::path(prefix + ".index"),
                    std::filesystem::file_time_type::clock::now() + std::chrono::hours(step));
  }
  std::vector<std::string> indexes = scratch.list();
  std::erase_if(indexes, [](const std::string& name) { return !name.ends_with(".index"); });
  EXPECT_THAT(indexes, ElementsAre("model.ckpt-2.index", "model.ckpt-4.index", "model.ckpt-6.index"));
  EXPECT_THAT(list_checkpoints(scratch.path()), ElementsAre(scratch.path("model.ckpt-6")));
}

TEST_F(FolderTest, AFailedSaveLeavesThePreviousCheckpointNewest) {
  save(1, /*keep=*/1);
  std::filesystem::create_directory(scratch.path("model.ckpt-2.index"));
  EXPECT_TRUE(throws<IoError>([&] { save(2, /*keep=*/1); }, {"model.ckpt-2.index"}));
  EXPECT_EQ(load_variable(scratch.path(), "global_step").item<int64_t>(), 1);
}

TEST_F(FolderTest, AFailedSaveSparesAnUnlistedCheckpointOfItsName) {
  const std::string unlisted = save(1);
  save(2);
  scratch.write("checkpoint", "model_checkpoint_path: \"model.ckpt-2\"");
  std::filesystem::create_directories(scratch.path("checkpoint.partial"));
  EXPECT_TRUE(throws<IoError>([&] { save(1); }, {"checkpoint"}));
  EXPECT_EQ(load_variable(unlisted, "global_step").item<int64_t>(), 1);
}

TEST_F(FolderTest, ASaveRemovesWhatAKilledOneLeft) {
  scratch.write("model.ckpt-5.data-00000-of-00001.partial", "half");
  scratch.write("model.ckpt-5.data-00000-of-00001", "without an index");
  scratch.write("model.ckpt-5.reckon", "");
  scratch.write("model.ckpt-5.pending", "");
  scratch.write("model.ckpt-4.data-00000-of-00001", "half of a copy");
  scratch.write("notes.partial", "the user's");
  save(6);
  EXPECT_THAT(scratch.list(), Not(Contains(HasSubstr("ckpt-5"))));
  EXPECT_THAT(scratch.list(), testing::IsSupersetOf({"notes.partial", "model.ckpt-4.data-00000-of-00001"}));
}

TEST_F(FolderTest, FindsTheBundlesWithoutTheList) {
  for (const int64_t step : {9, 10}) save(step);
  std::filesystem::remove(scratch.path("checkpoint"));
  EXPECT_EQ(latest_checkpoint(scratch.path()), scratch.path("model.ckpt-10"));
}

TEST_F(FolderTest, NeverDeletesACheckpointOfAnotherFolder) {
  const std::string foreign = save(1, 1, "other");
  scratch.write("own/checkpoint",
                "model_checkpoint_path: \"" + foreign + "\"\nall_model_checkpoint_paths: \"" + foreign + "\"\n");
  EXPECT_EQ(latest_checkpoint(scratch.path("own")), foreign);
  save(2, 1, "own");
  EXPECT_EQ(latest_checkpoint(scratch.path("other")), foreign);
}

TEST_F(FolderTest, AMissingCheckpointIsNamed) {
  EXPECT_EQ(latest_checkpoint(scratch.path("none")), std::nullopt);
  EXPECT_TRUE(throws<NotFound>([&] { list_variables(scratch.path()); }, {scratch.path(), "Train"}));
  std::filesystem::remove(save(3) + ".index");
  EXPECT_TRUE(throws<NotFound>([&] { latest_checkpoint(scratch.path()); }, {"model.ckpt-3", "gone"}));
}

TEST_F(FolderTest, TrainingStateRoundTripsAndDamageIsNoticed) {
  const TrainingState state{.seed = ~uint64_t{0}, .finished = true, .inputs = {{-5, 0, 7}, {1}}};
  write_training_state(scratch.path("c"), state);
  EXPECT_EQ(read_training_state(scratch.path("c")), state);

  std::string text = scratch.read("c.reckon");
  scratch.write("c.reckon", text.replace(text.find("0 7"), 3, "0 8"));
  const CapturedLog log;
  EXPECT_EQ(read_training_state(scratch.path("c")), std::nullopt);
  EXPECT_THAT(log.text(), HasSubstr("c.reckon is damaged"));
}

}  // namespace
}  // namespace reckon
