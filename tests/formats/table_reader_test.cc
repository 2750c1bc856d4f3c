#include "formats/table_reader.h"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <thread>
#include <tuple>

#include "formats/compressed_file.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using testing::HasSubstr;
using Options = TableReader::Options;

Options named(std::vector<std::string> names) { return {.layout = {.names = std::move(names)}}; }

std::string repeat(std::string_view text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string row_of(const TableReader& reader) { return fmt::to_string(fmt::join(reader.cells(), "|")); }

class Table : public testing::Test {
 protected:
  // The names and rows, as "a|b / 1|2".
  std::string read(std::string_view text, const Options& options = {}) {
    TableReader reader(scratch.write("t.csv", text), options);
    std::string result = fmt::to_string(fmt::join(reader.names(), "|"));
    while (reader.next()) result += " / " + row_of(reader);
    return result;
  }

  testing::AssertionResult refuses(std::string_view text, const Options& options,
                                   std::initializer_list<std::string_view> parts) {
    return throws([&] { read(text, options); }, parts);
  }

  std::string gzip(std::string_view name, std::string_view text) {
    ByteWriter file(scratch.path(name), Compression::kGzip);
    file.write(text);
    file.close();
    return scratch.path(name);
  }

  Scratch scratch;
  CapturedLog log;
};

TEST_F(Table, ReadsEverySpellingOfOneTable) {
  for (const char* text : {
           "a,b\n1,x\n2,y\n",
           "a,b\r\n1,x\r\n2,y",
           "a,b\r1,x\r2,y\r",
           "\xEF\xBB\xBF\"a\",\"b\"\n\"1\",\"x\"\n2,\"y\"",
           " a ,\tb\n 1\xC2\xA0, \"x\" \n\xC2\xA0 2,y\t\n",
           "\n\na,b\n \n1,x\n,\n,,,\n2,y\n\n",
           "a,b,\n1,x,\n2,y,\n",
           "a,b,,\n1,x\n2,y\n",
           "a,b\n1,x,\n2,y,,\n",
           "a\tb\n1\tx\n2\ty\n",
           "a;b\n1;x\n2;y\n",
           "a | b\n1 | x\n2 | y\n",
           "sep=:\r\na:b\n1:x\n2:y\n",
       }) {
    EXPECT_EQ(read(text), "a|b / 1|x / 2|y") << text;
  }
  EXPECT_EQ(read("  a   b\n 1\t\"x\" \n2 y\n", {.layout = {.delimiter = ' '}}), "a|b / 1|x / 2|y");
  EXPECT_EQ(log.text(), "");
}

TEST_F(Table, UndoesQuotes) {
  EXPECT_EQ(read("a,b\n\"x,\ny\",\" \"\"q\"\" \"\n5\" disk,\"\"\n"), "a|b / x,\ny| \"q\"  / 5\" disk|");
}

TEST_F(Table, ReadsEmptyAndNarrowTables) {
  EXPECT_EQ(read(""), "");
  EXPECT_EQ(read("\n,\n", named({"a"})), "a");
  EXPECT_EQ(read("a,b"), "a|b");
  EXPECT_EQ(read("word\nx;y\n\"\"\nword\nto be\n"), "word / x;y /  / word / to be");
  EXPECT_EQ(read(",a\n0,5\n1,6\n"), "|a / 0|5 / 1|6");
  EXPECT_EQ(read("a\tb\tc\n\t1\t\n"), "a|b|c / |1|");
}

TEST_F(Table, IsNotMisledByOtherDelimiters) {
  EXPECT_EQ(read("a;b\n1,5;2,5\n3,5;4,5\n"), "a|b / 1,5|2,5 / 3,5|4,5");
  EXPECT_EQ(read("1,5;2\n3,5;4\n", named({"a", "b"})), "a|b / 1,5|2 / 3,5|4");
  EXPECT_EQ(read("a,b\n1,x;y;z\n2,u;v;w\n"), "a|b / 1|x;y;z / 2|u;v;w");
}

TEST_F(Table, SkipsTitlesAboveAHeader) {
  for (const std::string title : {"Sales\n", "Sales,,\n,,\n", "Sales, 2024\n", "Sales, north, final\n\n", "2024\n",
                                  "One\nTwo\nThree\n", "# it is, \"odd\n# x,y,z\n", "\"Q3\" sales\n", "w,x,y,z\n"}) {
    EXPECT_EQ(read(title + "a,b,c\n1,2,x\n3,4,y\n"), "a|b|c / 1|2|x / 3|4|y") << title;
  }
  EXPECT_THAT(log.text(), HasSubstr("t.csv:1: Skipped a title line above the table: \"Sales\"."));
  EXPECT_EQ(read(repeat("# note\n", 300) + "a;b\n1;2\n"), "a|b / 1|2");
  EXPECT_EQ(read("From,me\na,b\nx,y\n", {.wanted = {"b"}}), "a|b / x|y");
  EXPECT_EQ(read("b\na,b\nx,y\n", {.wanted = {"b"}}), "a|b / x|y");
  EXPECT_EQ(read("# note\n# a,b\n1,2\n3,4\n"), "a|b / 1|2 / 3|4");
  EXPECT_EQ(read("#,b\n1,x\n2,y\n"), "#|b / 1|x / 2|y");
}

TEST_F(Table, SkipsTitlesAboveNamedRows) {
  const Options options = named({"a", "b", "c", "d"});
  for (const std::string title : {"|1x3 Cross validator\n", "Sales,,,\n", "# 1,x,2,3\n", "2,A,B,C,D,E\n"}) {
    EXPECT_EQ(read(title + "1,x,2,3\n4,y,5,6\n", options), "a|b|c|d / 1|x|2|3 / 4|y|5|6") << title;
  }
  EXPECT_EQ(read("\"odd\n2,4\n1,2\n", {.layout = {.names = {"a", "b"}, .skip_rows = 2}}), "a|b / 1|2");
  EXPECT_EQ(read("#f00,1\nred,2\n", named({"a", "b"})), "a|b / #f00|1 / red|2");
  EXPECT_EQ(read("#DIV/0!,1\n2,3\n", named({"a", "b"})), "a|b / #DIV/0!|1 / 2|3");
  EXPECT_EQ(read("Ann,,\nBob,1,2\n", named({"a", "b", "c"})), "a|b|c / Ann|| / Bob|1|2");
}

TEST_F(Table, NeverTakesADamagedFirstRowForATitle) {
  for (const std::string row : {"7\n", "7,z\n", "z,8,9\n", "7,z,z,8,9\n", "z,7,z,8,9\n", "7;z;8;9\n", "?,x\n"}) {
    const std::string rows = row + "1,x,2,3\n4,y,5,6\n";
    EXPECT_TRUE(refuses(rows, named({"a", "b", "c", "d"}), {"t.csv:1: The row has", "data.names lists 4"})) << row;
    EXPECT_TRUE(refuses("a,b,c,d\n" + rows, {}, {"t.csv:2: The row has", "the header has 4"})) << row;
  }
  EXPECT_TRUE(refuses("Ann\n\nBob,x\n\nCy,y\n", named({"a", "b"}), {"t.csv:1:"}));
  EXPECT_TRUE(refuses("Ann Lee\nBob,x\nCy,y\n", named({"a", "b"}), {"t.csv:1:", "1 field,"}));
  EXPECT_TRUE(refuses("a,b\n1,2,3\n", {}, {"t.csv:2:", "3 fields"}));
  EXPECT_TRUE(refuses("a,b,c\nx,y\nu,v,w\n", {}, {"t.csv:2:", "2 fields"}));
  EXPECT_EQ(log.text(), "");
}

TEST_F(Table, NamesTheKeyToChange) {
  EXPECT_TRUE(refuses("1,2,3\n4,5,6\n", named({"a", "b"}), {"t.csv:1:", "3 fields", "data.names lists 2"}));
  EXPECT_TRUE(refuses("1,2,\n1,2,\n1,2,\n1,2,3\n4,5,6\n", named({"a", "b"}), {"t.csv:1:", "The rows have 3"}));
  EXPECT_TRUE(refuses("a;b\n1;2\n", {.layout = {.delimiter = ','}}, {"data.delimiter to \";\""}));
  EXPECT_TRUE(refuses("1 2\n3 4\n", named({"a", "b"}), {"data.delimiter to \" \""}));
  EXPECT_TRUE(refuses("2,2,A,B\n1,2\n3,4\n", {}, {"t.csv:1:", "4 fields", "data.names", "data.skip_rows to 1"}));
  EXPECT_TRUE(refuses("1,x\n2,y\n", {.wanted = {"b"}}, {"t.csv:1:", "values, not names", "data.names"}));
  EXPECT_TRUE(refuses("a\n", {.layout = {.skip_rows = -1}}, {"data.skip_rows"}));
  EXPECT_TRUE(refuses("a\n", {.layout = {.delimiter = '"'}}, {"data.delimiter"}));
}

TEST_F(Table, FollowsAHeaderThatSpellsTheGivenNames) {
  EXPECT_EQ(read("Title\nB,A x\n1,2\n", named({"a_x", "b"})), "b|a_x / 1|2");
  EXPECT_THAT(log.text(), HasSubstr("t.csv:2: Took this line as a header"));
}

TEST_F(Table, LetsRowsLackTheOptionalField) {
  const Options options{.layout = {.names = {"y", "a", "b"}}, .optional_name = "y"};
  EXPECT_EQ(read("1,2\n3,4\n", options), "a|b / 1|2 / 3|4");
  EXPECT_EQ(read("0,1,2\n", options), "y|a|b / 0|1|2");
  EXPECT_EQ(read("b,a\n1,2\n", options), "b|a / 1|2");
}

TEST_F(Table, SkipsTheHeadersOfJoinedFiles) {
  EXPECT_EQ(read(repeat("\xEF\xBB\xBF"
                        "a,b\n1,2\n",
                        3),
                 {.notices = false}),
            "a|b / 1|2 / 1|2 / 1|2");
  EXPECT_EQ(read("a,b\n1,2\n\na,b\n3,4\n5,6\n", {.notices = false}), "a|b / 1|2 / 3|4 / 5|6");
  EXPECT_EQ(read("0,1\n0,1\n", {.wanted = {"1"}}), "0|1 / 0|1");
  EXPECT_EQ(log.text(), "");
}

TEST_F(Table, SkipsAFooter) {
  const std::string table = "shop,kind,sales\nAnn,x,1\nBob,y,2\n", rows = "shop|kind|sales / Ann|x|1 / Bob|y|2";
  for (const char* footer : {"Total,,3\n", "TOTAL:,,\"3,00 €\"\n,,\n", ",Sum,3\nMean,,1.5", "\nSource: the tills,,\n",
                             "(2 rows)\n", "# end\n", "```\n", "\nMade on 3 May, 2024\nPage 1\n", "\x1A",
                             ",,\nTotal,,3\n* before tax\n", "All figures are before tax\n"}) {
    EXPECT_EQ(read(table + footer), rows) << footer;
    EXPECT_EQ(read(table + footer, {.keeps_empty_rows = true}), rows) << footer;
    EXPECT_EQ(TableReader(scratch.path("t.csv"), {}).first_rows().size(), 2) << footer;
  }
  EXPECT_THAT(log.text(), HasSubstr("t.csv:4: Skipped a total or note below the table: \"Total,,3\"."));
  EXPECT_EQ(read(table + "Cy,,\n"), rows + " / Cy||");
  EXPECT_EQ(read(table + "Total,z,3\n"), rows + " / Total|z|3");
  for (const char* cut : {"Cy", "Cy Young,z", "7", "Cy;z;3"}) {
    EXPECT_TRUE(refuses(table + cut, {}, {"t.csv:4:"})) << cut;
  }
}

TEST_F(Table, KeepsALastRowThatOnlyLooksLikeAFooter) {
  const auto last_row = [&](const std::string& text) {
    const std::string rows = read(text);
    return rows.substr(rows.rfind(" / ") + 3);
  };
  const std::string few = "rating,price,cost\nGood,5,3\nPoor,6,1\n", many = few + repeat("Good,5,3\n", 200);
  EXPECT_EQ(last_row(few + "Average,7,9\n"), "Average|7|9");
  EXPECT_EQ(last_row(few + "Total,,9\n"), "Total||9");
  EXPECT_EQ(last_row(few + "(none),,\n"), "(none)||");
  EXPECT_EQ(last_row(many + "Total,7,9\n"), "Total|7|9");
  EXPECT_EQ(last_row(many + "Total,,9\nTotal,,8\n"), "Total||8");
  for (const std::string cell : {"#N/A", "(5)", "not available"}) {
    EXPECT_EQ(last_row("a,b\n1,x\n" + cell + ",\n"), cell + "|");
  }
  EXPECT_EQ(last_row("a,b\n1,Good\n,Average\n"), "|Average");

  EXPECT_EQ(last_row(few + "Average,5.5,2\n"), "Poor|6|1");
  EXPECT_EQ(last_row(many + "Total,\"1,011\",604\n"), "Good|5|3");
  EXPECT_EQ(last_row(many + "Total,,\n"), "Good|5|3");
  EXPECT_EQ(last_row("a;b\nx;900,5\ny;200\nSumme;1.100,50\n"), "y|200");
}

TEST_F(Table, ReadsWhatDatabasesAndRWrite) {
  for (const char* text :
       {" a | b\n---+-----\n 1 | x\n 2 | y\n(2 rows)\n", "a,b\n-,----\n1,x\n2,y\n\n(2 rows affected)\n",
        "a\tb\n1\tx\n2\ty\n\\.\n", "\"a\" \"b\"\n1 \"x\"\n2 \"y\"\n"}) {
    EXPECT_EQ(read(text), "a|b / 1|x / 2|y") << text;
  }
}

TEST_F(Table, SkipsAFooterAlsoWhenResumingJustAboveIt) {
  const std::string path = scratch.write("t.csv", "a,b\nx,1\ny,2\n\nTotal,2\n");
  TableReader first(path, {}), second(path, {});
  ASSERT_TRUE(first.next() && first.next());
  second.seek(first.position());
  EXPECT_FALSE(second.next());
}

// The rows move the footer over the edge of the first block.
TEST_F(Table, FindsAFooterAnywhere) {
  for (size_t rows = 32'760; rows < 32'770; ++rows) {
    TableReader reader(
        scratch.write("t.csv", "a,b\n" + repeat("1,2\n", rows) + "Total,9\nAs of May\n" + repeat(",\n", 5000)), {});
    size_t count = 0;
    while (reader.next()) ++count;
    EXPECT_EQ(count, rows);
  }
}

TEST_F(Table, SkipsARowOfUnits) {
  const std::string rows = "x,1,2\ny,3,4\nx,5,6\n", cells = " / x|1|2 / y|3|4 / x|5|6";
  for (const std::string units : {",kg,cm\n", ",-,-\n", "-,-,(kg)\n", "name,weight,height\n"}) {
    EXPECT_EQ(read(std::string("a,b,c\n").append(units).append(rows)), "a|b|c" + cells) << units;
  }
  EXPECT_THAT(log.text(), HasSubstr("t.csv:2: Skipped a row of units or more names: \",kg,cm\"."));
  EXPECT_EQ(read("a,b,c\nx,none,few\n" + rows), "a|b|c / x|none|few" + cells);
  for (const std::string value : {"unknown", "\\N", "#DIV/0!", "1 234.5", "$5", "(5)"}) {
    EXPECT_EQ(read(fmt::format("a,b,c\nz,{0},{0}\n{1}", value, rows)),
              fmt::format("a|b|c / z|{0}|{0}{1}", value, cells));
  }
}

TEST_F(Table, NamesEveryField) {
  EXPECT_EQ(read(",a,,x,x,x_1\n0,1,2,3,4,5\n"), "|a|column_3|x_1_|x_2|x_1 / 0|1|2|3|4|5");
  EXPECT_EQ(TableReader(scratch.path("t.csv"), {}).find("column_1"), 0);
  EXPECT_EQ(read("\"a\" \"b\"\n\"7\" 1 2\n", {.layout = {.delimiter = ' '}}), "|a|b / 7|1|2");
  EXPECT_EQ(read("a,b\n1,5,x\n2,6,y\n3,7,x\n"), "|a|b / 1|5|x / 2|6|y / 3|7|x");
  EXPECT_THAT(log.text(), HasSubstr("t.csv:1: The header is one field short"));
  EXPECT_TRUE(refuses("id,price\n1,5,25\n2,6,5\n3,7,99\n", {}, {"The header has 2 fields"}));
}

TEST_F(Table, PointsOutRowsThatMayNotBeData) {
  EXPECT_EQ(read("a,b\nx,1\ny,2\nTotal,2\n\n"), "a|b / x|1 / y|2 / Total|2");
  EXPECT_THAT(log.text(), HasSubstr("t.csv:4: The last row starts with \"Total\""));
  EXPECT_EQ(read("a,b\nz,kg\nx,1\ny,2\n"), "a|b / z|kg / x|1 / y|2");
  EXPECT_THAT(log.text(), HasSubstr("t.csv:2: This row has text where the others have numbers."));
  EXPECT_EQ(read("a,b\n1,\" x\"\n2,\" y\"\n"), "a|b / 1| x / 2| y");
  EXPECT_THAT(log.text(), HasSubstr("t.csv:2: Spaces inside quotes are kept"));
}

TEST_F(Table, FindsNamesLoosely) {
  const TableReader reader(scratch.write("t.csv", "Hours per-week,ID,id,x,x,\"ÂGE  de\nЯ\"\n"), {});
  EXPECT_EQ(reader.find("âge_de_я"), 5);
  EXPECT_EQ(reader.find("x_2"), 4);
  EXPECT_EQ(reader.find("hours_per_week"), 0);
  EXPECT_EQ(reader.find("id"), 2);
  EXPECT_FALSE(reader.find("hours"));
  EXPECT_TRUE(throws([&] { std::ignore = reader.find("Id"); }, {"\"ID\"", "\"id\""}));
  EXPECT_TRUE(throws([&] { std::ignore = reader.find("x"); }, {"Fields 4 and 5", "\"x_1\" or \"x_2\""}));
}

TEST_F(Table, GoesOnAfterABadRowButNotAfterAnUnclosedQuote) {
  TableReader reader(scratch.write("t.csv", "a,b\n1\n2,\"x\n3,\"y\nz\"\n\"4\n\",\"w\n5,v\n"), {});
  EXPECT_TRUE(throws([&] { reader.next(); }, {"t.csv:2:", "1 field"}));
  EXPECT_TRUE(throws([&] { reader.next(); }, {"t.csv:3:", "closing quote"}));
  ASSERT_TRUE(reader.next());
  EXPECT_EQ(row_of(reader), "3|y\nz");
  EXPECT_EQ(reader.line(), 4);
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(throws([&] { reader.next(); }, {"t.csv:7:", "not closed"}));
}

TEST_F(Table, EnforcesItsLimits) {
  const std::string most(16 << 20, 'x');
  EXPECT_EQ(read("a\n" + most + "\r\n").size(), most.size() + 4);
  EXPECT_TRUE(refuses("a\n" + most + "xyz\n", {}, {"t.csv:2:", "16 MiB"}));
  EXPECT_TRUE(refuses("a\n1\n\"" + most + "\n\n", {}, {"t.csv:3:", "not closed within 16 MiB"}));
  EXPECT_TRUE(refuses(repeat("a,", 100'001), {}, {"t.csv:1:", "100000 fields"}));
}

TEST_F(Table, NamesOtherFormats) {
  EXPECT_TRUE(refuses("PK\x03\x04", {}, {"t.csv", "xlsx"}));
  EXPECT_TRUE(refuses({"abcdefgh,\0\0\1\n", 13}, {}, {"NUL", "data.encoding"}));
  EXPECT_TRUE(refuses("a\n", {.layout = {.format = TableFormat::kParquet}}, {"data.format", "seems to be csv"}));
}

TEST_F(Table, ReadsWideEncodings) {
  EXPECT_EQ(read({"\xFE\xFF\0a\0\n\0\xE9", 8}), "a / é");
  EXPECT_EQ(read({"\0a\0\n\0\xE9", 6}), "a / é");
  EXPECT_EQ(read({"a\0\n\0\xE9\0", 6}, {.layout = {.encoding = "cp1251"}}), "a / é");
  EXPECT_EQ(log.text(), "");
  EXPECT_TRUE(throws<DataLoss>([&] { read({"\xFF\xFEx\0y", 5}); }, {"t.csv, at byte 4", "UTF-16LE"}));
}

TEST_F(Table, ReadsWindows1252HoweverLateItShows) {
  EXPECT_EQ(read("caf\xE9;b\n\xA0\x84"
                 "Fu\xDF\x93;\x80\x81\né;\xE9"),
            "café|b / „Fuß“|€\xC2\x81 / é|é");
  EXPECT_THAT(read("a,b\n" + repeat("1,é\n", 100'000) + "2,\xE9\n"), testing::EndsWith("1|é / 2|é"));
  EXPECT_THAT(log.text(), HasSubstr("t.csv:100002: Text that is not UTF-8 is read as Windows-1252, as in \"é\"."));
}

TEST_F(Table, FollowsAGivenEncoding) {
  EXPECT_EQ(read("a\n\xDF\n", {.layout = {.encoding = "windows-1251"}}), "a / Я");
  EXPECT_EQ(read("a|b\n\x83\x7C|1\n", {.layout = {.encoding = "shift_jis"}}), "a|b / ポ|1");
  EXPECT_EQ(read("a\n\xC3\xA9\n", {.layout = {.encoding = "latin-1"}}), "a / Ã©");
  EXPECT_EQ(read("a\n\xE9\n", {.layout = {.encoding = "utf8"}}), "a / \xE9");
  EXPECT_EQ(log.text(), "");
  EXPECT_TRUE(refuses("a\n", {.layout = {.encoding = "elvish"}}, {"\"elvish\" is not known"}));
}

// The padding moves each byte of a row onto the edge of the first block.
TEST_F(Table, ReadsRowsAcrossBlocks) {
  const std::string row = "\"x\"\"\r\ny\"\xC2\xA0,1\r\n";
  for (size_t padding = 0; padding < row.size(); ++padding) {
    TableReader reader(scratch.write("t.csv", std::string(padding, ' ') + "a,b\n" + repeat(row, 10'000)), {});
    int rows = 0;
    while (reader.next() && reader.cells()[0] == "x\"\r\ny" && reader.line() == 2 + 2 * rows) ++rows;
    EXPECT_EQ(rows, 10'000);
  }
}

TEST_F(Table, ResumesAtAPosition) {
  std::string text = "Title\na,b\n", utf16 = "\xFF\xFE";
  for (int i = 0; i < 40'000; ++i) text += std::to_string(i) + ",some\n";
  for (const char letter : text) utf16 += {letter, '\0'};
  for (const std::string& path :
       {scratch.write("8.csv", text), scratch.write("16.csv", utf16), gzip("8.gz", text), gzip("16.gz", utf16)}) {
    TableReader first(path, {}), second(path, {});
    EXPECT_NEAR(*first.estimated_rows(), 40'000, 10'000) << path;
    for (int i = 0; i < 30'000; ++i) first.next();
    second.seek(first.position());
    ASSERT_TRUE(second.next());
    EXPECT_EQ(row_of(second), "30000|some");
    EXPECT_EQ(second.line(), 30'003);
    second.seek({});
    ASSERT_TRUE(second.next());
    EXPECT_EQ(row_of(second), "0|some");
    EXPECT_TRUE(throws<FailedPrecondition>([&] { second.seek({1 << 30, 1}); }, {"shorter"}));
  }
}

TEST_F(Table, ReadsAPipeOnce) {
  ASSERT_EQ(mkfifo(scratch.path("pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { scratch.write("pipe", "a,b\n" + repeat("1,2\n", 50'000)); });
  TableReader reader(scratch.path("pipe"), {});
  int rows = 0;
  while (reader.next()) ++rows;
  EXPECT_EQ(rows, 50'000);
  EXPECT_TRUE(throws<IoError>([&] { reader.seek({}); }, {"only once"}));
}

}  // namespace
}  // namespace reckon
