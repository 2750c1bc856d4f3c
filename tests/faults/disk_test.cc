// Writes, syncs and renames that fail.
#include <fmt/format.h>

#include "base/files.h"
#include "checkpoint/folder.h"
#include "faults/harness.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using FaultDisk = FaultyWorkspace;

// It goes from one save to the next, which evaluates, ranks, rotates and exports.
TEST_F(FaultDisk, EachCallOfASaveAndAnExportMayFail) {
  write_job(/*steps=*/20, /*every=*/10);
  ok(fmt::format("{} --set export=false; mv model start", kTrain));
  write_job(/*steps=*/30, /*every=*/10);
  const auto from_start = [&](std::string_view fault, int64_t at) {
    ok("rm -rf model; cp -a start model");
    return with_fault(fault, at);
  };
  ASSERT_EQ(from_start("none", 0).code, 0);
  const std::vector<std::string> all = calls();
  ASSERT_THAT(all, AllOf(Contains(AllOf(HasSubstr("fsync"), HasSubstr("ckpt-30.data"))),
                         Contains(AllOf(HasSubstr("rename"), HasSubstr("saved_model.pb")))));
  const Contents unbroken = contents();

  for (size_t i = 0; i < all.size(); ++i) {
    const Outcome failed = from_start("fail", static_cast<int64_t>(i) + 1);
    // Hard links have a fallback, and the lock and the event files are not worth a run.
    const bool is_optional = all[i].starts_with("link") || all[i].find("events.out") != std::string::npos ||
                             all[i].find("train.lock") != std::string::npos;
    if (!is_optional) {
      EXPECT_EQ(failed.code, 1) << all[i];
      EXPECT_THAT(failed.err, AllOf(HasSubstr("error: Cannot "), HasSubstr("model"), HasSubstr("Input/output")))
          << all[i];
    }
    EXPECT_TRUE(is_sound()) << all[i];
    EXPECT_TRUE(checkpoint_exists(path("model/model.ckpt-20"))) << all[i];
    if (!all[i].starts_with("unlink")) {
      EXPECT_THAT(litter(), IsEmpty()) << all[i];
    }
    train_here();
    ASSERT_EQ(contents(), unbroken) << all[i];
  }
}

TEST_F(FaultDisk, AFullDiskCostsNoCheckpointAndIsNamed) {
  ASSERT_EQ(with_fault("none", 0).code, 0);
  const std::vector<std::string> all = calls();
  const Contents unbroken = contents();
  for (const char* file : {"ckpt-30.data", "ckpt-30.index", "ckpt-30.reckon"}) {
    const auto first = std::ranges::find_if(all, [&](const std::string& call) {
      return call.starts_with("write") && call.find(file) != std::string::npos;
    });
    remove("model");
    const Outcome full = with_fault("fill", first - all.begin() + 1);
    EXPECT_EQ(full.code, 1);
    EXPECT_THAT(full.err, AllOf(HasSubstr(file), HasSubstr("the disk is full"), HasSubstr("No partial checkpoint"),
                                HasSubstr("model/model.ckpt-20.")));
    EXPECT_THAT(list_checkpoints(path("model")),
                testing::ElementsAre(path("model/model.ckpt-10"), path("model/model.ckpt-20")));
    EXPECT_THAT(litter(), IsEmpty());
    train_here();
    EXPECT_EQ(contents(), unbroken);
  }
}

TEST_F(FaultDisk, ARealFileSystemFillsUp) {
  if (shell("unshare --map-root-user --mount mount -t tmpfs none .").code != 0) GTEST_SKIP() << "It cannot mount one.";
  write("script", R"(mkdir disk && mount -t tmpfs -o size=2500k none disk
    train() { reckon train job.yaml --model-dir disk/model --set columns.city.hash_bucket_size=20000 "$@"; }
    train --set run.keep_checkpoint_max=5 && exit 1
    ls disk/model
    mount -o remount,size=20m disk
    train --json)");
  const Outcome outcome = ok("unshare --map-root-user --mount bash -e script");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("the disk is full"), HasSubstr("Resuming from step 10")));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("ckpt-0.index"), Not(HasSubstr("ckpt-20")), Not(HasSubstr("partial"))));
  EXPECT_EQ(outcome["global_step"], 30);
}

TEST_F(FaultDisk, ASaveUnderAnOldNameLeavesTheOldValuesOrTheNew) {
  const std::string save = test_program("Program.SavesUnderOneName");
  ok(save);
  ASSERT_EQ(with_fault("none", 0, save).code, 0);
  const std::vector<std::string> all = calls(), names = list("model");
  const auto count = [&] { return load_variable(path("model/counter"), "counter").item<float>(); };
  for (size_t i = 0; i < all.size(); ++i) {
    if (!all[i].starts_with("rename")) continue;
    for (const char* fault : {"kill", "fail"}) {
      const float before = count();
      EXPECT_NE(with_fault(fault, static_cast<int64_t>(i) + 1, save).code, 0) << all[i];
      EXPECT_THAT(count(), testing::AnyOf(before, before + 1)) << all[i];
      ok(save);
      EXPECT_EQ(list("model"), names) << all[i];
    }
  }
}

}  // namespace
}  // namespace reckon
