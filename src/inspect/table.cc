#include "base/messages.h"
#include "data/csv_decoder.h"
#include "data/csv_fields.h"
#include "formats/numbers.h"
#include "inspect/kinds.h"

namespace reckon::inspect {
namespace {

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

}  // namespace

Description describe_table(const std::string& path) {
  TableReader table(path, {.may_lack_header = true});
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
