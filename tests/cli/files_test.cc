// One table in many files.

#include "cli/workspace.h"
#include "formats/table_reader.h"
#include "reckon/formats/example.h"
#include "reckon/formats/tfrecord_writer.h"
#include "support/errors.h"

namespace reckon {
namespace {

using testing::HasSubstr;

class Files : public Workspace {
 protected:
  void write_examples(const std::string& name) const {
    TFRecordWriter writer(path(name + ".tfrecord"), {Compression::kGzip});
    for (TableReader table(path(name + ".csv"), {}); table.next();) {
      const auto cell = [&](const char* field) { return std::string(table.cells()[*table.find(field)]); };
      writer.write(Example{{"id", BytesList{cell("id")}},
                           {"age", FloatList{std::stof(cell("age"))}},
                           {"plan", BytesList{cell("plan")}},
                           {"tags", cell("tags") == "news" ? BytesList{"news"} : BytesList{"sport", "news"}},
                           {"churned", BytesList{cell("churned")}}}
                       .serialize());
    }
  }
};

TEST_F(Files, StandardInputIsAPipeOrAFileAndMayBeCompressed) {
  ok("reckon train job.yaml --model-dir model; gzip -k test.csv");
  const std::string scores = ok("reckon predict model --data test.csv --keep id").out;
  EXPECT_EQ(ok("cat test.csv.gz | reckon predict model --data - --keep id").out, scores);
  EXPECT_EQ(ok("reckon predict model/export/final --data - --keep id < test.csv").out, scores);
  write_examples("test");
  EXPECT_EQ(ok("cat test.tfrecord | reckon predict model --data - --keep id").out, scores);
}

TEST_F(Files, TheJobsLayoutDoesNotBindOtherFiles) {
  ok(R"(sed 's/,/;/g; 1i Clients, \xe0 jour' train.csv > odd.csv
        reckon train job.yaml --model-dir model --set data.train=odd.csv --set data.eval=null --set data.skip_rows=1 \
          --set 'data.delimiter=";"' --set data.encoding=cp1252 --set data.format=csv)");
  EXPECT_EQ(ok("printf 'plan,age,note\\nbasic,30,é\\n' | reckon predict model --data - --keep note | cut -d, -f1").out,
            "note\né\n");
}

TEST_F(Files, ExamplesAndGzipGiveTheSameModelAlsoWhenResumed) {
  write_examples("train");
  ok(R"(gzip -k train.csv
        train() { reckon train job.yaml --set data.eval=null --set 'columns.tags={type: hash_bucket, hash_bucket_size: 9}' \
                    --set 'model.feature_columns=[age, plan, tags]' --set export=false "$@"; }
        lists='data.lists={tags: "|"}'
        train --model-dir csv --set "$lists"
        for steps in 27 60; do
          train --model-dir gzip --set "$lists" --set data.train=train.csv.gz --set train.max_steps=$steps
          train --model-dir examples --set data.train=train.tfrecord --set train.max_steps=$steps
        done
        for model in gzip examples; do cmp {csv,$model}/model.ckpt-60.data-00000-of-00001; done
        cmp <(reckon predict examples --data train.csv) <(reckon predict csv --data train.tfrecord))");
}

TEST_F(Files, AFeatureThatNoExampleHasIsNamed) {
  write_examples("train");
  const std::string train = "reckon train job.yaml --model-dir model --set data.train=train.tfrecord";
  EXPECT_TRUE(refuses(train + " --set columns.age.key=ages", {"has the feature \"ages\"", "Did you mean \"age\""}));
  ok(train);
  EXPECT_TRUE(refuses("reckon predict model --data train.tfrecord --keep city", {"has the feature \"city\""}));
}

TEST_F(Files, AJobReadsParquetListsWithoutBeingTold) {
  write("lists.yaml", R"(data: {train: kinds.parquet, label: count}
columns:
  point: {type: numeric, shape: [2]}
  tags: {type: vocabulary_list, vocabulary_list: [a|b, c, d]}
model: {type: linear_regressor, feature_columns: [point, tags]}
)");
  write("new.csv", "point,tags\n,d\n");
  ok("cp " RECKON_SOURCE_DIR "/tests/formats/kinds.parquet .; reckon train lists.yaml --model-dir model");
  EXPECT_THAT(read("model/job.yaml"), HasSubstr("tags: \"|\""));
  EXPECT_EQ(ok("gzip < kinds.parquet | reckon predict model/export/final --data - | tail -n 1").out,
            ok("reckon predict model --data new.csv | tail -n 1").out);
  EXPECT_THAT(ok("reckon inspect kinds.parquet --json").out, HasSubstr("\"rows\": 3"));
}

TEST_F(Files, AJobInWindows1252MatchesATableInUtf8) {
  ok(R"(sed -i s/basic/réduit/ train.csv test.csv job.yaml; sed 's/é/\xe9/' job.yaml > legacy.yaml
        for job in job legacy; do reckon train $job.yaml --model-dir $job; done
        cmp {job,legacy}/model.ckpt-60.data-00000-of-00001)");
}

}  // namespace
}  // namespace reckon
