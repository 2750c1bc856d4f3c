// A folder whose files were cut, changed or lost between two runs.
#include <fmt/format.h>

#include "faults/harness.h"

namespace reckon {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class FaultDamage : public FaultyWorkspace {
 protected:
  FaultDamage() {
    train_here("start");
    write_job(/*steps=*/40, /*every=*/10);
    ok("cp -a start unbroken");
    train_here("unbroken");
  }

  // Without hard links, so that it spares best/.
  void spoil(std::string_view script) const {
    ok(fmt::format("rm -rf model; cp -r start model; cd model; data=model.ckpt-30.data-00000-of-00001; {}", script));
  }
  // Of the newest checkpoint.
  [[nodiscard]] bool ends_as_unbroken() const {
    return shell("cmp {model,unbroken}/model.ckpt-40.data-00000-of-00001").code == 0;
  }
};

TEST_F(FaultDamage, TheNewestCheckpointIsSetAsideForTheOneBefore) {
  for (const char* script :
       {"truncate -s 100 $data", "printf xxxx | dd of=$data bs=1 seek=900 conv=notrunc status=none", "rm $data",
        "truncate -s 50 model.ckpt-30.reckon", "truncate -s -9 model.ckpt-30.index", ": >model.ckpt-30.index"}) {
    SCOPED_TRACE(script);
    spoil(fmt::format("{}; ls model.ckpt-30.* >../names", script));
    const Outcome trained = ok(kTrain);
    EXPECT_THAT(trained.err, AllOf(HasSubstr("warning: model/model.ckpt-30."), HasSubstr("now in model/damaged"),
                                   HasSubstr("Resuming from step 20")));
    EXPECT_TRUE(ends_as_unbroken());
    EXPECT_EQ(ok("ls model/damaged").out, read("names"));
  }
}

TEST_F(FaultDamage, WeightsAreUsedWithoutAStateIfNoneIsWholeOrItIsNewer) {
  for (const char* script : {"truncate -s 50 *.reckon", "sed -i 's/version 1/version 9/' model.ckpt-30.reckon"}) {
    spoil(script);
    EXPECT_THAT(ok(kTrain).err, AllOf(HasSubstr("Resuming from step 30"), HasSubstr("starts from its beginning")));
  }
}

TEST_F(FaultDamage, ReadersWarnOnceAndChangeNothing) {
  for (const char* script : {"truncate -s 100 $data", ": >model.ckpt-30.index"}) {
    SCOPED_TRACE(script);
    spoil(script);
    const Outcome evaluated = ok("reckon evaluate model --json");
    EXPECT_EQ(evaluated["global_step"], 20);
    EXPECT_THAT(evaluated.err,
                testing::MatchesRegex("warning: model/model.ckpt-30[^\n]* Using model/model.ckpt-20.\n"));
    ok("reckon predict model --data test.csv; reckon export model --to out; reckon report model");
    EXPECT_TRUE(refuses("reckon inspect model", {"model.ckpt-30."}));
    ok("[[ -e model/model.ckpt-30.index && ! -e model/damaged ]]");
  }
}

TEST_F(FaultDamage, WithoutAWholeCheckpointNothingIsMovedOrTrained) {
  spoil("truncate -s 100 model.ckpt-*.data-*");
  const Contents before = contents();
  EXPECT_TRUE(refuses(kTrain, {"model.ckpt-30.data", "no checkpoint that is whole", "new model folder"}));
  EXPECT_TRUE(refuses("reckon predict model --data test.csv", {"model.ckpt-30.data", "cut short"}));
  EXPECT_EQ(contents(), before);
}

TEST_F(FaultDamage, ADamagedBestCheckpointGivesWay) {
  spoil("truncate -s 100 best/*.data-*");
  const std::string use_best = " --set eval.keep_best.use=true";
  EXPECT_THAT(ok("reckon evaluate model" + use_best).err, HasSubstr("warning: model/best/model.ckpt-"));
  EXPECT_THAT(ok(std::string(kTrain) + use_best).err, HasSubstr("now in model/best/damaged"));
  EXPECT_TRUE(is_sound());
}

TEST_F(FaultDamage, TheBundlesAreFoundWithoutTheirList) {
  for (const char* script : {"rm checkpoint", ": >checkpoint", "truncate -s 30 checkpoint", "truncate -s -5 checkpoint",
                             "head -c 99 /dev/zero >checkpoint", "sed -i s/ckpt-../ckpt-99/ checkpoint"}) {
    SCOPED_TRACE(script);
    spoil(script);
    EXPECT_EQ(ok("reckon evaluate model --json")["global_step"], 30);
    EXPECT_THAT(ok(kTrain).err, HasSubstr("Resuming from step 30"));
    EXPECT_TRUE(ends_as_unbroken());
    EXPECT_EQ(read("model/checkpoint"), read("unbroken/checkpoint"));
  }
}

TEST_F(FaultDamage, ANewestCheckpointThatIsGoneGivesWayToo) {
  spoil("rm model.ckpt-30.index");
  EXPECT_THAT(ok(kTrain).err, AllOf(HasSubstr("model.ckpt-30, which is gone"), HasSubstr("Resuming from step 20")));
  EXPECT_TRUE(ends_as_unbroken());
  EXPECT_THAT(list("model/damaged"), testing::Contains(HasSubstr("model.ckpt-30.data")));

  spoil("rm *.index");
  const Contents before = contents();
  EXPECT_TRUE(refuses(kTrain, {"which is gone", "Restore it"}));
  EXPECT_EQ(contents(), before);
}

TEST_F(FaultDamage, OneThatTheListHasLostIsTheLastResort) {
  spoil("sed -i '2,$d' checkpoint; truncate -s 100 $data");
  EXPECT_EQ(ok("reckon evaluate model --json")["global_step"], 20);
  EXPECT_THAT(ok(kTrain).err, HasSubstr("Resuming from step 20"));
  EXPECT_TRUE(ends_as_unbroken());
}

TEST_F(FaultDamage, OtherBundlesInTheFolderAreNotTakenForItsNewest) {
  spoil(": >checkpoint; for file in model.ckpt-20.{index,data*}; do cp $file ${file/model.ckpt-20/other-900}; done");
  EXPECT_EQ(ok("reckon evaluate model --json")["global_step"], 30);
}

TEST_F(FaultDamage, AFinishedProgramRunsInAFolderThatCannotBeWritten) {
  if (shell("unshare --map-root-user --mount mount --bind . .").code != 0) GTEST_SKIP() << "It cannot mount one.";
  ok(program("Program.Trains"));
  write("script", "mount --bind model model; mount -o remount,bind,ro model; " + program("Program.Trains"));
  ok("unshare --map-root-user --mount bash -e script");
}

TEST_F(FaultDamage, ThoseKeptForGoodOutliveTheList) {
  spoil("rm checkpoint; for file in model.ckpt-20.*; do cp $file ${file/-20/-5}; done");
  ok(fmt::format("{}; [[ -e model/model.ckpt-5.index && ! -e model/model.ckpt-20.index ]]", kTrain));
}

TEST_F(FaultDamage, AListThatWasEditedToGoBackIsObeyed) {
  spoil("echo 'model_checkpoint_path: \"model.ckpt-20\"' >checkpoint");
  EXPECT_THAT(ok(kTrain).err, HasSubstr("Resuming from step 20"));
}

}  // namespace
}  // namespace reckon
