#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "base/modules.h"
#include "base/pipes.h"
#include "formats/table/field_names.h"
#include "formats/table/parquet_file.h"

namespace reckon {
namespace {

constexpr OptionalModule kParquetModule{"parquet", "Build it where Arrow is installed, or convert the file to CSV."};

class ParquetRows : public TableRows {
 public:
  ParquetRows(ByteReader& bytes, const TableReader::Options& options) : path_(bytes.path()) {
    auto* open_file =
        kParquetModule.entry<decltype(reckon_open_parquet)>("reckon_open_parquet", path_ + " is a Parquet file");
    // The list of a file's columns is at its end.
    if (!bytes.size()) {
      spool_.emplace();
      for (std::string_view block; !(block = bytes.peek(1)).empty(); bytes.take(block.size())) spool_->write(block);
    }
    file_.reset(open_file((spool_ ? spool_->path() : path_).c_str(), path_.c_str()));
    choose_columns(options);
    row_ = StoredRow(facts_.fields.size());
    facts_.estimated_rows = static_cast<double>(file_->rows());
    start(0);
    facts_.first_rows = copy_first_rows([&] { return read(); });
    start(0);
  }

  std::optional<Row> next() override { return read(); }

  [[nodiscard]] TableReader::Position position() const override { return {line_, line_ + 1}; }

  void seek(const TableReader::Position& position) override {
    if (position.offset > file_->rows()) refuse_shorter_table(path_);
    start(position.offset);
  }

 private:
  void choose_columns(const TableReader::Options& options) {
    const std::vector<ParquetFile::Column> columns = file_->columns();
    const NameSet wanted(options.wanted);
    for (const ParquetFile::Column& column : columns) {
      Field& field = facts_.fields.emplace_back(column.field);
      // That is how pandas stores an unnamed index.
      field.is_index = field.name.starts_with("__index_level_");
    }
    for (const size_t index : fields_to_read(facts_.fields, options)) {
      const auto& [field, type] = columns[index];
      if (type.empty()) {
        read_.push_back(index);
      } else if (wanted.contains(field.name)) {
        fail("{}: The field {} has the type {}, and only plain values and lists of them are read. Flatten it.", path_,
             quote(field.name), quote(type));
      } else if (options.notices && !options.reads_only_wanted) {
        notice("{}: The field {} counts as empty, since it has the nested type {}.", path_, quote(field.name),
               quote(type));
      }
    }
  }

  void start(int64_t row) { file_->start(read_, line_ = row); }

  std::optional<Row> read() {
    if (line_ == file_->rows()) return std::nullopt;
    file_->read(row_);
    ++line_;
    return row_.finish(read_, facts_.fields);
  }

  std::string path_;
  std::optional<Spool> spool_;
  std::unique_ptr<ParquetFile> file_;
  std::vector<size_t> read_;
  StoredRow row_;
};

}  // namespace

std::unique_ptr<TableRows> open_parquet_rows(std::unique_ptr<ByteReader> file, const TableReader::Options& options) {
  return std::make_unique<ParquetRows>(*file, options);
}

}  // namespace reckon
