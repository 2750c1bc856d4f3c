#include "job/meanings.h"

#include <array>
#include <chrono>
#include <cmath>

#include "columns/column_list.h"

namespace reckon::job {
namespace {

constexpr std::array kMonthsOfYear{"January", "February", "March",     "April",   "May",      "June",
                                   "July",    "August",   "September", "October", "November", "December"};
constexpr std::array kDaysOfWeek{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

std::string calendar_meaning(CalendarUnit unit, int64_t id) {
  if (unit == CalendarUnit::kMonth) return kMonthsOfYear.at(id);
  if (unit == CalendarUnit::kWeekday) return kDaysOfWeek.at(id);
  return unit == CalendarUnit::kDay ? fmt::format("day {}", id + 1) : fmt::format("{0:02}:00 to {0:02}:59", id);
}

std::string element_meaning(const UsedColumn& numeric, int64_t element) {
  if (!numeric.field->sources.empty()) return numeric.field->sources.at(element);
  return numeric.column.width() == 1 ? "" : fmt::format("item {}", element + 1);
}

std::string spell_boundary(double number, bool is_date) {
  if (is_date && std::abs(number) < 1e6) {
    // The first midnight that has reached it.
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(std::lround(std::ceil(number))))};
    return fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
  }
  const bool is_long = std::abs(number) >= 1e5 && std::abs(number) < 1e15;
  return is_long ? fmt::format("{:.0f}", number) : fmt::format("{:.6g}", number);
}

std::string bucket_meaning(const Job& job, const UsedColumn& source, const std::vector<float>& boundaries, int64_t id) {
  const int64_t last = std::ssize(boundaries), element = id / (last + 1), bucket = id % (last + 1);
  const Transform transform = source.as<NumericDetails>()->transform.of_element(element);
  const bool is_date = job.data.type(source.field->source) == CellType::kDate;
  const auto edge = [&](int64_t i) { return spell_boundary(transform.undo(boundaries[i]), is_date); };
  const std::string range = bucket == 0      ? (is_date ? "before " : "below ") + edge(0)
                            : bucket == last ? "from " + edge(bucket - 1)
                                             : edge(bucket - 1) + " to " + edge(bucket);
  const std::string whose = element_meaning(source, element);
  return whose.empty() ? range : whose + ": " + range;
}

}  // namespace

std::string meaning_of_id(const Job& job, const UsedColumn& column, int64_t id) {
  const auto part = [&]() -> const UsedColumn& { return job.model.columns.at(column.parts.front()); };
  if (const auto* vocabulary = column.as<VocabularyDetails>()) {
    return id < std::ssize(*vocabulary->terms) ? (*vocabulary->terms)[id] : "other values";
  }
  if (const auto* buckets = column.as<BucketDetails>()) return bucket_meaning(job, part(), buckets->boundaries, id);
  if (const auto* unit = column.as<CalendarUnit>()) return calendar_meaning(*unit, id);
  if (column.type == "numeric") return element_meaning(column, id);
  if (column.type == "indicator" || column.type == "weighted") return meaning_of_id(job, part(), id);
  if (column.type == "missing") return "missing";
  if (column.type == "keyed") return fmt::format("key {}", id);
  if (column.type == "identity") return std::to_string(id);
  return fmt::format("{} {}", column.type == "embedding" ? "dimension" : "bucket", id);
}

std::vector<LinearWeights> linear_weights(const Job& job) {
  FeatureColumns columns;
  for (const std::string& name : job.model.linear_columns) columns.push_back(job.model.columns.at(name).column);
  const std::map<std::string, std::string> scopes = variable_scopes(columns);
  std::vector<LinearWeights> weights;
  weights.reserve(columns.size());
  for (const std::string& name : job.model.linear_columns) {
    const UsedColumn& used = job.model.columns.at(name);
    weights.emplace_back(&used, fmt::format("linear/linear_model/{}/weights", scopes.at(used.column.name())));
  }
  return weights;
}

}  // namespace reckon::job
