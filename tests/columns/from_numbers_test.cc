#include <chrono>
#include <cmath>

#include "columns/column.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

RaggedTensor ids_for(const FeatureColumn& column, const Nest& feature) {
  return column.column().ids({{"x", feature}}).ids;
}

TEST(NumberCategories, NumbersMatchByValue) {
  const FeatureColumn column = categorical_column_with_numbers("x", {1.5, -2, 0});
  EXPECT_EQ(column.name(), "x_by_value");
  const RaggedTensor ids = ids_for(column, constant<float>({1.5, -3, -0.0, NAN, 1, -2, 9}));
  EXPECT_THAT(ints(ids.values), ElementsAre(0, 2, 1));
  EXPECT_THAT(ints(ids.row_splits), ElementsAre(0, 1, 1, 2, 2, 2, 3, 3));
  EXPECT_THAT(ints(ids_for(column, constant<int64_t>({0, -2, 5, 0}, {2, 2})).row_splits), ElementsAre(0, 2, 3));
  EXPECT_THAT(ints(ids_for(column, RaggedTensor{constant<float>({7, 0}), constant<int64_t>({0, 2})}).values),
              ElementsAre(-1, 2));
}

TEST(NumberCategories, OnlyAMissingNumberIsFlagged) {
  const RaggedTensor ids = ids_for(missing_column("x"), constant<double>({0, NAN, 1e300}));
  EXPECT_THAT(ints(ids.values), ElementsAre(0));
  EXPECT_THAT(ints(ids.row_splits), ElementsAre(0, 0, 1, 1));
}

TEST(NumberCategories, TheCalendarAgreesWithTheStandardLibrarys) {
  std::vector<double> days = {NAN, INFINITY};
  std::map<CalendarUnit, std::vector<int64_t>> expected;
  for (int day = -30'000; day < 50'000; ++day) {
    const int hour = (day + 30'000) % 24;
    days.push_back(day + hour / 24.0);
    const std::chrono::sys_days when{std::chrono::days(day)};
    expected[CalendarUnit::kMonth].push_back(unsigned{std::chrono::year_month_day(when).month()} - 1);
    expected[CalendarUnit::kDay].push_back(unsigned{std::chrono::year_month_day(when).day()} - 1);
    expected[CalendarUnit::kWeekday].push_back(std::chrono::weekday(when).iso_encoding() - 1);
    expected[CalendarUnit::kHour].push_back(hour);
  }
  for (const auto& [unit, ids] : expected) {
    const FeatureColumn column = calendar_column("x", unit);
    EXPECT_EQ(ints(ids_for(column, constant(days)).values), ids) << column.name();
    EXPECT_EQ(column.num_buckets(), std::ranges::max(ids) + 1);
  }
}

TEST(NumberCategories, TheyShareAParsedFeatureWithANumericColumn) {
  const FeatureColumns columns = {numeric_column("x", {.default_value = NAN}), missing_column("x"),
                                  calendar_column("x", CalendarUnit::kDay)};
  EXPECT_EQ(make_parse_example_spec(columns).size(), 1);
}

TEST(NumberCategories, MistakesAreNamed) {
  EXPECT_TRUE(throws([] { categorical_column_with_numbers("x", {}); }, {"\"x\"", "empty"}));
  EXPECT_TRUE(throws([] { categorical_column_with_numbers("x", {2, 1, 2}); }, {"2 twice"}));
  EXPECT_TRUE(throws([] { categorical_column_with_numbers("x", {NAN}); }, {"missing_column"}));
  EXPECT_TRUE(throws([] { ids_for(missing_column("x"), constant<std::string>({"a"})); }, {"needs numbers"}));
}

}  // namespace
}  // namespace reckon
