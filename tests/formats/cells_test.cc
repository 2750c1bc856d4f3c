#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>

#include "formats/csv_writer.h"
#include "formats/numbers.h"

namespace reckon {
namespace {

std::string cell(std::string_view text) {
  std::string line;
  append_csv_cell(line, text);
  return line;
}

TEST(Numbers, ParsesReals) {
  EXPECT_EQ(parse_float("+1.5"), 1.5F);
  EXPECT_EQ(parse_float("-.5e1"), -5.0F);
  EXPECT_EQ(parse_double("0.1"), 0.1);
  EXPECT_EQ(parse_float("-1e99"), -INFINITY);
  EXPECT_EQ(parse_float("1e-99"), 0.0F);
  EXPECT_TRUE(std::isnan(*parse_float("NaN")));
  for (const char* text : {"", "+", ".", "+-1", "++1", " 1", "1 ", "1,5", "1.5f", "0x10", "1e"}) {
    EXPECT_FALSE(parse_float(text)) << text;
  }
}

TEST(Numbers, TheQuickParserAgreesWithTheGeneralOne) {
  constexpr std::string_view kBytes = "01234567890123456789012345..--+e,";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  for (int round = 0; round < 100'000; ++round) {
    std::string text(random() % 19, ' ');
    for (char& byte : text) byte = kBytes[random() % kBytes.size()];
    ASSERT_EQ(fmt::to_string(parse_or_nan(text, '.')), fmt::to_string(parse_double(text).value_or(NAN))) << text;
  }
  EXPECT_EQ(parse_or_nan("-1,25", ','), -1.25);
  EXPECT_TRUE(std::isnan(parse_or_nan("1.25", ',')));
}

TEST(Numbers, ParsesIntegers) {
  for (const char* text : {"7", "+7", "007", "7.", "7.00"}) EXPECT_EQ(parse_integer(text), 7) << text;
  EXPECT_EQ(parse_integer("-9223372036854775808"), std::numeric_limits<int64_t>::min());
  for (const char* text : {"", "-", "+-7", "7.5", "7.0.0", "7e0", ".0", "9223372036854775808"}) {
    EXPECT_FALSE(parse_integer(text)) << text;
  }
}

TEST(CsvWriter, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(cell(""), "");
  EXPECT_EQ(cell("a b"), "a b");
  EXPECT_EQ(cell("a,b"), "\"a,b\"");
  EXPECT_EQ(cell("a\nb"), "\"a\nb\"");
  EXPECT_EQ(cell(" a"), "\" a\"");
  EXPECT_EQ(cell("5\""), "\"5\"\"\"");
}

TEST(CsvWriter, DisarmsFormulasButNotNumbers) {
  for (const std::string text : {"=A1", "+a", "-1+1", "@x", "-inf"}) EXPECT_EQ(cell(text), "'" + text);
  for (const std::string text : {"-1", "+1.5e-3", "a=b"}) EXPECT_EQ(cell(text), text);
  EXPECT_EQ(cell("\t=1"), "\"'\t=1\"");
}

}  // namespace
}  // namespace reckon
