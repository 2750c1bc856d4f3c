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

  const std::string use_best = " --set eval.keep_best.use=true";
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

TEST_F(FaultDamage, OnlyTrainingFallsBackToTheInitialWeights) {
  remove("start");
  write_job(/*steps=*/30, /*every=*/1000);
  train_here("start");
  for (const char* script : {"truncate -s 100 $data", "rm model.ckpt-30.index", "rm model.ckpt-30.index checkpoint"}) {
    SCOPED_TRACE(script);
    spoil(script);
    for (const char* reader : {"evaluate model", "predict model --data test.csv", "export model --to out"}) {
      EXPECT_TRUE(refuses(fmt::format("reckon {}", reader), {"model.ckpt-30", "learned nothing", "train again"}));
    }
    EXPECT_THAT(ok(kTrain).err, HasSubstr("model.ckpt-30"));
    ok("cmp {model,start}/model.ckpt-30.data-00000-of-00001");
  }
}

TEST_F(FaultDamage, AStateThatIsMissingIsNamed) {
  spoil("rm model.ckpt-30.reckon");
  EXPECT_THAT(ok(kTrain).err,
              AllOf(HasSubstr("warning: model/model.ckpt-30.reckon is missing"), HasSubstr("Resuming from step 30")));
}

TEST_F(FaultDamage, ADamagedBestCheckpointGivesWay) {
  for (const char* script : {"truncate -s 100 best/*.data-*", "rm best/*.index"}) {
    SCOPED_TRACE(script);
    spoil(script);
    EXPECT_THAT(ok("reckon evaluate model" + use_best).err, HasSubstr("model/best/model.ckpt-"));
    EXPECT_THAT(ok(std::string(kTrain) + use_best).err, HasSubstr("now in model/best/damaged"));
    EXPECT_TRUE(is_sound());
  }
}

TEST_F(FaultDamage, TheBestCheckpointOutlivesItsRanking) {
  for (const char* script : {"rm best/ranking", "sed -i 3d best/ranking", ": >best/ranking"}) {
    SCOPED_TRACE(script);
    spoil(script);
    EXPECT_THAT(ok("reckon evaluate model" + use_best).err,
                HasSubstr("ranking is missing or damaged. Using model/best/model.ckpt-"));
  }
  EXPECT_THAT(ok(kTrain).err, HasSubstr("ranking is damaged, and is made again"));
  ok("diff -r {model,unbroken}/best");
}

TEST_F(FaultDamage, AJobThatIsDamagedCanBeWrittenAgain) {
  for (const char* script :
       {": >job.yaml", "truncate -s 90 job.yaml", "echo 'a: [' >>job.yaml", "sed -i '/^model:/,$d' job.yaml"}) {
    SCOPED_TRACE(script);
    spoil(script);
    for (const std::string_view command : {kTrain, std::string_view("reckon evaluate model --job job.yaml")}) {
      EXPECT_TRUE(refuses(command, {"model/job.yaml", "delete the folder's job.yaml"}));
    }
  }
  ok(fmt::format("rm model/job.yaml; {}", kTrain));
  EXPECT_TRUE(ends_as_unbroken());
}

TEST_F(FaultDamage, AVocabularyThatWasCutIsNotUsed) {
  ok(R"(seq -f city%g 0 11 >terms.txt
        reckon train job.yaml --model-dir model --set 'columns.city={type: vocabulary_file, vocabulary_file: terms.txt}'
        sed -i 's/$/\r/' model/vocabularies/*; reckon evaluate model)");
  EXPECT_TRUE(refuses("truncate -s -3 model/vocabularies/*; reckon evaluate model", {"vocabularies/", "has changed"}));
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

  spoil("rm model.ckpt-30.index checkpoint");
  EXPECT_THAT(ok("reckon evaluate model").err, HasSubstr("model.ckpt-30.index is gone. Using model/model.ckpt-20"));

  for (const char* script : {"rm *.index", "rm *.index checkpoint", "rm *.index; : >checkpoint"}) {
    spoil(script);
    const Contents before = contents();
    EXPECT_TRUE(refuses(kTrain, {"is gone", "Restore it"})) << script;
    EXPECT_EQ(contents(), before);
  }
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
  ok(test_program("Program.Trains"));
  write("script", "mount --bind model model; mount -o remount,bind,ro model; " + test_program("Program.Trains"));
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
