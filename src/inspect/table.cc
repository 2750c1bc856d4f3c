#include <memory>
#include <ranges>

#include "base/messages.h"
#include "data/csv_decoder.h"
#include "data/csv_fields.h"
#include "formats/lines.h"
#include "formats/numbers.h"
#include "inspect/kinds.h"

namespace reckon::inspect {
namespace {

constexpr size_t kLongestCountedHeader = 64 << 10;

struct ColumnTally {
  DType dtype = DType::kInt64;
  int64_t missing = 0;
  int64_t texts = 0;       // Cells that are no numbers.
  std::string first_text;  // For a notice: its place, and itself.

  void add(std::string_view cell, const TableReader& table) {
    dtype = widen_to_hold(dtype, cell);
    if (dtype == DType::kString && !parse_float(cell) && texts++ == 0) {
      first_text = fmt::format("{}:{}: {}", table.path(), table.line(), quote(cell));
    }
  }
};

// The names in a header such as "400,9,CRIM,ZN,...", which TF's tutorials start with counts of rows and features.
std::vector<std::string> names_after_counts(const std::string& path) {
  ByteReader file(path, std::nullopt, [](std::string_view start) { return detect_text_compression(start); });
  const std::string_view start = file.peek(kLongestCountedHeader), line = start.substr(0, start.find_first_of("\r\n"));
  std::vector<std::string> cells;
  for (const auto cell : std::views::split(line, ',')) cells.emplace_back(cell.begin(), cell.end());
  if (cells.size() < 3 || !parse_integer(cells[0]) || parse_float(cells[2])) return {};
  const int64_t features = parse_integer(cells[1]).value_or(-1), names = std::ssize(cells) - 2;
  if (features != names && features != names - 1) return {};  // The label may be there too.
  return {cells.begin() + 2, cells.end()};
}

// A job can be told how to read such a header, but this command has no options.
std::unique_ptr<TableReader> open_table(const std::string& path) {
  try {
    return std::make_unique<TableReader>(path, TableReader::Options{.may_lack_header = true});
  } catch (const InvalidArgument&) {
    const std::vector<std::string> names = names_after_counts(path);
    if (names.empty()) throw;
    notice("{}:1: The header starts with two counts. In a job, set data.skip_rows to 1 and data.names to [{}].", path,
           list_names(names, names.size()));
    return std::make_unique<TableReader>(path, TableReader::Options{.layout = {.names = names, .skip_rows = 1}});
  }
}

}  // namespace

Description describe_table(const std::string& path) {
  const std::unique_ptr<TableReader> reader = open_table(path);
  TableReader& table = *reader;
  const CsvOptions defaults;
  const MissingValues missing(defaults.na_values);
  std::vector<ColumnTally> columns(table.names().size());
  int64_t rows = 0;
  for (; table.next(); ++rows) {
    const std::span<const std::string_view> cells = table.cells();
    for (size_t i = 0; i < columns.size(); ++i) {
      if (missing.contains(cells[i])) {
        ++columns[i].missing;
      } else {
        columns[i].add(cells[i], table);
      }
    }
  }

  Descriptions fields;
  fields.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    const ColumnTally& column = columns[i];
    if (const int64_t values = rows - column.missing; column.texts > 0 && 2 * column.texts <= values) {
      notice("{} makes the field {} a string, though {} of its {} values are numbers.", column.first_text,
             quote(table.names()[i]), values - column.texts, values);
    }
    const std::string type(column.missing == rows ? "none" : format_as(column.dtype));
    fields.push_back({{"name", table.names()[i]}, {"type", type}, {"missing", column.missing}});
  }
  return {{"kind", "table"}, {"rows", rows}, {"fields", std::move(fields)}};
}

}  // namespace reckon::inspect
