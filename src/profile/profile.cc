#include "profile/profile.h"

#include <memory>
#include <ranges>

#include "base/files.h"
#include "base/messages.h"
#include "base/pipes.h"
#include "data/csv_fields.h"
#include "data/holdout.h"
#include "formats/numbers.h"
#include "formats/table/rows.h"
#include "profile/field_tally.h"
#include "profile/leaks.h"

namespace reckon::profile {
namespace {

constexpr size_t kLongestCountedHeader = 64 << 10;
// The fields share the first of these among their sketches, within the other two.
constexpr size_t kCapacityInAll = 64 << 10, kLeastCapacity = 64, kMostCapacity = 1024;

// The names in a header such as "400,9,CRIM,ZN,...", which TF's tutorials start with counts of rows and features.
std::vector<std::string> names_after_counts(const std::string& path) {
  if (is_pipe(path)) return {};
  const std::unique_ptr<ByteReader> file = open_table_bytes(path);
  const std::string_view start = file->peek(kLongestCountedHeader), line = start.substr(0, start.find_first_of("\r\n"));
  std::vector<std::string> cells;
  for (const auto cell : std::views::split(line, ',')) cells.emplace_back(cell.begin(), cell.end());
  if (cells.size() < 3 || !parse_integer(cells[0]) || parse_float(cells[2])) return {};
  const int64_t features = parse_integer(cells[1]).value_or(-1), names = std::ssize(cells) - 2;
  if (features != names && features != names - 1) return {};  // The label may be there too.
  return {cells.begin() + 2, cells.end()};
}

size_t column_named(const TableReader& table, const std::string& name, std::string_view purpose) {
  const std::optional<size_t> column = table.find(name);
  if (!column) fail("{} has no field {}{}. {}", table.path(), quote(name), purpose, suggest(name, table.names()));
  return *column;
}

// In a table that is sorted by its label, the rows' numbers give that away, but nobody takes them for a feature.
bool counts_rows(const Field& field) {
  const Numbers& numbers = field.numbers;
  return field.kind == Kind::kNumber && numbers.are_whole && numbers.are_sorted && field.repeated == 0 &&
         numbers.max - numbers.min < 2 * static_cast<double>(field.values);
}

class Profiler {
 public:
  Profiler(CsvOptions options, const ProfileOptions& how)
      : options_(std::move(options)), how_(how), split_(options_.holdout) {
    options_.fields.clear();
  }

  void read(const std::string& path) {
    const std::unique_ptr<TableReader> table = fields_.empty() ? open_first(path) : open(path);
    if (table->names().empty()) return;
    if (fields_.empty()) make_fields(*table);
    const std::vector<std::optional<size_t>> columns = find_columns(*table);
    FileReading file(*table, options_, how_.notices);
    while (next_good_row(*table)) {
      if (split_.reads(row_number_++)) add_row(file, columns);
    }
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (columns[i]) fields_[i].collect_doubts(file, *columns[i]);
    }
  }

