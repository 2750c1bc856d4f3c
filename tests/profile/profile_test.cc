#include "profile/profile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <malloc.h>

#include <array>
#include <cmath>
#include <functional>

#include "base/random.h"
#include "profile/field_tally.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon::profile {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

// A row's number, and random numbers of its own.
struct Draw {
  int row;

  [[nodiscard]] int below(int bound, uint64_t i = 0) const {
    return static_cast<int>(RandomStream(5).fork(row).below(i, bound));
  }
  [[nodiscard]] std::string of(std::initializer_list<const char*> choices, uint64_t i = 0) const {
    return choices.begin()[below(static_cast<int>(choices.size()), i)];
  }
  [[nodiscard]] std::string several(int fewest, int most, std::initializer_list<const char*> choices,
                                    std::string_view separator) const {
    std::vector<std::string> items(fewest + below(most - fewest + 1, 99));
    for (size_t i = 0; i < items.size(); ++i) items[i] = of(choices, i);
    return fmt::to_string(fmt::join(items, separator));
  }
};

using Maker = std::function<std::string(Draw)>;

class Profile : public testing::Test, public Scratch {
 protected:
  std::string table(std::string header, int rows, const Maker& line) const {
    for (int row = 0; row < rows; ++row) header += '\n' + line({row});
    return write("t.csv", header + '\n');
  }

  Field field(const Maker& cell, int rows = 600) const {
    const auto line = [&](Draw draw) { return fmt::format("{},\"{}\"", draw.row, cell(draw)); };
    return profile_table({table("n,x", rows, line)}, {.label = "n"}).fields.at(1);
  }

  std::string kind(const Maker& cell, int rows = 600) const {
    constexpr std::array kNames{"empty", "boolean", "number", "date", "category", "text"};
    const Field found = field(cell, rows);
    return kNames.at(static_cast<size_t>(found.kind)) + (found.separator ? std::string{*found.separator} : "");
  }

  std::vector<Leak> leaks(int rows, const Maker& x_and_y) const {
    return profile_table({table("x,y", rows, x_and_y)}, {.label = "y"}).leaks;
  }

  CapturedLog log;
};

