#include "reckon/data/csv.h"

#include "base/files.h"
#include "base/fingerprint.h"
#include "base/pipes.h"
#include "data/csv_decoder.h"
#include "data/csv_fields.h"
#include "data/holdout.h"
#include "data/row_watcher.h"
#include "data/shares.h"
#include "data/stage.h"

namespace reckon {
namespace {

constexpr int64_t kBadRowsToShow = 5;

class CsvCursor : public Cursor {
 public:
  CsvCursor(const std::vector<std::string>& paths, const CsvOptions& options, const Types& types, RowWatcher* watcher)
      : paths_(paths),
        options_(options),
        types_(types),
        watcher_(watcher),
        split_(options.holdout),
        was_opened_(paths.size()) {
    for (const std::string& path : paths) {
      signature_ = fingerprint_cat64(fingerprint_cat64(signature_, fingerprint64(base_name(path))), file_size(path));
      if (is_pipe(path)) pipe_ = &path;
    }
    if (split_.is_split()) {
      const auto& [fraction, seed, reads_held_rows] = options.holdout;
      signature_ =
          fingerprint_cat64(signature_, fingerprint64(fmt::format("{} {} {}", fraction, seed, reads_held_rows)));
    }
  }

  ~CsvCursor() override { report(); }

  void rewind(const Pass& pass) override {
    close();
    share_ = pass.table_share;
    if (share_.count > 1 && pipe_ != nullptr) {
      fail("{} is a pipe, and each of the {} trainers has to read the table. Save it as a file.", *pipe_, share_.count);
    }
    file_ = bad_rows_ = unlabelled_rows_ = other_rows_ = rows_ = 0;
  }

  bool next(Record& out) override {
    while (file_ < std::ssize(paths_)) {
      if (!table_) open();
      try {
        if (!table_->next()) {
          close();
          ++file_;
        } else if (!split_.reads(rows_ + bad_rows_ + unlabelled_rows_ + other_rows_)) {
          ++other_rows_;
        } else if (take_row(out)) {
          return true;
        }
      } catch (const AmbiguousCell&) {
        throw;
      } catch (const InvalidArgument& error) {
        skip_or_throw(error);
      }
    }
    if (rows_ == 0) refuse_empty();
    if (!speaks()) return false;
    report();
    has_reported_ = true;
    if (watcher_ != nullptr) watcher_->end_pass();
    return false;
  }

  void save(Position& out) const override {
    const TableReader::Position place = table_ ? table_->position() : TableReader::Position();
    out.insert(out.end(), {kCsvTag, static_cast<int64_t>(signature_), file_, place.offset, place.line, rows_, bad_rows_,
                           unlabelled_rows_});
    if (split_.is_split()) out.push_back(other_rows_);
  }

  void restore(PositionReader& position) override {
    position.expect(kCsvTag);
    position.expect(static_cast<int64_t>(signature_));
    file_ = position.next();
    const TableReader::Position place{position.next(), position.next()};
    for (int64_t* count : {&rows_, &bad_rows_, &unlabelled_rows_}) *count = position.next();
    if (split_.is_split()) other_rows_ = position.next();
    if (place.offset == 0) return;
    open();
    try {
      table_->seek(place);
    } catch (const Error&) {
      throw InputChanged();
    }
  }

 private:
  // Of several shares, the first tells what is amiss in the whole table.
  [[nodiscard]] bool speaks() const { return share_.index == 0; }

  // False for a row that has no label, or is another share's. A bad value is found only by a share that decodes it, and
  // the others count that row as good. So the sum of the two counts is what they agree on.
  bool take_row(Record& out) {
    const bool is_own =
        share_.count == 1 || share_.in_step || owner_of_row(rows_ + bad_rows_, share_.count) == share_.index;
    const bool is_watched = speaks() && watcher_ != nullptr && watcher_->is_due(rows_);
    const bool decodes = is_own || is_watched || (speaks() && options_.max_bad_rows > 0);
    if (decodes ? !decoder_->decode(out.fill_packed()) : decoder_->lacks_label()) {
      ++unlabelled_rows_;
      return false;
    }
    if (is_watched) show(out);
    ++rows_;
    return is_own;
  }

  void open() {
    const bool is_first_time = !was_opened_.at(file_) && speaks();
    if (is_first_time) was_opened_[file_] = true;
    last_error_.clear();
    auto table = std::make_unique<TableReader>(paths_[file_], reader_options(options_, is_first_time));
    if (!table->names().empty()) decoder_.emplace(options_, *table, is_first_time);
    table_ = std::move(table);
  }

  void close() {
    decoder_.reset();
    table_.reset();
  }

  // A copy, since the row travels on packed.
  void show(Record& row) {
    shown_.fill_packed() = row.packed(types_);
    watcher_->see({rows_, *table_, *decoder_, options_, shown_.values(types_)});
  }