  Table finish() && {
    std::vector<Series> series;
    for (size_t i = 0; i < fields_.size(); ++i) {
      Field& field = result_.fields.emplace_back(fields_[i].describe(result_.rows));
      const bool has_order = !field.separator && !field.numbers.percentiles.empty();
      const size_t column = 2 * i + (has_order ? 0 : 1);
      field.orderliness = measure_orderliness(sample_->evenly(column, has_order));
      if (result_.label) series.push_back(sample_->with_rare_labels(column, has_order));
    }
    if (!result_.label) return std::move(result_);
    const LeakJudge judge(series[*result_.label]);
    for (size_t i = 0; i < series.size(); ++i) {
      if (i == result_.label || counts_rows(result_.fields[i])) continue;
      if (const auto evidence = judge.judge(series[i])) result_.leaks.push_back({fields_[i].name(), *evidence});
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::unique_ptr<TableReader> open(const std::string& path, bool may_lack_header = false) const {
    TableReader::Options options = reader_options(options_, how_.notices);
    options.keeps_empty_rows = false;
    options.may_lack_header = may_lack_header;
    return std::make_unique<TableReader>(path, options);
  }

  std::unique_ptr<TableReader> open_first(const std::string& path) {
    if (!options_.names.empty()) return open(path);
    try {
      std::unique_ptr<TableReader> table = open(path, /*may_lack_header=*/true);
      std::vector<std::string> numbered(table->names().size());
      for (size_t i = 0; i < numbered.size(); ++i) numbered[i] = fmt::format("column_{}", i + 1);
      // A label that goes by its number says that the first row is data, however much it looks like names.
      const bool hides_label = std::ranges::count(numbered, options_.label) > 0 && !table->find(options_.label);
      if (hides_label || table->names() == numbered) {
        result_.names = options_.names = numbered;
        result_.skip_rows = options_.skip_rows;
      }
      return hides_label ? open(path) : std::move(table);
    } catch (const InvalidArgument&) {
      if (options_.skip_rows > 0) throw;
      options_.names = names_after_counts(path);
      if (options_.names.empty()) throw;
    }
    result_.names = options_.names;
    result_.skip_rows = options_.skip_rows = 1;
    if (how_.notices) {
      notice("{}:1: The header starts with two counts. In a job, set data.skip_rows to 1 and data.names to [{}].", path,
             list_names(options_.names, options_.names.size()));
    }
    return open(path);
  }

  void make_fields(const TableReader& table) {
    names_ = table.names();
    std::vector<FieldTally::Rules> rules(names_.size());
    if (!options_.label.empty()) {
      result_.label = column_named(table, options_.label, " to be the label");
      rules[*result_.label].is_label = true;
    }
    for (const auto& [name, type] : options_.types) rules[column_named(table, name, ", which types has")].type = type;
    for (const auto& [name, separator] : how_.lists) {
      rules[column_named(table, name, ", which lists has")].separator = separator;
    }
    for (const auto& [name, replace] : options_.replace) {
      rules[column_named(table, name, ", which replace has")].replace.insert(replace.begin(), replace.end());
    }
    const size_t capacity = std::clamp(kCapacityInAll / names_.size(), kLeastCapacity, kMostCapacity);
    fields_.reserve(names_.size());
    for (size_t i = 0; i < names_.size(); ++i) {
      fields_.emplace_back(names_[i], std::move(rules[i]), i == result_.label ? kMostCapacity : capacity);
    }
    marks_.resize(2 * fields_.size());
    sample_.emplace(marks_.size());
  }

  // A file may lack an unnamed index, and Examples any feature.
  [[nodiscard]] std::vector<std::optional<size_t>> find_columns(const TableReader& table) const {
    std::vector<std::optional<size_t>> columns(names_.size());
    const bool may_lack_features = !is_pipe(table.path()) && table_format(table.path()) == TableFormat::kTFRecord;
    for (size_t i = 0; i < names_.size(); ++i) {
      if (i < table.names().size() && table.names()[i] == names_[i]) {
        columns[i] = i;
      } else if (may_lack_features && i != result_.label) {
        columns[i] = table.find(names_[i]);
      } else if (!names_[i].empty()) {
        columns[i] = column_named(table, names_[i], ", which the first file has");
      }
    }
    return columns;
  }

  bool next_good_row(TableReader& table) {
    for (std::string last_error;; ++row_number_) {
      try {
        return table.next();
      } catch (const InvalidArgument& error) {
        // A reader that cannot get past a row throws the same error again.
        if (options_.max_bad_rows == 0 || std::exchange(last_error, error.what()) == error.what()) throw;
        if (++bad_rows_ > options_.max_bad_rows) {
          fail("{} That makes more bad rows than max_bad_rows, {}.", error.what(), options_.max_bad_rows);
        }
        if (how_.notices && bad_rows_ == 1) notice("Skipped a bad row, the first. {}", error.what());
      }
    }
  }

  void add_row(FileReading& file, const std::vector<std::optional<size_t>>& columns) {
    const std::span<const std::string_view> cells = file.table.cells();
    const std::optional<size_t> label = result_.label;
    if (label && file.missing.contains(fields_[*label].replaced(cells[*columns[*label]]))) return;
    ++result_.rows;
    for (size_t i = 0; i < fields_.size(); ++i) {
      const auto [number, term] = columns[i] ? fields_[i].add(file, *columns[i]) : FieldTally::Marks();
      marks_[2 * i] = number;
      marks_[2 * i + 1] = term;
    }
    for (const std::string_view cell : cells) result_.bytes += std::ssize(cell);
    sample_->add(marks_, !label ? NAN : marks_[2 * *label + (std::isnan(marks_[2 * *label]) ? 1 : 0)]);
  }

  CsvOptions options_;
  const ProfileOptions& how_;
  RowSplit split_;
  std::vector<std::string> names_;
  std::vector<FieldTally> fields_;
  std::vector<double> marks_;  // Those of the current row: each field's number, and then its term.
  std::optional<RowSample> sample_;
  int64_t row_number_ = 0;
  int64_t bad_rows_ = 0;
  Table result_;
};

}  // namespace

Table profile_table(const std::vector<std::string>& patterns, const CsvOptions& options, const ProfileOptions& how) {
  Profiler profiler(options, how);
  for (const std::string& pattern : patterns) {
    for (const std::string& path : glob_files(pattern)) profiler.read(path);
  }
  return std::move(profiler).finish();
}

}  // namespace reckon::profile
