// Delimited text, through each reader of it.
#include <array>
#include <ranges>

#include "formats/table_reader.h"
#include "fuzz/target.h"
#include "inspect/description.h"
#include "reckon/base/errors.h"
#include "reckon/data/csv.h"
#include "reckon/ops/array.h"
#include "reckon/ops/parsing.h"
#include "support/scratch.h"

namespace reckon::fuzz {
namespace {

using Row = std::vector<std::string>;

std::string as_file(std::string_view text) {
  static const Scratch folder;
  return folder.write("table.csv", text);
}

// Nothing for a malformed row, after which a reader goes on.
std::optional<Row> next_row(TableReader& reader) {
  try {
    return reader.next() ? Row(reader.cells().begin(), reader.cells().end()) : Row();
  } catch (const InvalidArgument&) {
    return std::nullopt;
  }
}

void read_cells(std::string_view text) {
  constexpr int kMostRows = 200;
  TableReader reader(as_file(text), {.wanted = {"price"}, .may_lack_header = true});
  std::vector<std::pair<TableReader::Position, Row>> rows;
  for (int i = 0; i < kMostRows; ++i) {
    const TableReader::Position position = reader.position();
    const std::optional<Row> row = next_row(reader);
    if (!row) continue;
    if (row->empty()) break;
    require(row->size() == reader.names().size(), "a row has a cell for each field");
    rows.emplace_back(position, *row);
  }
  if (rows.empty()) return;
  const std::unique_ptr<TableReader> again = reader.reopen();
  const auto& [position, row] = rows[rows.size() / 2];
  again->seek(position);
  require(next_row(*again) == row, "a position leads back to its row");
}

void read_batches(std::string_view text, const CsvOptions& options) {
  for (const Nest& batch : csv_dataset(as_file(text), options).batch(4)) std::ignore = batch;
}

void read_inferred_fields(std::string_view text) { read_batches(text, {}); }

void read_declared_fields(std::string_view text) {
  read_batches(text, {.fields = {{"member"},
                                 {"joined", DType::kFloat64},
                                 {.name = "visits", .dtype = DType::kInt64, .separator = '|'},
                                 {"review", DType::kString},
                                 {.name = "size", .dtype = DType::kString, .shortens_numbers = true},
                                 {"price"},
                                 {.name = "prices", .source = "price", .separator = '|', .size = 1},
                                 {"churned", DType::kInt32}},
                      .label = "churned",
                      .replace = {{"member", {{"maybe", "no"}}}},
                      .max_bad_rows = 3,
                      .types = {{"member", CellType::kBoolean},
                                {"joined", CellType::kDate},
                                {"visits", CellType::kDate},
                                {"review", CellType::kText},
                                {"churned", CellType::kBoolean}}});
}

void profile_fields(std::string_view text) { inspect::describe(as_file(text)); }

void decode_lines(std::string_view text) {
  const Tensors defaults{no_default(DType::kInt64), 0, 0.5, constant<double>({1}), "none"};
  for (const auto line : std::views::split(text, '\n')) {
    const Tensor record = std::string(line.begin(), line.end());
    decode_csv(record, defaults, {.na_value = "?"});
    decode_csv(record, {0, 0.5}, {.use_quote_delim = false, .select_cols = {1, 2}});
  }
}

constexpr std::array kTextReaders{read_cells, read_inferred_fields, profile_fields, read_declared_fields, decode_lines};

Inputs tables() {
  using namespace std::string_literals;
  const std::string typed = source_file("tests/job/every_type/table.csv");
  Inputs inputs = with_each_choice(
      3, {typed, "Sales by town\n\ntown;price;day\nK\xF6ln;1.234,50;31.01.2024\nUlm;7,25;01.02.2024\n\nSource: us\n",
          "\xEF\xBB\xBFsep=|\r\n\"a\"|price\r\n\"x \"\"y\"\"\r\nz\"|$1,000.50\r\nw|(5%)\r\n",
          "\xFF\xFE"
          "a\0\t\0b\0\n\0"
          "1\0\t\0\xE9\0\n\0"s,
          ",a,a\n0,1,2\n1,3,4\n"});
  inputs.push_back('\3' + typed);
  inputs.emplace_back("\4-7, 2 ,0x1F,1e-3,\"a \"\"b\"\"\"\n1,,,?,");
  return inputs;
}

}  // namespace

const Target kCsv{"csv", tables, [](std::string_view input) {
                    const auto read = kTextReaders[take_choice(input, kTextReaders.size())];
                    read(input);
                  }};

}  // namespace reckon::fuzz
