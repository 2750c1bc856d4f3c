#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/files.h"
#include "cli/workspace.h"
#include "formats/bundle.h"
#include "formats/event_writer.h"
#include "formats/summaries.h"
#include "inspect/description.h"
#include "reckon/formats/example.h"
#include "reckon/formats/tfrecord_writer.h"
#include "reckon/graph/graph.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"
#include "reckon/saved_model/simple_save.h"
#include "support/errors.h"

namespace reckon {
namespace {

using std::string_literals::operator""s;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Inspect : public Workspace {
 protected:
  std::string json(std::string_view name) const { return ok(fmt::format("reckon inspect --json '{}'", name)).out; }

  void write_records(std::string_view name, const std::vector<std::string>& records,
                     Compression compression = Compression::kNone) const {
    TFRecordWriter writer(path(name), {compression});
    for (const std::string& record : records) writer.write(record);
  }

  void flip(const std::string& name, size_t at) const {
    std::string bytes = read(name);
    bytes.at(at) = static_cast<char>(~bytes[at]);
    write(name, bytes);
  }

  void export_model(std::string_view name) const {
    const Graph graph;
    const Graph::Scope building(graph);
    const Tensor x = placeholder(DType::kFloat32, {-1, 3});
    const Tensor y = matmul(x, get_variable("w", {3, 2}));
    Session session(graph);
    session.initialize_variables();
    simple_save(session, path(name), {{"x", x}}, {{"y", y}});
  }
};

TEST_F(Inspect, ATableHasRowsAndTypedFields) {
  write("a.tfrecord", "id;price;city;note\n1;2;Köln;\n2;2,5;?;NA\n3;;Köln;\n");
  EXPECT_EQ(json("a.tfrecord"),
            R"({"kind": "table", "rows": 3, "fields": [{"name": "id", "type": "int64", "missing": 0, )"
            R"("kind": "number", "distinct": 3, "min": 1, "max": 3, "commonest": []}, )"
            R"({"name": "price", "type": "float32", "missing": 1, )"
            R"("kind": "number", "distinct": 2, "min": 2, "max": 2.5, "commonest": []}, )"
            R"({"name": "city", "type": "string", "missing": 1, )"
            R"("kind": "category", "distinct": 1, "min": null, "max": null, "commonest": ["Köln"]}, )"
            R"({"name": "note", "type": "none", "missing": 3, )"
            R"("kind": "empty", "distinct": 0, "min": null, "max": null, "commonest": []}]})"
            "\n");
  write("bare", "|A title\n39, a|b, 1.5\n50, b, 2\n38, b, 3\n");
  EXPECT_EQ(ok("reckon inspect bare").out,
            "kind  table\nrows  3\n\nfields\n"
            "  name      type     missing  kind           distinct  min  max  commonest\n"
            "  column_1  int64    0        number         3         38   50   -\n"
            "  column_2  string   0        category list  2         -    -    b, a\n"
            "  column_3  float32  0        number         3         1.5  3    -\n");
  write("days", "id,day\n1,01/02/2024\n2,03/04/2024\n");
  EXPECT_THAT(ok("reckon inspect days").err, AllOf(HasSubstr("days:2:"), HasSubstr("date_order")));
  write("prices", "id,price\n1,2\n2,free\n3,4\n");
  EXPECT_THAT(ok("reckon inspect prices").err, HasSubstr(R"(prices:3: "free" makes the field "price" a string)"));
  EXPECT_TRUE(refuses("echo 1,2 >> test.csv; reckon inspect test.csv", {"test.csv:102:", "2 fields"}));
}

TEST_F(Inspect, AHeaderMayStartWithCounts) {
  write("counted", "3,1,rooms,price\n1,2.5\n2,3\n3,4\n");
  const Outcome counted = ok("reckon inspect --json counted");
  EXPECT_THAT(counted.out, StartsWith(R"({"kind": "table", "rows": 3, "fields": [{"name": "rooms", "type": "int64")"));
  EXPECT_THAT(counted.err, HasSubstr("data.skip_rows to 1 and data.names to [rooms, price]"));
  write("wide", "a,b,rooms,price\n1,2.5\n2,3\n3,4\n");
  EXPECT_TRUE(refuses("reckon inspect wide", {"wide:1:", "The header has 4 fields"}));
}

TEST_F(Inspect, ExamplesHaveTypesAndCounts) {
  const std::string no_kind = "\x0A\x07\x0A\x05\x0A\x01n\x12\0"s;
  const std::string first = Example{{"n", Int64List{1, 2, 3}}, {"x", FloatList{1}}}.serialize();
  write_records("a.csv", {first, Example{{"n", Int64List{1}}, {"x", BytesList{"1"}}}.serialize(), first + no_kind},
                Compression::kGzip);
  EXPECT_THAT(json("a.csv"),
              AllOf(StartsWith(R"({"kind": "tfrecord", "compression": "gzip", "record_type": "Example", "rows": 3,)"),
                    HasSubstr(R"({"name": "n", "type": "int64", "missing": 1, "min_values": 1, "max_values": 3, )"
                              R"("kind": "number list", "distinct": 3, "min": 1, "max": 3, "commonest": []})"),
                    HasSubstr(R"({"name": "x", "type": "float32 or string", "missing": 0,)")));

  write_records("s", {SequenceExample{{{"n", Int64List{1}}}, {{"n", {FloatList{1, 2}, FloatList{3}}}}}.serialize(), ""},
                Compression::kZlib);
  EXPECT_THAT(json("s"), AllOf(HasSubstr(R"("zlib", "record_type": "SequenceExample", "rows": 2,)"),
                               HasSubstr(R"("type": "float32", "missing": 1, "min_values": 1, "max_values": 2, )"
                                         R"("part": "feature_lists", "min_steps": 2, "max_steps": 2,)")));

  write_records("words", {"hi", "there"});
  EXPECT_THAT(json("words"), HasSubstr(R"("other", "rows": 2, "min_bytes": 2, "max_bytes": 5, "fields": [])"));
  write_records("mixed", {first, "hi"});
  EXPECT_THAT(ok("reckon inspect mixed").err, HasSubstr("(record 2): This record is no Example"));
}

TEST_F(Inspect, NoCutOrDamagedRecordFilePassesForATable) {
  const CapturedLog log;
  const auto is_refused = [&](std::string_view bytes) {
    return throws<DataLoss>([&] { inspect::describe(write("bad", bytes)); }, {path("bad"), "at byte "});
  };
  for (const Compression compression : {Compression::kNone, Compression::kGzip, Compression::kZlib}) {
    write_records("r", {Example{{"n", Int64List{1, 2}}, {"text", BytesList{"some words"}}}.serialize()}, compression);
    const std::string whole = read("r");
    for (size_t at = 0; at < whole.size(); ++at) {
      EXPECT_TRUE(at == 0 || is_refused(whole.substr(0, at))) << "cut at " << at << " of " << whole.size();
      if (compression == Compression::kGzip && at >= 4 && at < 10) continue;  // The date and the system.
      std::string flipped = whole;
      flipped[at] = static_cast<char>(~flipped[at]);
      EXPECT_TRUE(is_refused(flipped)) << "flipped at " << at << " of " << whole.size();
    }
  }
  EXPECT_TRUE(refuses("reckon inspect bad", {"bad, at byte", "(record 2)", "damaged"}));
}

TEST_F(Inspect, NamesAreOnlyText) {
  write_records("r", {Example{{"\x1B[2J\n\"\xFF\xC2\x9B\xC3\xA9", Int64List{1}}}.serialize()});
  EXPECT_THAT(ok("reckon inspect r").out, HasSubstr(R"(  \x1b[2J\n"\xff\x9bé  int64)"));
  EXPECT_THAT(json("r"), HasSubstr(R"("name": "\u001b[2J\u000a\"\u00ff\u009bé")"));
  make_folder(path("logs"));
  write("logs/a.tfevents.\x1B[2J", "not any kind of record");
  EXPECT_THAT(shell("reckon inspect logs").err, AllOf(HasSubstr(R"(a.tfevents.\x1b[2J)"), Not(HasSubstr("\x1B"))));
}

TEST_F(Inspect, OnlySoManyNamesAreKept) {
  Example example;
  for (char c = 'a'; c <= 'e'; ++c) example.features[std::string(4 << 20, c)] = Int64List{1};
  write_records("r", {example.serialize()});
  const CapturedLog log;
  EXPECT_EQ(std::get<inspect::Descriptions>(inspect::describe(path("r")).back().content).size(), 4);
  EXPECT_THAT(log.text(), HasSubstr("16 MiB"));
}

TEST_F(Inspect, ACheckpointIsFoundByAnyOfItsPaths) {
  ok("reckon train job.yaml --model-dir model --set run.save_checkpoints_steps=30");
  const std::string tensors =
      R"("global_step": 60, "parameters": 5, "tensors": [{"name": "global_step", "dtype": "int64", "shape": [], )";
  EXPECT_THAT(json("model"), AllOf(StartsWith(R"({"kind": "checkpoint", "path": "model/model.ckpt-60")"),
                                   HasSubstr(R"("model.ckpt-30", "model.ckpt-60"], )" + tensors),
                                   HasSubstr(R"(plan/weights", "dtype": "float32", "shape": [3, 1], "role": "weight")"),
                                   HasSubstr(R"("shape": [3, 1], "role": "optimizer")")));
  const std::string prefix = "model/model.ckpt-60", data = prefix + ".data-00000-of-00001";
  for (const std::string& name : {prefix, prefix + ".index", data, "model/checkpoint"s}) {
    EXPECT_THAT(json(name), HasSubstr(tensors));
  }
  flip(data, read(data).size() - 1);
  EXPECT_TRUE(refuses("reckon inspect model", {data, "tensor \"", "byte ", "checksum"}));
  write(prefix + ".index", read(prefix + ".index").substr(0, 100));
  EXPECT_TRUE(refuses("reckon inspect model/model.ckpt-60.index", {"model.ckpt-60.index", "cut short"}));
  EXPECT_TRUE(refuses("rm model/*60.index; reckon inspect model/*60.data*", {"model.ckpt-60.index", "not exist"}));
}

TEST_F(Inspect, ALoneBundleNeedsNoListOrStep) {
  make_folder(path("bert"));
  write_bundle(path("bert/weights"), {{"w", Value::zeros(DType::kFloat32, {2, 3})},
                                      {"w/Adam", Value::zeros(DType::kFloat32, {2, 3})},
                                      {"words", Value::of<std::string>({"a"})}});
  EXPECT_THAT(json("bert"), HasSubstr(R"("checkpoints": ["weights"], "global_step": null, "parameters": 6,)"));
}

TEST_F(Inspect, EachSliceOfATensorIsChecked) {
  write_bundle(path("m"), {{"w", Value::zeros(DType::kFloat32, {300'000})}},
               {{"w", {{"w", {{0, 100'000}}}, {"w", {{100'000, 200'000}}}}}});
  EXPECT_THAT(json("m"), HasSubstr(R"("parameters": 300000, "tensors": [{"name": "w", "dtype": "float32")"));
  flip("m.data-00000-of-00001", 1'199'999);
  EXPECT_TRUE(refuses("reckon inspect m", {"tensor \"w\"", "from byte 400000", "checksum"}));
}

TEST_F(Inspect, EventsAreSummedUpByRunAndTag) {
  for (const int step : {5, 9, 7}) {
    EventWriter(path("logs")).add_summary(scalar_summary("a/loss", static_cast<float>(step) / 2), step);
  }
  EventWriter(path("logs/eval")).add_summary(histogram_summary("h", std::vector{1.0F}), 1);
  const std::string loss = R"({"run": ".", "name": "a/loss", "type": "scalar", "count": 3, "first_step": 5, )"
                           R"("last_step": 9, "last_value": 3.5})";
  EXPECT_THAT(json("logs"), AllOf(StartsWith(R"({"kind": "events", "files": 2, "events": 6, "tags": [)" + loss),
                                  HasSubstr(R"({"run": "eval", "name": "h", "type": "histogram", "count": 1,)")));
  ok("mv logs/events* renamed");
  EXPECT_THAT(json("renamed"), HasSubstr(loss));
  EXPECT_TRUE(
      refuses("truncate -s -1 renamed; reckon inspect renamed", {"renamed, at byte", "(record 4)", "cut short"}));
}

TEST_F(Inspect, AnExportIsLoadedAndItsSignaturesShown) {
  export_model("base/9");
  export_model("base/10");
  EXPECT_THAT(
      json("base"),
      AllOf(StartsWith(R"({"kind": "export", "path": "base/10", "versions": ["9", "10"], "written_by": "Reckon")"),
            HasSubstr(R"("inputs": [{"name": "x", "dtype": "float32", "shape": [-1, 3]}])"),
            HasSubstr(R"("parameters": 6, "variables": [)")));
  EXPECT_THAT(ok("reckon inspect base/9").out,
              HasSubstr("  outputs\n    name  dtype    shape\n    y     float32  [?, 2]\n"));
  EXPECT_TRUE(refuses("cp -r base/9 cut; truncate -s 50 cut/saved_model.pb; reckon inspect cut",
                      {"saved_model.pb ends at byte 50"}));
  flip("base/9/assets.extra/reckon.graph", 100);
  EXPECT_TRUE(refuses("reckon inspect base/9", {"reckon.graph", "at byte", "damaged"}));
  EXPECT_TRUE(refuses("rm -r base/10/assets.extra; reckon inspect base", {"reckon.graph"}));
}

TEST_F(Inspect, WhatItCannotDescribeIsNamed) {
  EXPECT_TRUE(refuses("reckon inspect absent", {"absent", "does not exist"}));
  EXPECT_TRUE(refuses("reckon inspect .", {"holds no checkpoint, export or event file", "test.csv"}));
  EXPECT_TRUE(refuses("mkfifo pipe; reckon inspect pipe", {"pipe", "Save it to a file"}));
  EXPECT_EQ(ok("gzip -k test.csv; reckon inspect test.csv.gz --json").out, ok("reckon inspect test.csv --json").out);
  EXPECT_TRUE(refuses("reckon inspect", {"PATH"}, 2));
  EXPECT_THAT(ok("touch empty; reckon inspect empty --json").out, HasSubstr("\"rows\": 0"));
}

}  // namespace
}  // namespace reckon