TEST_F(Profile, TellsSingleValuesApart) {
  EXPECT_EQ(kind([](Draw d) { return d.of({"", "NA"}); }), "empty");
  EXPECT_EQ(kind([](Draw d) { return d.of({"Yes", "no", "TRUE", "-"}); }), "boolean");
  EXPECT_EQ(kind([](Draw d) { return d.of({"0", "1"}); }), "boolean");
  EXPECT_EQ(kind([](Draw d) { return d.of({"0", "1", "2"}); }), "number");
  EXPECT_EQ(kind([](Draw d) { return fmt::format("$1,{:03}.50", d.below(1000)); }), "number");
  EXPECT_EQ(kind([](Draw d) { return fmt::format("{},5", d.below(90)); }, 3000), "number");
  EXPECT_EQ(kind([](Draw d) { return fmt::format("Jan {}, 2024 8:30", 1 + d.below(31)); }), "date");
  EXPECT_EQ(kind([](Draw d) { return fmt::format("202403{:02}", 1 + d.below(31)); }), "date");
  EXPECT_EQ(kind([](Draw d) { return d.of({"M", "F"}); }), "category");
  EXPECT_EQ(kind([](Draw d) { return d.of({"N", "F", "Y"}); }), "category");
  EXPECT_EQ(kind([](Draw d) { return d.of({"2", "3", "4", "5more"}); }), "category");
  EXPECT_EQ(kind([](Draw d) { return fmt::format("{:05}", d.below(99'999)); }), "category");
  EXPECT_EQ(kind([](Draw d) { return d.of({"25c83c98", "07e12345", "43219876", "12345e12"}); }), "category");
  EXPECT_EQ(kind([](Draw d) { return fmt::format("9{:018}", d.below(1000)); }), "category");
}

TEST_F(Profile, TellsPhrasesFromListsAndText) {
  const std::initializer_list<const char*> tags = {"red", "green", "dark blue", "teal", "grey"};
  EXPECT_EQ(kind([](Draw d) { return d.of({"New York", "Los Angeles", "Salt Lake City"}); }), "category");
  EXPECT_EQ(kind([](Draw d) { return d.of({"Married, spouse absent", "Married, spouse present", "Single"}); }),
            "category");
  EXPECT_EQ(kind([](Draw d) { return fmt::format("Town{}, {}", d.below(50), d.of({"OR", "ME"}, 1)); }), "category");
  EXPECT_EQ(kind([](Draw d) { return fmt::format("550e-{}-a716-44", d.row); }), "category");
  EXPECT_EQ(kind([&](Draw d) { return d.several(0, 3, tags, "|"); }), "category|");
  EXPECT_EQ(kind([&](Draw d) { return d.several(1, 3, tags, "; "); }), "category;");
  EXPECT_EQ(kind([&](Draw d) { return d.several(1, 2, tags, ", "); }), "category,");
  EXPECT_EQ(kind([](Draw d) { return d.several(3, 3, {"0.5", "-2", "7"}, "|"); }), "number|");
  EXPECT_EQ(kind([](Draw d) { return d.several(1, 4, {"1", "12", "7"}, ","); }), "number,");
  EXPECT_EQ(kind([](Draw d) { return d.several(2, 6, {"good", "bad", "very", "food", "the", "not"}, " "); }), "text");
  EXPECT_EQ(kind([](Draw d) { return fmt::format("Well, it came on day {}; I was not at home, sadly.", d.row); }),
            "text");
  EXPECT_EQ(kind([](Draw d) { return d.several(5, 9, {"天气", "很好", "我们", "喜欢"}, ""); }), "text");
}

TEST_F(Profile, ValuesMayChangeTheirLookLate) {
  EXPECT_EQ(kind([](Draw d) { return fmt::format("{}{}", d.row < 5000 ? "" : "A", d.row); }, 6000), "category");
  const Field tags = field([](Draw d) { return d.row < 5000 ? "a" : "a|b"; }, 6000);
  EXPECT_THAT(tags.commonest, ElementsAre(FieldsAre("a", 6000), FieldsAre("b", 1000)));
  EXPECT_EQ(std::pair(tags.fewest_values, tags.most_values), std::pair(int64_t{1}, int64_t{2}));
}

TEST_F(Profile, AFewWordsAmongNumbersAreStrays) {
  const Field age = field([](Draw d) {
    return d.row == 7 ? "inf" : d.row % 50 == 3 ? "refused" : d.row % 50 == 4 ? "None" : std::to_string(d.row);
  });
  EXPECT_EQ(age.kind, Kind::kNumber);
  EXPECT_THAT(age.strays, ElementsAre(FieldsAre("refused", 12), FieldsAre("inf", 1)));
  EXPECT_EQ(age.first_stray_place, path("t.csv") + ":5");
  EXPECT_EQ(std::pair(age.missing, age.values), std::pair(int64_t{12}, int64_t{575}));
  EXPECT_TRUE(age.numbers.are_whole && age.numbers.are_sorted);
  EXPECT_EQ(age.numbers.percentiles.size(), 101);
  EXPECT_EQ(age.numbers.max, 599);
}

TEST_F(Profile, DoesNotDependOnHowTheFileIsSaved) {
  const auto summary = [&](const std::string& file) {
    std::string text;
    for (const Field& f : profile_table({file}, {.label = "y"}).fields) {
      text += fmt::format("{} {} {} {} {} {} {}\n", static_cast<int>(f.kind), f.missing, f.distinct, f.numbers.mean,
                          f.numbers.percentiles, f.orderliness, f.commonest.at(0).count);
    }
    return text;
  };
  const std::string clean = summary(table("x,day,member,y", 300, [](Draw d) {
    return fmt::format("{},2024-03-{:02},{},a{}", d.row % 9 == 0 ? "" : fmt::format("1{:03}.25", d.below(999)),
                       1 + d.below(31, 1), d.of({"false", "true"}, 2), d.row / 100);
  }));
  EXPECT_EQ(clean, summary(table("Export\n\nX;Day;Member;Y", 300, [](Draw d) {
              return fmt::format("{};{}.3.2024;{};a{}", d.row % 9 == 0 ? "-" : fmt::format("1.{:03},25", d.below(999)),
                                 1 + d.below(31, 1), d.of({"N", "Y"}, 2), d.row / 100);
            })));
}

TEST_F(Profile, AGuessedSpellingComesWithItsMessage) {
  const std::string file = write("t.csv", "day,y\n01/02/2024,1\n03/04/2024,2\n");
  EXPECT_THAT(profile_table({file}, {}).fields[0].doubt,
              Optional(AllOf(HasSubstr("t.csv:2"), HasSubstr("date_order"))));
  EXPECT_EQ(profile_table({file}, {.date_order = DateOrder::kDayFirst}).fields[0].commonest[0].value, "2024-02-01");
}

TEST_F(Profile, ReadsAsTheOptionsSay) {
  write("a1.csv", "x,tags,note,y\n1,a b,One two,u\nmany,c,One,v\n3,c\n4,c,x,none\n");
  write("a2.csv", "Y,note,tags,x\nu,three,a,5\n");
  CsvOptions options{
      .label = "y", .na_values = {"none"}, .replace = {{"x", {{"many", "9"}}}}, .types = {{"note", CellType::kText}}};
  EXPECT_TRUE(throws([&] { profile_table({path("a*.csv")}, options); }, {"a1.csv:4", "2 fields"}));
  options.max_bad_rows = 1;
  const Table found = profile_table({path("a*.csv")}, options, {.lists = {{"tags", ' '}}});
  EXPECT_EQ(found.rows, 3);
  EXPECT_EQ(found.label, 3);
  EXPECT_EQ(found.fields[0].numbers.mean, 5);
  EXPECT_THAT(found.fields[1].commonest, ElementsAre(FieldsAre("a", 2), FieldsAre("b", 1), FieldsAre("c", 1)));
  EXPECT_THAT(found.fields[2].commonest.at(0), FieldsAre("one", 2));

  EXPECT_TRUE(
      throws([&] { profile_table({path("a2.csv")}, {.label = "nite"}); }, {"\"nite\"", "Did you mean \"note\""}));
  const std::string file = table("x,y", 100, [](Draw d) { return fmt::format("{},a", d.row); });
  EXPECT_EQ(profile_table({file}, {.holdout = {0.2}}).rows, 80);
  EXPECT_TRUE(throws([&] { profile_table({path("a2.csv"), file}, {}); }, {"t.csv has no field \"note\""}));
}

TEST_F(Profile, NamesTheFieldsOfATableWithoutAHeader) {
  const Table bare = profile_table({write("bare", "1,2.5\n2,3\n3,4\n")}, {.label = "column_2"});
  EXPECT_THAT(bare.names, ElementsAre("column_1", "column_2"));
  EXPECT_EQ(bare.rows, 3);
  const Table counted = profile_table({write("counted", "3,1,rooms,price\n1,2.5\n2,3\n3,4\n")}, {.label = "price"});
  EXPECT_THAT(counted.names, ElementsAre("rooms", "price"));
  EXPECT_EQ(counted.skip_rows, 1);
}

TEST_F(Profile, SeesWhetherRowsAreSorted) {
  EXPECT_GT(field([](Draw d) { return d.row < 9900 ? "a" : "b"; }, 10'000).orderliness, 0.9);
  EXPECT_GT(field([](Draw d) { return std::to_string(-d.row); }, 150).orderliness, 0.9);
  EXPECT_LT(field([](Draw d) { return d.of({"a", "b", "c"}); }, 150).orderliness, 0.05);
  EXPECT_EQ(field([](Draw) { return "a"; }).orderliness, 0);
}

TEST_F(Profile, FindsAFieldThatGivesTheLabelAway) {
  const auto gives = [](std::string_view evidence) {
    return ElementsAre(FieldsAre("x", HasSubstr(std::string(evidence))));
  };
  EXPECT_THAT(leaks(40, [](Draw d) { return d.of({"stay,no", "left,yes"}); }), gives("in 100% of the rows"));
  EXPECT_THAT(leaks(2000, [](Draw d) { return d.row % 100 == 0 ? "stay,yes" : d.of({"stay,no", "left,yes"}); }),
              gives("in 99"));
  EXPECT_THAT(leaks(500, [](Draw d) { return fmt::format("{},{}", d.below(9999), d.below(9999) > 7000); }),
              gives("gives"));
  EXPECT_THAT(leaks(500, [](Draw d) { return d.below(4) == 0 ? fmt::format("ticket{},yes", d.row) : ",no"; }),
              gives("by being missing"));
  EXPECT_THAT(leaks(500, [](Draw d) { return fmt::format("{},{}", -std::log1p(d.below(9999)), d.below(9999)); }),
              gives("order"));
  EXPECT_THAT(leaks(500, [](Draw d) { return fmt::format("{},{}", d.below(9999) > 7000, d.below(9999)); }),
              gives("range"));
  EXPECT_THAT(leaks(40'000, [](Draw d) { return d.below(2000) == 0 ? "refund,1" : "sale,0"; }), gives("100%"));
}

TEST_F(Profile, IdsAndStrongFeaturesAreNoLeaks) {
  EXPECT_THAT(leaks(500, [](Draw d) { return fmt::format("id{},{}", d.row, d.below(2)); }), IsEmpty());
  EXPECT_THAT(leaks(500, [](Draw d) { return fmt::format("id{},{}", d.row, d.below(9999)); }), IsEmpty());
  EXPECT_THAT(leaks(500, [](Draw d) { return fmt::format("{},{}", d.row, d.row / 250); }), IsEmpty());
  EXPECT_THAT(leaks(12, [](Draw d) { return d.of({"a,0", "b,1"}); }), IsEmpty());
  EXPECT_THAT(leaks(5000, [](Draw d) { return fmt::format("a,{}", d.below(200) == 0); }), IsEmpty());
  EXPECT_THAT(leaks(500, [](Draw d) { return fmt::format("{},{}", d.below(100), d.below(100) + d.below(20, 1) > 60); }),
              IsEmpty());
  EXPECT_THAT(leaks(500, [](Draw d) { return fmt::format("{},{}", d.below(2), 1000 * d.below(2) + d.below(300, 1)); }),
              IsEmpty());
}

TEST_F(Profile, MemoryDoesNotGrowWithTheRows) {
  const std::string file =
      table("x,text", 60'000, [](Draw d) { return fmt::format("{0}.5,a w{0} and;b|c{0}", d.row); });
  const CsvOptions options;
  TableReader reader(file, {});
  FileReading reading(reader, options, /*notices=*/false);
  std::array fields{FieldTally("x", {}, 64), FieldTally("text", {}, 64)};
  size_t early = 0;
  for (int row = 0; reader.next(); ++row) {
    for (size_t i = 0; i < fields.size(); ++i) fields[i].add(reading, i);
    if (row == 6000) early = mallinfo2().uordblks;
  }
  EXPECT_LT(mallinfo2().uordblks, early + 10'000);
}

}  // namespace
}  // namespace reckon::profile
