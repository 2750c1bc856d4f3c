// From a cell's text to its value, however the file spells it.
#include "reckon/data/csv.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string many(std::string_view row, int count = 3000) {
  std::string rows;
  for (int i = 0; i < count; ++i) rows += row;
  return rows;
}

class CsvCells : public testing::Test {
 protected:
  Nest read(std::string_view text, const CsvOptions& options = {}) {
    return *csv_dataset(scratch.write("t.csv", text), options).batch(10'000).begin();
  }
  std::vector<float> numbers(std::string_view text, CsvOptions options = {}) {
    options.fields = {{.name = "x", .default_value = -1}};
    return floats(read(text, options).at("x"));
  }
  std::vector<std::string> dates(std::string_view text, CsvOptions options = {}) {
    options.fields = {{.name = "x", .dtype = DType::kString}};
    options.types = {{"x", CellType::kDate}};
    return strings(read(text, options).at("x"));
  }

  Scratch scratch;
  CapturedLog log;
};

TEST_F(CsvCells, TheColumnShowsItsDecimalMark) {
  EXPECT_THAT(numbers("x;y\n1.250;a\n2,5;b\n"), ElementsAre(1250, 2.5));
  EXPECT_THAT(numbers("x;y\n1,250;a\n2,000,000;b\n"), ElementsAre(1250, 2e6));
  EXPECT_THAT(numbers("x,y\n\"1,250\",a\n\"0,5\",b\n"), ElementsAre(1.25, 0.5));
  EXPECT_EQ(numbers("x;y\n" + many("1,250;a\n") + "oops\n0,5;b\n", {.max_bad_rows = 1}).front(), 1.25);
  EXPECT_EQ(numbers("x;y\n" + many("7;a\n") + "1.250;a\n0,5;b\n")[3000], 1250);
}

TEST_F(CsvCells, NamesTheTypeThatWouldReadACell) {
  EXPECT_TRUE(throws([&] { numbers("x,y\nYes,a\n"); }, {"t.csv:2", R"(data.types: {"x": boolean})"}));
  EXPECT_TRUE(throws([&] { numbers("x,y\n31/01/2024,a\n"); }, {R"(data.types: {"x": date})"}));
}

TEST_F(CsvCells, OtherColumnsShowItToo) {
  EXPECT_THAT(numbers("x;y\n1.250;0,5\n"), ElementsAre(1250));
  EXPECT_THAT(numbers("x;y\n1.250;0.5\n"), ElementsAre(1.25));
  EXPECT_THAT(numbers("x,y\n1.250,\"1,2\"\n2.500,\"1,2,3\"\n"), ElementsAre(1.25, 2.5));
  EXPECT_EQ(log.text(), "");
}

TEST_F(CsvCells, AnAmbiguousNumberIsNeverGuessedSilently) {
  const auto refuses = [&](std::string_view text, std::string_view cell) {
    return throws([&] { numbers(text, {.max_bad_rows = 9}); }, {"t.csv:3", cell, "ambiguous", "data.decimal"});
  };
  EXPECT_TRUE(refuses("x;y\n7;a\n1.250;b\n", "\"1.250\""));
  EXPECT_TRUE(refuses("x\ty\n7\ta\n1,250\tb\n", "\"1,250\""));
  EXPECT_TRUE(refuses("x\ty\n7\ta\n1.250\tb\n", "\"1.250\""));
  EXPECT_THAT(numbers("x;y\n1.250;b\n", {.decimal = ','}), ElementsAre(1250));
  EXPECT_THAT(numbers("x;y\n1.250;b\n0.5;c\n", {.decimal = ','}), ElementsAre(1.25, 0.5));
  EXPECT_THAT(numbers("x,y\n7,a\n1.250,b\n"), ElementsAre(7, 1.25));
  EXPECT_EQ(log.text(), "");

  EXPECT_THAT(numbers("x,y\n7,a\n\"1,250\",b\n"), ElementsAre(7, 1250));
  EXPECT_THAT(log.text(), HasSubstr("t.csv:3: in field \"x\", \"1,250\" is read as 1250."));
  EXPECT_THAT(numbers("x\ty\n1.250\tb\n"), ElementsAre(1.25));
  EXPECT_THAT(log.text(), HasSubstr("\"1.250\" is read as 1.250. If the file has decimal commas, set data.decimal"));
}

TEST_F(CsvCells, ANumberSpelledAgainstItsColumnIsABadRow) {
  EXPECT_TRUE(throws([&] { numbers("x;y\n1,5;a\n2.5;b\n3,5;c\n"); }, {"t.csv:3", "\"2.5\"", "decimal comma"}));
}

TEST_F(CsvCells, IntegersListsChecksAndReplacementsFollowTheFile) {
  std::string checked;
  const auto check = [&](std::string_view value) { return checked = value, std::optional<std::string>(); };
  const Nest batch =
      read("id;xs;x\n1.000;1.250|0,5;low\n1,2E+2;;1.000,5\n", {.fields = {{.name = "id", .dtype = DType::kInt64},
                                                                          {.name = "xs", .separator = '|'},
                                                                          {.name = "x", .check = check}},
                                                               .replace = {{"x", {{"low", "0.125"}}}}});
  EXPECT_THAT(ints(batch.at("id")), ElementsAre(1000, 120));
  EXPECT_THAT(floats(batch.at("xs").ragged().values), ElementsAre(1250, 0.5));
  EXPECT_THAT(floats(batch.at("x")), ElementsAre(0.125, 1000.5));
  EXPECT_EQ(checked, "1000.5");
}

TEST_F(CsvCells, SomeWordsAreMissingOnlyAmongNumbers) {
  const Nest batch = read("x,word,sum\nNone,None,\"1,000\"\n-,#DIV/0!,2\n1.5,-,3\n");
  EXPECT_THAT(floats(batch.at("x")), ElementsAre(0, 0, 1.5));
  EXPECT_THAT(strings(batch.at("word")), ElementsAre("None", "", "-"));
  EXPECT_EQ(batch.at("sum").tensor().dtype(), DType::kInt64);
  EXPECT_THAT(numbers("x,y\n.,a\nn.a.,b\nTRUE,c\n\\N,d\n-NaN,e\n"), ElementsAre(-1, -1, 1, -1, -1));
  EXPECT_TRUE(throws([&] { numbers("x,y\n1,a\nNone,a\n", {.na_values = {"NA"}}); }, {"\"None\" is not a number"}));
}

TEST_F(CsvCells, TheFileShowsTheOrderOfItsDates) {
  EXPECT_THAT(dates("x,y\n01/02/24,a\n13/02/24,b\nNone,c\n"), ElementsAre("2024-02-01", "2024-02-13", ""));
  EXPECT_EQ(dates("x,y\n" + many("1/2/2024,a\n") + "1/13/2024,b\n").front(), "2024-01-02");
  EXPECT_THAT(dates("x,y\n01/02/2024,25/12/2024\n"), ElementsAre("2024-02-01"));
  EXPECT_THAT(dates("x,y\n01.02.2024,a\n"), ElementsAre("2024-02-01"));
  EXPECT_THAT(dates("x,y\n01/02/2024,a\n", {.date_order = DateOrder::kMonthFirst}), ElementsAre("2024-01-02"));
  EXPECT_THAT(dates("x,y\n24/01/31,a\n", {.date_order = DateOrder::kYearFirst}), ElementsAre("2024-01-31"));
  EXPECT_TRUE(throws([&] { dates("x,y\n01/01/2024,a\n01/02/2024,a\n"); },
                     {"t.csv:3", "\"01/02/2024\"", "data.date_order to day_first for 2024-02-01"}));
  EXPECT_TRUE(throws([&] { dates("x,y\n13/01/2024,a\n1/13/2024,a\n14/1/2024,a\n"); }, {"t.csv:3", "order day_first"}));
  EXPECT_TRUE(throws([&] { dates("x,y\n45321,a\n"); }, {"\"45321\" is a number, not a date"}));
}

TEST_F(CsvCells, ATypedFieldIsReadAsTheFeatureAsks) {
  const CsvOptions options{
      .fields = {{.name = "ok", .default_value = 0.5},
                 {.name = "term", .dtype = DType::kString, .source = "ok", .boolean_terms = {"no", "yes"}},
                 {.name = "at"},
                 {.name = "day", .dtype = DType::kInt64, .source = "at"},
                 {.name = "note", .dtype = DType::kString}},
      .types = {{"ok", CellType::kBoolean}, {"at", CellType::kDate}, {"Note", CellType::kText}}};
  const Nest batch =
      read("ok,at,note\nY,1970-01-03 12:00,\"Null, or NOT?\"\nFALSE,1969-12-31 18:00,NA\n-,,!\n", options);
  EXPECT_THAT(floats(batch.at("ok")), ElementsAre(1, 0, 0.5));
  EXPECT_THAT(strings(batch.at("term")), ElementsAre("yes", "no", ""));
  EXPECT_THAT(floats(batch.at("at")), ElementsAre(2.5, -0.25, 0));
  EXPECT_THAT(ints(batch.at("day")), ElementsAre(2, -1, 0));
  EXPECT_THAT(strings(batch.at("note").ragged().values), ElementsAre("null", "or", "not"));
  EXPECT_THAT(ints(batch.at("note").ragged().row_splits), ElementsAre(0, 3, 3, 3));

  EXPECT_TRUE(throws([&] { read("ok,at,note\nmaybe,,a\n", options); }, {"t.csv:2", "\"maybe\" is not a boolean"}));
  EXPECT_TRUE(throws([&] { numbers("x,y\n1,a\n", {.types = {{"x", CellType::kText}}}); }, {"\"x\" is text"}));
  EXPECT_TRUE(
      throws([&] { read("x,y\n1,a\n", {.label = "y", .types = {{"z", CellType::kDate}}}); }, {"no field \"z\""}));
}

}  // namespace
}  // namespace reckon
