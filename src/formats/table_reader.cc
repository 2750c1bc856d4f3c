#include "formats/table_reader.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <functional>
#include <map>
#include <utility>

#include "base/messages.h"
#include "base/pipes.h"
#include "formats/lines.h"
#include "formats/table/field_names.h"
#include "formats/table/rows.h"
#include "formats/tfrecord.h"

namespace reckon {
namespace {

TableFormat apparent_format(ByteReader& file) {
  const std::string_view start = file.peek(16);
  if (start.starts_with("PAR1\x15")) return TableFormat::kParquet;
  // The upper half of a record's length. No text has that, and a damaged file still does.
  const bool has_length = start.size() >= 8 && start.substr(4, 4) == std::string(4, '\0');
  return has_length ? TableFormat::kTFRecord : TableFormat::kCsv;
}

std::unique_ptr<TableRows> open_rows(const std::string& path, const TableReader::Options& options) {
  std::unique_ptr<ByteReader> file = open_table_bytes(path);
  const TableFormat format = apparent_format(*file);
  if (const TableFormat given = options.layout.format.value_or(format); given != format && !file->peek(1).empty()) {
    constexpr std::array kNames{"csv", "tfrecord", "parquet"};
    fail("{} is not in the format {}, as data.format says, but seems to be {}. Correct that key, or leave it out.",
         path, kNames[static_cast<size_t>(given)], kNames[static_cast<size_t>(format)]);
  }
  if (format == TableFormat::kParquet) return open_parquet_rows(std::move(file), options);
  if (format == TableFormat::kTFRecord) return open_example_rows(std::move(file), options);
  return open_text_rows(std::move(file), options);
}

std::string numbered_name(size_t index) { return fmt::format("column_{}", index + 1); }

std::vector<std::string> distinct_names(std::span<const TableRows::Field> fields) {
  std::map<std::string, int> uses, numbers;
  for (const TableRows::Field& field : fields) ++uses[field.name];
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const TableRows::Field& field : fields) {
    std::string name = field.is_index ? "" : field.name;
    const bool is_index = field.is_index || (name.empty() && (names.empty() || names.back().empty()));
    if (!is_index && (name.empty() || uses[name] > 1)) {
      name = name.empty() ? numbered_name(names.size()) : fmt::format("{}_{}", name, ++numbers[name]);
      while (!uses.emplace(name, 1).second) name += '_';
    }
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

std::unique_ptr<ByteReader> open_table_bytes(std::string path) {
  return std::make_unique<ByteReader>(std::move(path), std::nullopt, [](std::string_view start) {
    return starts_with_tfrecord(start) ? Compression::kNone : detect_text_compression(start);
  });
}

void seek_table_bytes(std::unique_ptr<ByteReader>& file, int64_t offset) {
  if (offset < file->offset()) {
    if (file->is_pipe()) fail_on_file("go back in", file->path(), ESPIPE);
    file = open_table_bytes(file->path());
  }
  if (!file->skip(offset - file->offset())) refuse_shorter_table(file->path());
}

void refuse_shorter_table(const std::string& path) {
  fail<FailedPrecondition>("{} is shorter than when it was last read. Restore it, or read it afresh.", path);
}

TableFormat table_format(const std::string& path) { return apparent_format(*open_table_bytes(path)); }

TableReader::TableReader(std::string path, const Options& options)
    : path_(std::move(path)),
      options_(options),
      rows_(open_rows(path_, options)),
      names_(distinct_names(rows_->facts().fields)) {
  for (size_t i = 0; i < names_.size(); ++i) {
    by_folded_name_.emplace(folded_name(names_[i].empty() ? numbered_name(i) : names_[i]), i);
    by_folded_name_.emplace(folded_name(rows_->facts().fields[i].name), i);
  }
}

TableReader::~TableReader() = default;

std::optional<size_t> TableReader::find(std::string_view name) const {
  const std::string key = folded_name(name);
  std::vector<size_t> found;
  for (auto it = by_folded_name_.lower_bound({key, 0}); it != by_folded_name_.end() && it->first == key; ++it) {
    found.push_back(it->second);
  }
  const auto is_exact = [&](size_t i) { return names_[i] == name || rows_->facts().fields[i].name == name; };
  if (std::ranges::any_of(found, is_exact)) std::erase_if(found, std::not_fn(is_exact));
  if (found.size() > 1) {
    fail("{}: Fields {} and {} both go by the name {}. Call the one that you mean {} or {}, or rename one.", path_,
         found[0] + 1, found[1] + 1, quote(name), quote(names_[found[0]]), quote(names_[found[1]]));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::optional<char> TableReader::delimiter() const { return rows_->facts().delimiter; }

bool TableReader::is_list(size_t field) const { return rows_->facts().fields[field].is_list; }

bool TableReader::is_typed(size_t field) const { return rows_->facts().fields[field].is_typed; }

bool TableReader::is_absent(size_t field) const { return rows_->facts().fields[field].is_absent; }

const std::vector<std::vector<std::string>>& TableReader::first_rows() const { return rows_->facts().first_rows; }

std::optional<double> TableReader::estimated_rows() const { return rows_->facts().estimated_rows; }

bool TableReader::next() {
  cells_ = {};
  const std::optional<TableRows::Row> row = rows_->next();
  if (!row) return false;
  cells_ = row->cells;
  items_ = row->items;
  return true;
}

int64_t TableReader::line() const { return rows_->line(); }

TableReader::Position TableReader::position() const { return rows_->position(); }

void TableReader::seek(const Position& position) {
  cells_ = {};
  rows_->seek(position);
}

std::unique_ptr<TableReader> TableReader::reopen() const {
  if (is_pipe(path_)) return nullptr;
  Options quiet = options_;
  quiet.notices = false;
  return std::make_unique<TableReader>(path_, quiet);
}

}  // namespace reckon
