#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/function_ref.h"
#include "cli/workspace.h"
#include "reckon/reckon.h"

namespace reckon {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;
using testing::SizeIs;

class ExportCommand : public Workspace {
 protected:
  void save(const std::string& name, FunctionRef<std::pair<Nest, Nest>()> build) const {
    const Graph graph;
    const Graph::Scope building(graph);
    const auto [inputs, outputs] = build();
    simple_save(Session(graph), path(name), inputs, outputs);
  }
};

TEST_F(ExportCommand, TrainingExportsEachFinalModelOnce) {
  const std::string train = "reckon train job.yaml --model-dir model --json";
  const std::string first = ok(train).out;
  const std::string field = fmt::format(R"("export_dir": "model/export/final/{}"}})", list("model/export/final").at(0));
  EXPECT_THAT(first, HasSubstr(field));
  EXPECT_THAT(ok(train).out, HasSubstr(field));
  ok(train + " --set train.epochs=4 --set data.eval=null");
  EXPECT_THAT(list("model/export/final"), SizeIs(2));
  ok("rm -r model/export; reckon train model/job.yaml --model-dir model");
  EXPECT_THAT(list("model/export/final"), SizeIs(1));

  EXPECT_THAT(ok("reckon train job.yaml --model-dir plain --set export=false --json").out, Not(HasSubstr("export")));
  EXPECT_THAT(list("plain"), Not(testing::Contains("export")));
}

TEST_F(ExportCommand, AModelThatASignalStoppedIsNotFinal) {
  EXPECT_EQ(shell(R"(reckon train job.yaml --model-dir model --set train.epochs=1000000 --set data.eval=null &
                     until [ -f model/checkpoint ]; do sleep 0.02; done; kill $!; wait $!)")
                .code,
            143);
  EXPECT_THAT(list("model"), Not(testing::Contains("export")));
}

TEST_F(ExportCommand, TheBestModelGoesByTheJobsMetric) {
  const std::string train = "reckon train job.yaml --model-dir model --json --set eval.every_steps=10 --set ";
  const std::string worst = train + "'export.best={metric: average_loss, goal: max, keep: 2}'";
  ok(worst);
  EXPECT_THAT(ok(worst + " --set train.epochs=4").out,
              ContainsRegex(R"("best_export_dir": "model/export/best/[0-9]+")"));
  EXPECT_THAT(ok("cat model/export/best/*/assets.extra/reckon.origin | grep global_step").out, "global_step 10\n");
  ok(train + "'export.best={keep: 2}' --set train.epochs=6");
  EXPECT_THAT(list("model/export/best"), SizeIs(2));

  EXPECT_TRUE(refuses(worst + " --set data.eval=train.csv", {"data.eval has changed", "model/export/best"}));
  EXPECT_TRUE(refuses(train + "export.best.metric=acuracy", {"export.best watches the metric \"acuracy\""}));
  EXPECT_TRUE(refuses(train + "export.bets.metric=auc", {"bets", "\"best\""}));
  EXPECT_TRUE(refuses("reckon train job.yaml --model-dir other --set export.best={} --set data.eval=null",
                      {"export.best needs a table to evaluate on"}));
}

TEST_F(ExportCommand, PrintsEachNewVersionAlsoForAFolderWithoutAJob) {
  ok("reckon train job.yaml --model-dir model --set export=false; reckon predict model --data test.csv >expected");
  EXPECT_THAT(ok("reckon export model --to out/churn").out, MatchesRegex("out/churn/[0-9]{10}\n"));
  ok("mv model/job.yaml fitted.yaml");
  EXPECT_TRUE(refuses("reckon export model --to out/churn", {"--job"}));
  ok("reckon predict $(reckon export model --job fitted.yaml --to out/churn) --data test.csv | cmp - expected");
  EXPECT_THAT(list("out/churn"), SizeIs(2));

  EXPECT_TRUE(refuses("reckon export model", {"--to"}, 2));
  EXPECT_TRUE(refuses("reckon export out/churn --to more", {"an export already"}));
  EXPECT_TRUE(refuses("reckon evaluate out/churn --data test.csv", {"is an export", "reckon predict out/churn"}));
  EXPECT_TRUE(refuses("reckon predict out --data test.csv", {"Did you mean out/churn?"}));
  EXPECT_TRUE(refuses("reckon predict out/churn --data test.csv --job job.yaml", {"needs no job"}));
  EXPECT_TRUE(refuses("reckon predict out/churn --data test.csv --set model.dropout=0", {"cannot change an export"}));
  EXPECT_TRUE(refuses("v=$(ls -d out/churn/* | tail -1); reckon predict $v --data test.csv --output $v/saved_model.pb",
                      {"part of an export"}));
  EXPECT_TRUE(refuses("rm -r out/churn/*/assets.extra; reckon predict out/churn --data test.csv",
                      {"TensorFlow wrote it", "reckon export MODEL_DIR"}));
}

TEST_F(ExportCommand, AnExportKnowsHowTheJobsOwnFilesStart) {
  ok(R"((echo 2,no,names; tail -n +2 train.csv | cut -d, -f2,3,11) >own.csv
        reckon train job.yaml --model-dir model --set 'data={train: own.csv, label: churned, names: [age, plan, churned],
                                                             skip_rows: 1}'
        rm own.csv)");
  for (const char* rows : {"2,no,names\n79,basic,yes\n20,family,no\n", "79,basic\n20,family\n",
                           "id;plan;age\n1;basic;79\n2;family;20\n"}) {
    write("new.csv", rows);
    EXPECT_EQ(ok("reckon predict model/export/final --data new.csv --keep age | cut -d, -f1").out, "age\n79\n20\n");
  }
}

