#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/messages.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/profile/survey.h"
#include "timeseries/rows.h"
#include "timeseries/written_times.h"

namespace reckon::timeseries {
namespace {

using FieldKind = SurveyedField::Kind;

constexpr int64_t kRowsAtOnce = 1 << 16;
constexpr int64_t kGapsThatTell = 10;

struct Roles {
  std::optional<SurveyedField> time;
  std::vector<SurveyedField> values;
  std::map<std::string, SurveyedField> exogenous;  // By the feature's key.
};

// pandas saves the times of a series as an index without a name. Beside other fields, one of numbers only counts rows.
void name_index_of_times(std::vector<SurveyedField>& fields, const CSVReaderOptions& options) {
  const std::string name = "column_1";
  if (fields.empty() || !fields[0].name.empty()) return;
  const bool is_likely = options.time.empty() && (fields[0].kind == FieldKind::kDate || fields.size() == 2);
  if (is_likely || options.time == name || !options.column_names.empty()) fields[0].name = name;
}

Roles roles_by_place(const TableSurvey& table, const CSVReaderOptions& options, const std::string& source) {
  const std::vector<std::string>& names = options.column_names;
  if (!options.time.empty() || !options.values.empty() || !options.exogenous.empty()) {
    fail("CSVReader takes column_names, or else time, values and exogenous, not both.");
  }
  if (std::ranges::count(names, kTimes) != 1 || std::ranges::count(names, kValues) == 0) {
    fail("column_names must have \"times\" once and \"values\" at least once. It has {}.", list_names(names));
  }
  if (!options.column_dtypes.empty() && options.column_dtypes.size() != names.size()) {
    fail("There are {} column_dtypes for {} column_names.", options.column_dtypes.size(), names.size());
  }
  if (table.fields.size() != names.size()) {
    fail("{} has {} fields, and column_names has {}. Name each, with \"values\" for every value of the series.", source,
         table.fields.size(), names.size());
  }
  Roles roles;
  for (size_t i = 0; i < names.size(); ++i) {
    SurveyedField field = table.fields[i];
    if (!options.column_dtypes.empty()) field.dtype = options.column_dtypes[i];
    if (names[i] == kTimes) {
      roles.time = field;
    } else if (names[i] == kValues) {
      roles.values.push_back(field);
    } else if (!roles.exogenous.emplace(names[i], field).second) {
      fail("column_names has {} twice, and only \"values\" may be repeated.", quote(names[i]));
    }
  }
  return roles;
}

Roles roles_by_name(const TableSurvey& table, const CSVReaderOptions& options, const std::string& source) {
  if (!options.column_dtypes.empty()) fail("column_dtypes needs column_names.");
  std::vector<SurveyedField> left = table.fields;
  std::erase_if(left, [](const SurveyedField& field) { return field.name.empty(); });
  std::vector<std::string> names(left.size());
  std::ranges::transform(left, names.begin(), &SurveyedField::name);
  const auto take = [&](const std::string& name) {
    const auto found = std::ranges::find(left, name, &SurveyedField::name);
    if (std::ranges::count(names, name) == 0) {
      fail("{} has no field {}. {}{}", source, quote(name), names == table.options.names ? "It has no header. " : "",
           suggest(name, names));
    }
    if (found == left.end()) {
      fail("The field {} is named twice. Each can be the time, a value or exogenous.", quote(name));
    }
    SurveyedField field = *found;
    left.erase(found);
    return field;
  };

  Roles roles;
  if (!options.time.empty()) roles.time = take(options.time);
  for (const std::string& name : options.values) roles.values.push_back(take(name));
  for (const std::string& name : options.exogenous) roles.exogenous[name] = take(name);
  if (!roles.time && left.size() > (roles.values.empty() ? 1 : 0)) {
    const auto dates = std::ranges::find(left, FieldKind::kDate, &SurveyedField::kind);
    roles.time = take(std::string((dates == left.end() ? left.front() : *dates).name));
  }
  for (const FieldKind kind : {FieldKind::kNumber, FieldKind::kBoolean}) {
    if (!roles.values.empty()) break;
    std::ranges::copy_if(left, std::back_inserter(roles.values), [&](const auto& field) { return field.kind == kind; });
  }
  // Reading it names the cell that is no number.
  if (roles.values.empty() && left.size() == 1 && left[0].kind == FieldKind::kOther) roles.values = left;
  if (roles.values.empty()) {
    fail("{} has no field of numbers beside its time. Its fields are {}.", source, list_names(names));
  }
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(left, name, &SurveyedField::name) == 0 ||
           std::ranges::count(roles.values, name, &SurveyedField::name) > 0;
  });
  if (options.values.empty() && !names.empty()) {
    notice("{}: Left out, as not fields of numbers: {}.", source, list_names(names));
  }
  return roles;
}

// Numbers are dates if all can be.
void read_digits_as_dates(GivenRows& rows) {
  std::vector<double> days;
  for (const double time : rows.times) {
    const std::optional<double> day = std::isnan(time) ? time : days_of_digits(time);
    if (!day) return;
    days.push_back(*day);
  }
  rows.times = days;
  rows.has_dates = true;
}

Nest read_columns(const std::vector<std::string>& patterns, const CsvOptions& options) {
  std::vector<Nest> batches;
  for (const Nest& batch : csv_dataset(patterns, options).batch(kRowsAtOnce)) batches.push_back(batch);
  Nest columns;
  for (const std::string& key : batches.at(0).keys()) {
    Tensors parts;
    for (const Nest& batch : batches) parts.push_back(batch.at(key));
    columns.set(key, concat(parts, 0));
  }
  return columns;
}

