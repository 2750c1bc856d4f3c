#include <gmock/gmock.h>

#include "formats/cells/booleans.h"
#include "formats/cells/dates.h"
#include "formats/cells/words.h"
#include "formats/cells/written_numbers.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(WrittenNumbers, TakeSeparatorsSignsAndUnits) {
  for (const char* cell : {"-1,234.5", "−1234.5", "1 234.5-", "(1'234.5)", "-$1,234.5", "$-1234.5", "$ (1,234.5)",
                           "($1,234.5)", "-1234.5 %", "USD -1’234.5", "-1\u202F234.5\u00A0€"}) {
    EXPECT_EQ(plain_number(cell, kDecimalPoint), "-1234.5") << cell;
    EXPECT_FALSE(plain_number(cell, kDecimalComma)) << cell;
  }
  EXPECT_EQ(plain_number("1.234.567,89 kr", kDecimalComma), "1234567.89");
  EXPECT_EQ(plain_number("₹12,34,567", kDecimalPoint), "1234567");
  EXPECT_EQ(plain_number("1,5E−3", kDecimalComma), "1.5e-3");
  EXPECT_EQ(plain_number("12,-", kDecimalComma), "12");
  EXPECT_EQ(plain_number("$ -", kDecimalPoint), "0");
}

TEST(WrittenNumbers, RefuseWhatOnlyLooksLikeOne) {
  for (const char* cell :
       {"",    "-",    "$",  "1,2,3", "1.2.3",  "12,34.5", "0,123.5", "1234,567.5", "1,234 567.5", "1 2",    "--5",
        "-5-", "(-5)", "(5", "$5%",   "CAD001", "12 kg",   "5e",      "1.23.456",   "2024-01",     "about 5"}) {
    EXPECT_FALSE(plain_number(cell, kDecimalPoint) || plain_number(cell, kDecimalComma)) << cell;
  }
}

std::string iso(std::string_view cell, DateOrder order = DateOrder::kDayFirst) {
  const std::optional<double> days = parse_date(cell).days[static_cast<size_t>(order)];
  return days ? format_date(*days) : "";
}

TEST(Dates, TakeTheUsualSpellings) {
  for (const char* cell : {"2024-01-31", "2024/1/31", "20240131", "31.01.2024", "31. 1. 2024", "31/1/24", "31-Jan-24",
                           "31JAN2024", "Wed, January 31st, 2024", "Jan. 31 2024", "2024-Jan-31", "31. Januar 2024",
                           "2024年1月31日", "2024-01-31 00:00", "2024-01-30T24:00:00Z", "31/01/2024 12:00 AM"}) {
    EXPECT_EQ(iso(cell), "2024-01-31") << cell;
  }
  for (const char* cell : {"2024-03", "2024/03", "3/2024", "March 2024", "Mar-24", "März 2024"}) {
    EXPECT_EQ(iso(cell), "2024-03-01") << cell;
  }
  for (const char* cell : {"2024-01-31T20:30:00", "2024-01-31 20:30:00.000Z", "2024-02-01T02:00+05:30",
                           "20240131T203000Z", "2024-01-31 15:30:00 -0500", "31-JAN-24 08.30.00.000000 PM",
                           "31/1/2024 8:30\u202FPM", "Jan 31, 2024 at 3:30pm EST", "Wed Jan 31 20:30:00 +0000 2024",
                           "31/Jan/2024:21:30:00 +01", "2024-01-31 20:30:00 UTC"}) {
    EXPECT_EQ(iso(cell), "2024-01-31T20:30:00") << cell;
  }
  EXPECT_EQ(parse_date("1969-12-31 18:00").days[0], -0.25);
  EXPECT_EQ(parse_date("1970-01-01 00:00:01,5").days[0], 1.5 / 86'400);
  EXPECT_EQ(iso("01/02/50"), "1950-02-01");
  EXPECT_EQ(iso("01/02/03", DateOrder::kMonthFirst), "2003-01-02");
  EXPECT_EQ(iso("01/02/03", DateOrder::kYearFirst), "2001-02-03");
}

TEST(Dates, RefuseWhatIsNone) {
  for (const char* cell : {"",
                           "2024",
                           "2024.01",
                           "2023-02-29",
                           "2024-13-01",
                           "1.2.3",
                           "1/2",
                           "12:30",
                           "May",
                           "Jan 24",
                           "1 2 2024",
                           "2024-01/31",
                           "2024-01-31 25:00",
                           "2024-01-31 8",
                           "2024-01-31 13:00 PM",
                           "2024-01-31x",
                           "12345678",
                           "555-12-1234",
                           "10.0.0.1",
                           "1,2,2024",
                           "99999999999-1-1"}) {
    for (const std::optional<double> days : parse_date(cell).days) EXPECT_FALSE(days) << cell;
  }
}

TEST(Booleans, AreReadInAnyCase) {
  for (const char* cell : {"TRUE", "Yes", "y", "T", "on", "1", "1.0", "WAHR"}) EXPECT_EQ(parse_boolean(cell), true);
  for (const char* cell : {"False", "NO", "N", "f", "Off", "0", "faux"}) EXPECT_EQ(parse_boolean(cell), false);
  for (const char* cell : {"", "2", "yess", "m"}) EXPECT_FALSE(parse_boolean(cell).has_value());
}

TEST(Tokenizer, GivesWordsInLowerCase) {
  Tokenizer tokenizer;
  EXPECT_THAT(tokenizer.words("Don’t BUY—it's 2x\u00A0“Très” CAFÉ!!"),
              ElementsAre("don", "t", "buy", "it", "s", "2x", "très", "café"));
  EXPECT_THAT(tokenizer.words("ΟΔΟΣ οδος İyi Привет, 東京。ok👍"),
              ElementsAre("οδοσ", "οδοσ", "iyi", "привет", "東", "京", "ok", "👍"));
  EXPECT_THAT(tokenizer.words("A\xFF\xC3 b"), ElementsAre("a\xFF\xC3", "b"));
  EXPECT_THAT(tokenizer.words(" ... "), IsEmpty());
}

}  // namespace
}  // namespace reckon
