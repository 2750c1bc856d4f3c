// Reads Parquet through Arrow, on the caller's thread. Memory holds a page of each column that is read, and one batch.
#include <arrow/array.h>
#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "formats/table/parquet_file.h"
#include "parquet/spellers.h"

namespace reckon {
namespace {

constexpr int64_t kMostBatchRows = 1024;
constexpr int64_t kBatchBytes = 4 << 20;
constexpr int64_t kStreamBytes = 64 << 10;

class ArrowFile : public ParquetFile {
 public:
  ArrowFile(const std::string& path, std::string name) : name_(std::move(name)) {
    // Arrow's own allocator keeps what it has freed.
    arrow::MemoryPool* pool = arrow::system_memory_pool();
    parquet::ReaderProperties pages(pool);
    pages.enable_buffered_stream();
    pages.set_buffer_size(kStreamBytes);
    pages.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrays(/*use_threads=*/false);
    arrays.set_pre_buffer(false);
    arrays.set_arrow_extensions_enabled(true);
    parquet::arrow::FileReaderBuilder builder;
    expect(builder.Open(take(arrow::io::ReadableFile::Open(path, pool)), pages));
    metadata_ = builder.raw_reader()->metadata();
    // Spark's timestamps reach the year 9999, and nanoseconds do not. Arrow's own, before 1970, read back only as
    // those.
    const bool is_arrows = metadata_->created_by().starts_with("parquet-cpp");
    arrays.set_coerce_int96_timestamp_unit(is_arrows ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO);
    reader_ = take(builder.memory_pool(pool)->properties(arrays)->Build());
    for (int group = 0; group < metadata_->num_row_groups(); ++group) rows_ += metadata_->RowGroup(group)->num_rows();
  }

  [[nodiscard]] std::vector<Column> columns() const override {
    std::vector<Column> columns;
    for (const parquet::arrow::SchemaField& column : reader_->manifest().schema_fields) {
      const arrow::Result<std::shared_ptr<arrow::Array>> empty = arrow::MakeArrayOfNull(column.field->type(), 0);
      const Speller speller = empty.ok() ? speller_for(*empty) : Speller();
      columns.push_back({{.name = column.field->name(), .is_list = speller.is_list, .is_typed = speller.is_typed},
                         speller.spell ? "" : column.field->type()->ToString()});
    }
    return columns;
  }

  [[nodiscard]] int64_t rows() const override { return rows_; }

  void start(std::span<const size_t> columns, int64_t row) override {
    columns_.assign(columns.begin(), columns.end());
    batches_.reset();
    batch_rows_ = 0;
    for (group_ = 0; group_ < metadata_->num_row_groups(); ++group_) {
      const int64_t rows = metadata_->RowGroup(group_)->num_rows();
      if (row < rows) break;
      row -= rows;
    }
    next_row_ = row;
  }

  void read(StoredRow& row) override {
    while (next_row_ >= batch_rows_) {
      next_row_ -= batch_rows_;
      batch_rows_ = read_batch();
    }
    for (size_t i = 0; i < columns_.size(); ++i) {
      StoredCell& cell = row[columns_[i]];
      cell.clear();
      spellers_[i].spell(next_row_, cell);
    }
    ++next_row_;
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const {
    fail<DataLoss>(
        "{} is a Parquet file that is cut short, damaged or encrypted. Copy or write it again. Arrow says: {}", name_,
        quote(reason));
  }

  void expect(const arrow::Status& status) const {
    if (!status.ok()) refuse(status.message());
  }

  template <class T>
  [[nodiscard]] T take(arrow::Result<T> result) const {
    expect(result.status());
    return std::move(result).ValueUnsafe();
  }

  void open_group() {
    if (group_ == metadata_->num_row_groups()) refuse("Rows are missing.");
    const std::unique_ptr<parquet::RowGroupMetaData> group = metadata_->RowGroup(group_);
    std::vector<int> leaves;
    int64_t bytes = 1;
    for (const size_t column : columns_) {
      const parquet::arrow::SchemaField* field = &reader_->manifest().schema_fields[column];
      while (!field->is_leaf()) field = &field->children.front();
      leaves.push_back(field->column_index);
      bytes += group->ColumnChunk(field->column_index)->total_uncompressed_size();
    }
    const double rows = static_cast<double>(group->num_rows()) * kBatchBytes / static_cast<double>(bytes);
    reader_->set_batch_size(static_cast<int64_t>(std::clamp<double>(rows, 1, kMostBatchRows)));
    batches_ = take(reader_->GetRecordBatchReader({group_++}, leaves));
  }

  // Returns its rows, which are none at the end of a row group.
  int64_t read_batch() try {
    if (!batches_) open_group();
    spellers_.clear();
    const std::shared_ptr<arrow::RecordBatch> batch = take(batches_->Next());
    if (!batch) {
      batches_.reset();
      return 0;
    }
    expect(batch->Validate());
    for (const std::shared_ptr<arrow::Array>& array : batch->columns()) spellers_.push_back(speller_for(array));
    return batch->num_rows();
  } catch (const parquet::ParquetException& error) {
    refuse(error.what());
  }

  std::string name_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  int64_t rows_ = 0;

  std::vector<size_t> columns_;
  int group_ = 0;  // The next to open.
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::vector<Speller> spellers_;
  int64_t batch_rows_ = 0;
  int64_t next_row_ = 0;  // From the start of the batch.
};

}  // namespace

ParquetFile* reckon_open_parquet(const char* path, const char* name) { return new ArrowFile(path, name); }

}  // namespace reckon
