#include "formats/table/stored_row.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "formats/table/field_names.h"
#include "formats/utf8.h"

namespace reckon {

void StoredCell::clear() {
  text_.clear();
  ends_.clear();
}

void StoredCell::add(std::string_view text) {
  if (!ends_.empty()) text_ += '|';
  text_ += without_padding(text);
  ends_.push_back(text_.size());
}

template <class Number>
void StoredCell::add_number(Number number) {
  if (std::isnan(number)) return add("");
  std::array<char, 32> digits;
  char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  if constexpr (std::floating_point<Number>) {
    // 1e+06 is shorter than 1000000, but does not read as a whole number.
    if (std::abs(number) >= 1e5 && std::abs(number) < 1e16) {
      end = std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr;
    }
  }
  add({digits.data(), end});
}

void StoredCell::add(float number) { add_number(number); }

void StoredCell::add(double number) { add_number(number); }

void StoredCell::add(int64_t number) { add_number(number); }

void StoredCell::add(uint64_t number) { add_number(number); }

TableRows::Row StoredRow::finish(std::span<const size_t> read, std::span<const TableRows::Field> fields) {
  for (const size_t field : read) {
    StoredCell& cell = stored_[field];
    cells_[field] = cell.text_;
    cell.items_.clear();
    if (fields[field].is_list || cell.ends_.size() > 1) {
      for (size_t start = 0; const size_t end : cell.ends_) {
        cell.items_.push_back(cells_[field].substr(start, end - start));
        start = end + 1;
      }
    }
    items_[field] = cell.items_;
  }
  return {cells_, items_};
}

std::vector<std::vector<std::string>> copy_first_rows(FunctionRef<std::optional<TableRows::Row>()> next) {
  std::vector<std::vector<std::string>> rows;
  for (size_t bytes = 0; rows.size() < kFirstRows && bytes < kFirstBytes;) {
    const std::optional<TableRows::Row> row = next();
    if (!row) break;
    for (const std::string& cell : rows.emplace_back(row->cells.begin(), row->cells.end())) bytes += cell.size() + 1;
  }
  return rows;
}

std::vector<size_t> fields_to_read(std::span<const TableRows::Field> fields, const TableReader::Options& options) {
  const NameSet wanted(options.wanted);
  std::vector<std::string> names;
  std::ranges::transform(fields, std::back_inserter(names), &TableRows::Field::name);
  // A name that the file lacks may be one that TableReader makes up.
  const bool reads_all = !options.reads_only_wanted || count_names(options.wanted, names) < options.wanted.size();
  std::vector<size_t> read;
  for (size_t i = 0; i < names.size(); ++i) {
    if (reads_all || wanted.contains(names[i])) read.push_back(i);
  }
  return read;
}

}  // namespace reckon