  // A reader that cannot get past a row throws the same error again.
  void skip_or_throw(const InvalidArgument& error) {
    if (options_.max_bad_rows == 0 || last_error_ == error.what()) throw error;
    if (++bad_rows_ > options_.max_bad_rows) {
      fail("{} That makes more bad rows than max_bad_rows, {}.", error.what(), options_.max_bad_rows);
    }
    last_error_ = error.what();
    if (speaks() && !has_reported_ && bad_rows_ <= kBadRowsToShow) notice("Skipped a bad row. {}", error.what());
  }

  [[nodiscard]] std::string files() const {
    return paths_.size() == 1 ? paths_[0] : fmt::format("{} and {} more files", paths_[0], paths_.size() - 1);
  }

  [[noreturn]] void refuse_empty() {
    has_reported_ = true;
    if (unlabelled_rows_ > 0) {
      fail("{}: there are no rows with a label; {} is missing in all {}. Check label and na_values.", files(),
           quote(options_.label), unlabelled_rows_);
    }
    if (other_rows_ > 0) {
      fail(
          "{}: too few rows to hold back {} of them and leave both parts some. Give it more rows, or a table to "
          "evaluate on.",
          files(), options_.holdout.fraction);
    }
    fail("{}: the input is empty; there are no {}rows of data. Check the path and skip_rows.", files(),
         bad_rows_ > 0 ? "good " : "");
  }

  // Once: at the end of the first pass, or when reading stops before that.
  void report() const {
    if (has_reported_ || !speaks()) return;
    if (unlabelled_rows_ > 0) {
      notice("{}: left out {} row{} without a label.", files(), unlabelled_rows_, unlabelled_rows_ == 1 ? "" : "s");
    }
    if (bad_rows_ > kBadRowsToShow && bad_rows_ <= options_.max_bad_rows) {
      notice("{}: skipped {} bad rows in all.", files(), bad_rows_);
    }
  }

  const std::vector<std::string>& paths_;
  const CsvOptions& options_;
  const Types& types_;
  RowWatcher* watcher_;
  Record shown_;
  RowSplit split_;
  InputShare share_;
  uint64_t signature_ = 0;  // Of the files' names and sizes, so that an offset is never used on other files.
  const std::string* pipe_ = nullptr;
  std::vector<bool> was_opened_;
  bool has_reported_ = false;
  std::string last_error_;

  std::unique_ptr<TableReader> table_;
  std::optional<CsvDecoder> decoder_;
  int64_t file_ = 0;
  int64_t rows_ = 0;
  int64_t bad_rows_ = 0;
  int64_t unlabelled_rows_ = 0;
  int64_t other_rows_ = 0;  // In the other part of the holdout's split.
};

class CsvStage : public Stage {
 public:
  CsvStage(Nest structure, std::vector<std::string> paths, CsvOptions options, std::shared_ptr<RowWatcher> watcher)
      : Stage(std::move(structure)),
        paths_(std::move(paths)),
        options_(std::move(options)),
        watcher_(std::move(watcher)) {}
  [[nodiscard]] std::unique_ptr<Cursor> open() const override {
    return std::make_unique<Timed<CsvCursor>>(stage_activity("csv_dataset"), paths_, options_, types(), watcher_.get());
  }

 private:
  std::vector<std::string> paths_;
  CsvOptions options_;
  std::shared_ptr<RowWatcher> watcher_;
};

}  // namespace

Dataset csv_dataset(const std::vector<std::string>& patterns, const CsvOptions& options,
                    std::shared_ptr<RowWatcher> watcher) {
  if (patterns.empty()) fail("csv_dataset needs at least one path.");
  if (options.skip_rows < 0 || options.max_bad_rows < 0) fail("skip_rows and max_bad_rows cannot be negative.");
  if (!(options.holdout.fraction >= 0 && options.holdout.fraction < 1)) {
    fail("The holdout's fraction is {}; it must be in [0, 1).", options.holdout.fraction);
  }
  if (options.decimal && options.decimal != '.' && options.decimal != ',') fail("decimal must be '.' or ','.");
  std::vector<std::string> paths;
  for (const std::string& pattern : patterns) {
    const std::vector<std::string> matches = glob_files(pattern);
    paths.insert(paths.end(), matches.begin(), matches.end());
  }
  CsvOptions settled = options;
  Nest structure = settle_fields(paths[0], settled);
  return Dataset(
      std::make_shared<CsvStage>(std::move(structure), std::move(paths), std::move(settled), std::move(watcher)));
}

Dataset csv_dataset(const std::vector<std::string>& patterns, const CsvOptions& options) {
  return csv_dataset(patterns, options, nullptr);
}

Dataset csv_dataset(const std::string& pattern, const CsvOptions& options) {
  return csv_dataset(std::vector{pattern}, options);
}

}  // namespace reckon
