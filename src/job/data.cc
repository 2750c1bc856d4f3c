#include "job/data.h"

#include <algorithm>
#include <array>

#include "data/csv_decoder.h"
#include "formats/encodings.h"

namespace reckon::job {
namespace {

const Choices<TableFormat> kTableFormats = {
    {"csv", TableFormat::kCsv}, {"tfrecord", TableFormat::kTFRecord}, {"parquet", TableFormat::kParquet}};

const Choices<CellType> kCellTypes = {
    {"boolean", CellType::kBoolean}, {"date", CellType::kDate}, {"text", CellType::kText}};
const Choices<DateOrder> kDateOrders = {{"day_first", DateOrder::kDayFirst},
                                        {"month_first", DateOrder::kMonthFirst},
                                        {"year_first", DateOrder::kYearFirst}};

char read_decimal(const Setting& setting) {
  const std::string mark = setting.text();
  if (mark == "." || mark == "point") return '.';
  if (mark != "," && mark != "comma") setting.refuse("must be \".\" or \",\", not {}.", quote(mark));
  return ',';
}

Names read_paths(const Setting& setting) {
  Names paths;
  for (const Setting& item : setting.items()) paths.push_back(item.path());
  return paths;
}

Holdout read_holdout(const Setting& setting) {
  if (!setting) return {};
  if (setting.is_map()) setting.allow_keys({"fraction", "seed"});
  const Setting fraction = setting.is_map() ? setting["fraction"] : setting;
  if (!(fraction.number() >= 0 && fraction.number() < 1)) {
    fraction.refuse("is the share of the rows to hold back, such as 0.2, and cannot be {}.", fraction.number());
  }
  return {fraction.number(), setting.is_map() ? setting["seed"].maybe_seed().value_or(0) : 0};
}

}  // namespace

Rows Data::watched_rows() const {
  return holdout.fraction > 0 ? Rows(train, {holdout.fraction, holdout.seed, /*reads_held_rows=*/true}) : Rows(eval);
}

std::optional<char> Data::separator(const std::string& field) const {
  if (type(field) == CellType::kText) return ' ';
  const auto list = lists.find(field);
  return list == lists.end() ? std::nullopt : std::optional(list->second);
}

std::optional<CellType> Data::type(const std::string& field) const { return cell_type_of(table, field); }

bool Data::is_missing(const std::string& cell) const {
  return cell.empty() || std::ranges::count(table.na_values, cell) > 0;
}

Data read_data(const Setting& section) {
  section.allow_keys({"train", "eval", "holdout", "label", "format", "encoding", "names", "delimiter", "skip_rows",
                      "na_values", "replace", "lists", "types", "decimal", "date_order", "max_bad_rows",
                      "int64_features"});

  Data data{.train = read_paths(section["train"]),
            .eval = read_paths(section["eval"]),
            .holdout = read_holdout(section["holdout"]),
            .label = section["label"].texts()};
  for (const Setting& list : section["lists"].entries()) data.lists[list.key()] = list.character();

  data.int64_features = section["int64_features"].texts();

  CsvOptions& table = data.table;
  if (section["format"]) table.format = section["format"].choose(kTableFormats).second;
  if (const Setting encoding = section["encoding"]) {
    table.encoding = encoding.text();
    encoding.blame([&] { return Transcoder(table.encoding); });
  }
  table.names = section["names"].texts();
  if (section["delimiter"]) table.delimiter = section["delimiter"].character();
  table.skip_rows = section["skip_rows"].maybe_integer(0).value_or(0);
  if (section["na_values"]) table.na_values = section["na_values"].texts();
  for (const Setting& field : section["replace"].entries()) {
    for (const Setting& cell : field.entries()) table.replace[field.key()][cell.key()] = cell ? cell.text() : "";
  }
  for (const Setting& type : section["types"].entries()) {
    if (type) table.types[type.key()] = type.choose(kCellTypes).second;
    if (data.lists.contains(type.key()) && data.type(type.key()) == CellType::kText) {
      type.refuse("is text, whose items are its words. Remove the field from data.lists.");
    }
  }
  if (section["decimal"]) table.decimal = read_decimal(section["decimal"]);
  if (section["date_order"]) table.date_order = section["date_order"].choose(kDateOrders).second;
  table.max_bad_rows = section["max_bad_rows"].maybe_integer(0).value_or(0);
  return data;
}

bool overrides_layout(const Names& overrides) {
  return std::ranges::any_of(overrides, [](std::string_view assignment) {
    return std::ranges::any_of(
        std::array{"data=", "data.names", "data.skip_rows", "data.delimiter", "data.encoding", "data.format"},
        [&](const char* key) { return assignment.starts_with(key); });
  });
}

}  // namespace reckon::job
