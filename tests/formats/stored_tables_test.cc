#include <fmt/ranges.h>

#include "base/files.h"
#include "formats/table_reader.h"
#include "reckon/formats/example.h"
#include "reckon/formats/tfrecord_writer.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// parity/parquet_fixture.py writes it.
constexpr const char* kKinds = RECKON_SOURCE_DIR "/tests/formats/kinds.parquet";

std::string next_row(TableReader& table) {
  return table.next() ? fmt::to_string(fmt::join(table.cells(), ";")) : "end";
}

TEST(ParquetTable, SpellsEachKindOfValue) {
  const CapturedLog log;
  TableReader table(kKinds, {});
  EXPECT_EQ(fmt::to_string(fmt::join(table.names(), ";")),
            "count;single;double;price;flag;city;day;moment;nothing;tags;point;owner;");
  EXPECT_EQ(next_row(table), "-7;0.1;1000000;12.50;true;Köln;2024-02-29;2024-01-31 23:59:00;;a|b||c;1.5|2;;4");
  EXPECT_THAT(table.items(9), ElementsAre("a|b", "", "c"));
  EXPECT_EQ(next_row(table), ";;;;;;;;;;;;");
  EXPECT_EQ(next_row(table),
            "4611686018427387904;;0.30000000000000004;-0.05;false;a,b;1969-12-31;1969-12-31 01:02:03.040000;;d;;;9");
  EXPECT_EQ(table.line(), 3);
  EXPECT_EQ(next_row(table), "end");

  EXPECT_TRUE(table.is_list(9) && !table.is_typed(9) && table.is_typed(10) && !table.is_list(5));
  EXPECT_EQ(table.first_rows().size(), 3);
  EXPECT_THAT(log.text(), HasSubstr("The field \"owner\" counts as empty, since it has the nested type \"struct<"));
}

TEST(ParquetTable, ReadsOnlyWhatIsWantedAndResumesAtAnyRow) {
  const TableReader::Options options{.wanted = {"Flag", "tags"}, .reads_only_wanted = true};
  TableReader first(kKinds, options), second(kKinds, options);
  for (const char* row : {";;;;true;;;;;a|b||c;;;", ";;;;;;;;;;;;", ";;;;false;;;;;d;;;", "end"}) {
    second.seek(first.position());
    EXPECT_EQ(next_row(second), row);
    EXPECT_EQ(next_row(first), row);
  }
  EXPECT_TRUE(throws<FailedPrecondition>([&] { first.seek({4, 5}); }, {"shorter"}));
}

TEST(ParquetTable, RefusesANestedFieldThatIsWantedAndACutFile) {
  EXPECT_TRUE(throws([] { TableReader(kKinds, {.wanted = {"owner"}}); }, {"\"owner\" has the type \"struct<"}));
  const Scratch scratch;
  const std::string cut = scratch.write("cut.parquet", read_file(kKinds).substr(0, 1000));
  EXPECT_TRUE(throws<DataLoss>([&] { TableReader(cut, {}); }, {"cut.parquet is a Parquet file that is cut short"}));
}

class ExampleTable : public testing::Test {
 protected:
  std::string write(const std::vector<std::string>& records, Compression compression = Compression::kNone) {
    TFRecordWriter writer(scratch.path("t"), {compression});
    for (const std::string& record : records) writer.write(record);
    return scratch.path("t");
  }

  Scratch scratch;
  CapturedLog log;
};

TEST_F(ExampleTable, HasAFieldForEachFeature) {
  const std::vector records = {
      Example{{"x", FloatList{0.1F}}, {"tags", BytesList{"a|b"}}}.serialize(), std::string("no example"),
      SequenceExample{{{"n", Int64List{-3}}, {"tags", BytesList{"c", "d"}}}, {{"s", {Int64List{1}, Int64List{2, 3}}}}}
          .serialize()};
  for (const Compression compression : {Compression::kNone, Compression::kGzip, Compression::kZlib}) {
    TableReader table(write(records, compression), {});
    EXPECT_THAT(table.names(), ElementsAre("n", "s", "tags", "x"));
    EXPECT_EQ(next_row(table), ";;a|b;0.1");
    EXPECT_THAT(table.items(2), ElementsAre("a|b"));
    EXPECT_TRUE(throws([&] { table.next(); }, {"t:2: The record is not an Example"}));
    const TableReader::Position third = table.position();
    EXPECT_EQ(next_row(table), "-3;1|2|3;c|d;");
    EXPECT_EQ(next_row(table), "end");
    table.seek(third);
    EXPECT_EQ(next_row(table), "-3;1|2|3;c|d;");
    EXPECT_EQ(table.line(), 3);
  }
}

TEST_F(ExampleTable, FindsALateFeatureAndTellsOfAnAbsentOne) {
  std::vector records(3000, Example{{"text", BytesList{std::string(1000, 'x')}}}.serialize());
  records.push_back(Example{{"late", Int64List{1}}}.serialize());
  const std::string path = write(records);
  EXPECT_THAT(TableReader(path, {}).names(), ElementsAre("late", "text"));

  TableReader table(path, {.wanted = {"Late", "never"}, .reads_only_wanted = true});
  EXPECT_THAT(table.names(), ElementsAre("late", "text", "never"));
  EXPECT_TRUE(table.is_absent(2));
  EXPECT_THAT(log.text(), HasSubstr("lack: never."));
  EXPECT_NEAR(*table.estimated_rows(), 3000, 10);
  for (int i = 0; i < 3000; ++i) table.next();
  EXPECT_EQ(next_row(table), "1;;");
}

}  // namespace
}  // namespace reckon
