// The columns that make categories of numbers without ordering them: by value, by absence and by the calendar.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/messages.h"
#include "columns/column.h"
#include "ops/ids.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

class NumberCategoryColumn : public Column {
 public:
  /// From numbers of any shape to their ids, or -1.
  using ToIds = std::function<Tensor(const Tensor&)>;

  NumberCategoryColumn(const std::string& key, std::string_view suffix, int64_t buckets,
                       const NumberCategoryOptions& options, ToIds to_ids)
      : Column({fmt::format("{}_{}", key, suffix), buckets}),
        feature_(options.feature.empty() ? key : options.feature),
        to_ids_(std::move(to_ids)) {
    if (key.empty()) fail("A categorical column needs a key.");
  }

  [[nodiscard]] Ids ids(const Nest& features) const override {
    const Nest& feature = find_feature(features, feature_);
    const Tensor numbers = feature.flatten().front();
    if (!is_number(numbers.dtype())) {
      fail("The column {} needs numbers, and its feature is {}. Read it as floats.", quote(name()), numbers.dtype());
    }
    const Tensor ids = to_ids_(numbers);
    if (feature.kind() == Nest::Kind::kRagged) return {{ids, feature.ragged().row_splits}};
    return {.ids = drop_missing(ids), .source = ids};
  }

  void add_features(ParseSpec& spec) const override {
    add_feature(spec, feature_, FixedLenFeature{{1}, DType::kFloat32, std::numeric_limits<float>::quiet_NaN()});
  }

 private:
  std::string feature_;
  ToIds to_ids_;
};

// Millions of years away, a number is taken for no date.
constexpr double kLatestDay = 1e9;
constexpr int64_t kSecondsInDay = 86'400;
constexpr int64_t kSecondsInHour = 3600;

struct CalendarCycle {
  std::string_view suffix;
  int64_t length;
};
constexpr std::array<CalendarCycle, 4> kCalendarCycles{
    {{"by_month", 12}, {"by_weekday", 7}, {"by_day", 31}, {"by_hour", 24}}};

// Years that start in March end with their leap day. Counted in quarter days, such centuries all last 146,097 and such
// years 1461; and counted in fifths of days, their months last 153. (Neri and Schneider, "Euclidean affine functions".)
Tensor fifths_since_march(const Tensor& days) {
  constexpr int64_t kDaysFromYear0 = 719'468;
  const auto day_within = [](const Tensor& day, int64_t quarters) {
    return floor_div(floor_mod(day * 4 + 3, quarters), 4);
  };
  return day_within(day_within(days + kDaysFromYear0, 146'097), 1461) * 5 + 2;
}

Tensor place_in_cycle(const Tensor& seconds, CalendarUnit unit) {
  if (unit == CalendarUnit::kHour) return floor_mod(floor_div(seconds, kSecondsInHour), 24);
  const Tensor days = floor_div(seconds, kSecondsInDay);
  if (unit == CalendarUnit::kWeekday) return floor_mod(days + 3, 7);  // 1970 began on a Thursday.
  const Tensor fifths = fifths_since_march(days);
  return unit == CalendarUnit::kDay ? floor_div(floor_mod(fifths, 153), 5) : floor_mod(floor_div(fifths, 153) + 2, 12);
}

}  // namespace

FeatureColumn categorical_column_with_numbers(const std::string& key, const std::vector<float>& numbers,
                                              const NumberCategoryOptions& options) {
  if (numbers.empty()) fail("The vocabulary of column {} is empty. List at least one number.", quote(key));
  if (std::ranges::any_of(numbers, [](float x) { return std::isnan(x); })) {
    fail("The vocabulary of column {} has NaN, which equals no number. Use missing_column for that.", quote(key));
  }
  std::vector<float> sorted = numbers;
  std::ranges::sort(sorted);
  if (const auto twin = std::ranges::adjacent_find(sorted); twin != sorted.end()) {
    fail("The vocabulary of column {} has {} twice, as a float32. Remove one.", quote(key), *twin);
  }
  std::vector<int64_t> ids(numbers.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::sort(ids, {}, [&](int64_t id) { return numbers[id]; });

  // The only number that x can equal is the greatest that it has reached.
  const auto to_ids = [sorted, ids](const Tensor& given) {
    const Tensor x = cast(given, DType::kFloat32);
    const Tensor place = maximum(reshape(bucketize(reshape(x, {-1, 1}), sorted), shape(x)) - 1, 0);
    return where(equal(gather(constant(sorted), place), x), gather(constant(ids), place), -1);
  };
  return FeatureColumn(std::make_shared<NumberCategoryColumn>(key, "by_value", std::ssize(numbers), options, to_ids));
}

FeatureColumn missing_column(const std::string& key, const NumberCategoryOptions& options) {
  const auto to_ids = [](const Tensor& x) { return cast(is_nan(cast(x, DType::kFloat32)), DType::kInt64) - 1; };
  return FeatureColumn(std::make_shared<NumberCategoryColumn>(key, "if_missing", 1, options, to_ids));
}

FeatureColumn calendar_column(const std::string& key, CalendarUnit unit, const NumberCategoryOptions& options) {
  const auto to_ids = [unit](const Tensor& given) {
    const Tensor days = cast(given, DType::kFloat64), is_date = less(abs(days), kLatestDay);
    // As a fraction of a day, a full hour may be a little short.
    const Tensor seconds = floor(where(is_date, days, 0) * kSecondsInDay + 1e-4);
    return where(is_date, place_in_cycle(cast(seconds, DType::kInt64), unit), -1);
  };
  const auto [suffix, length] = kCalendarCycles.at(static_cast<size_t>(unit));
  return FeatureColumn(std::make_shared<NumberCategoryColumn>(key, suffix, length, options, to_ids));
}

}  // namespace reckon