std::vector<std::string> cells_of(const std::vector<std::string>& patterns, CsvOptions options,
                                  const std::string& field) {
  options.fields = {{.name = field, .dtype = DType::kString}};
  std::vector<std::string> cells = read_columns(patterns, options).at(field).tensor().to_vector<std::string>();
  std::erase(cells, "");
  return cells;
}

CsvField number_field(const char* key) { return {.name = key, .dtype = DType::kFloat64, .default_value = NAN}; }

// 01/01/2024, 02/01/2024 and so on into the next year are months. In the other order they are nearly all gaps.
std::optional<DateOrder> order_by_spacing(const std::vector<std::string>& patterns, CsvOptions options,
                                          const std::string& field) {
  options.fields = {number_field(kTimes)};
  options.fields[0].source = field;
  options.types[field] = CellType::kDate;
  const auto steps_if = [&](DateOrder order) {
    options.date_order = order;
    std::vector<double> days = read_columns(patterns, options).at(kTimes).tensor().to_vector<double>();
    std::erase_if(days, [](double day) { return std::isnan(day); });
    const Timeline timeline = Timeline::of_dates(days);
    return timeline.step_of(std::ranges::max(days)) - timeline.step_of(std::ranges::min(days));
  };
  const int64_t day_first = steps_if(DateOrder::kDayFirst), month_first = steps_if(DateOrder::kMonthFirst);
  if (std::max(day_first, month_first) <= kGapsThatTell * std::min(day_first, month_first)) return std::nullopt;
  notice("The dates of {} are read with the {} first, since only then are they evenly spaced.", quote(field),
         day_first < month_first ? "day" : "month");
  return day_first < month_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

Series series_of_table(const std::vector<std::string>& patterns, const CSVReaderOptions& options) {
  const EagerScope eagerly;
  GivenRows rows{.source = list_names(patterns, 3)};
  CsvOptions layout = options.table;
  if (!layout.fields.empty() || !layout.label.empty()) {
    fail("CSVReader chooses the fields, so table has none, nor a label.");
  }
  if (options.skip_header_lines) {
    layout.skip_rows = *options.skip_header_lines;
    for (size_t i = layout.names.size(); i < options.column_names.size(); ++i) {
      layout.names.push_back(fmt::format("column_{}", i + 1));
    }
  }
  TableSurvey table = survey_table(patterns, layout);
  name_index_of_times(table.fields, options);
  if (table.rows == 0) fail("{} has no rows.", rows.source);
  const Roles roles = (options.column_names.empty() ? roles_by_name : roles_by_place)(table, options, rows.source);

  layout = table.options;
  layout.fields = {number_field(kValues)};
  for (const SurveyedField& field : roles.values) {
    rows.names.push_back(field.name);
    if (field.kind == FieldKind::kBoolean && field.dtype == DType::kString) {
      layout.types[field.name] = CellType::kBoolean;
    }
  }
  layout.fields[0].sources = rows.names;
  for (const auto& [key, field] : roles.exogenous) {
    if (key == kTimes || key == kValues) fail("An exogenous field cannot be called {}. Rename it.", quote(key));
    layout.fields.push_back({key, field.dtype, field.name, is_floating(field.dtype) ? NAN : 0.0});
  }
  if (roles.time) rows.time_name = roles.time->name;
  const bool is_text = roles.time && roles.time->kind == FieldKind::kOther && roles.time->dtype == DType::kString;
  // Other text than periods is read as dates, to have the cell named.
  const bool has_periods =
      is_text && std::ranges::all_of(cells_of(patterns, table.options, rows.time_name),
                                     [](const std::string& cell) { return days_of_period(cell).has_value(); });
  rows.has_dates = is_text || (roles.time && roles.time->kind == FieldKind::kDate);
  if (roles.time && roles.time->kind == FieldKind::kDate && roles.time->is_ambiguous) {
    layout.date_order = order_by_spacing(patterns, table.options, roles.time->name);
  }
  if (has_periods) {
    layout.fields.push_back({kTimes, DType::kString, rows.time_name});
  } else if (roles.time) {
    layout.fields.emplace_back(number_field(kTimes)).source = roles.time->name;
    if (rows.has_dates) layout.types[roles.time->name] = CellType::kDate;
  }

  Nest columns = read_columns(patterns, layout);
  rows.values = columns.pop(kValues).tensor().to_vector<double>();
  if (has_periods) {
    for (const std::string& cell : columns.pop(kTimes).tensor().to_vector<std::string>()) {
      rows.times.push_back(days_of_period(cell).value_or(NAN));
    }
  } else if (roles.time) {
    rows.times = columns.pop(kTimes).tensor().to_vector<double>();
    if (!rows.has_dates) {
      read_digits_as_dates(rows);
    } else if (std::ranges::any_of(rows.times, [](double day) { return day > std::floor(day); })) {
      read_midnights_as_days(cells_of(patterns, table.options, rows.time_name), rows.times);
    }
  } else {
    rows.times.resize(rows.values.size() / rows.names.size());
    std::iota(rows.times.begin(), rows.times.end(), 1);
  }
  if (!roles.exogenous.empty()) rows.exogenous = columns;
  return arrange(rows, options.repeated);
}

}  // namespace

CSVReader::CSVReader(const std::vector<std::string>& patterns, const CSVReaderOptions& options)
    : TimeSeriesReader(series_of_table(patterns, options)) {}

}  // namespace reckon::timeseries