TEST_F(ExportCommand, FeaturesThatAllExamplesLackAreNamed) {
  ok("reckon train job.yaml --model-dir model");
  TFRecordWriter(path("rows.tfrecord"))
      .write(Example{{"years", FloatList{30}}, {"plan", BytesList{"basic"}}}.serialize());
  const std::string notices = ok("reckon predict model/export/final --data rows.tfrecord").err;
  EXPECT_THAT(notices, HasSubstr("all the Examples of rows.tfrecord lack: age"));
  EXPECT_THAT(notices, Not(HasSubstr("plan")));
}

TEST_F(ExportCommand, FieldsFillTheInputsOfAProgramsExport) {
  save("raw", [] {
    const Tensor x = placeholder(DType::kFloat32, {-1, 2}), flag = placeholder(DType::kBool, {-1, 1});
    const RaggedTensor words{placeholder(DType::kString, {-1}), placeholder(DType::kInt64, {-1})};
    const Tensor starts = strided_slice(words.row_splits, {Range{.stop = -1}});
    return std::pair<Nest, Nest>({{"x", x}, {"flag", flag}, {"words", words}},
                                 {{"y", where(flag, x, -x)}, {"first", gather(words.values, starts)}});
  });
  write("spread.csv", "id,x_1,x_0,flag,words\na,2,1,1,hi|there\nb,,3,0,bye\n");
  write("listed.csv", "id,x,flag,words\na,1 2,1,hi|there\nb,3 ?,0,bye\n");
  const std::string expected = "id,first,y_0,y_1\na,hi,1,2\nb,bye,-3,-0\n";
  const std::string predict = "reckon predict raw --keep id --set 'data.lists.words=|' --data ";
  EXPECT_EQ(ok(predict + "spread.csv").out, expected);
  EXPECT_EQ(ok(predict + "listed.csv --set \"data.lists.x=' '\"").out, expected);
  EXPECT_TRUE(refuses(predict + "listed.csv", {"x_0"}));
  EXPECT_TRUE(refuses("reckon predict raw --data spread.csv", {"\"words\" is a list", "data.lists"}));
  EXPECT_TRUE(refuses(predict + "spread.csv --signature other", {"no signature \"other\""}));
  TFRecordWriter(path("rows.tfrecord")).write(Example{{"x", FloatList{1, 2}}}.serialize());
  EXPECT_TRUE(refuses(predict + "rows.tfrecord", {"No Example in rows.tfrecord has the feature \"id\""}));

  save("parsing", [] {
    const Tensor examples = placeholder(DType::kString, {-1});
    return std::pair<Nest, Nest>({{"examples", examples}}, parse_example(examples, {{"x", FixedLenFeature{{2}}}}));
  });
  EXPECT_EQ(ok("reckon predict parsing --data rows.tfrecord --json").out, "{\"x\": [1, 2]}\n");
  EXPECT_TRUE(refuses("reckon predict parsing --data spread.csv", {"only serialized Examples", "spread.csv"}));
}

TEST_F(ExportCommand, WhatNoTableCanFeedOrHoldIsNamed) {
  const auto sum_of = [&](const std::string& name, const Shape& shape) {
    save(name, [&] {
      const Tensor age = placeholder(DType::kFloat32, shape);
      return std::pair<Nest, Nest>({{"age", age}}, {{"total", reduce_sum(age)}});
    });
    return fmt::format("reckon predict {} --data test.csv", name);
  };
  EXPECT_TRUE(refuses(sum_of("summed", {-1}), {"output \"total\" has shape []"}));
  EXPECT_TRUE(refuses(sum_of("sequences", {-1, -1}), {"input \"age\"", "known number of values", "Predictor"}));
  EXPECT_TRUE(refuses(sum_of("fixed", {32}), {"only batches of that size"}));
}

}  // namespace
}  // namespace reckon
