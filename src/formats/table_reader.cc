#include "formats/table_reader.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/messages.h"
#include "formats/table/delimiter.h"
#include "formats/table/doubts.h"
#include "formats/table/field_names.h"
#include "formats/table/head.h"
#include "formats/table/row_splitter.h"

namespace reckon {
namespace {

constexpr size_t kFewestSampleRows = 20;
constexpr size_t kFirstRows = 1000;

void check_layout(const TableLayout& layout) {
  if (layout.skip_rows < 0) fail("data.skip_rows is {}; it must be 0 or more.", layout.skip_rows);
  const char delimiter = layout.delimiter.value_or(',');
  if (delimiter == '"' || delimiter == '\n' || delimiter == '\r' || static_cast<signed char>(delimiter) <= 0) {
    fail("data.delimiter cannot be {}. Use an ASCII character that is no quote or line end.", quote({&delimiter, 1}));
  }
}

}  // namespace

class TableReader::Impl {
 public:
  Impl(std::string path, const Options& options)
      : window_(std::move(path)),
        names_(options.layout.names),
        names_are_given_(!names_.empty()),
        notices_(options.notices) {
    check_layout(options.layout);
    if (notices_) doubt_encoding(window_);
    const std::optional<char> declared = take_separator_line(window_);
    skip_lines(options.layout.skip_rows);
    const std::optional<char> delimiter = options.layout.delimiter ? options.layout.delimiter : declared;
    Sample sample = sample_rows(window_, delimiter, options);
    while (sample.body().size() < kFewestSampleRows && window_.extend()) {
      sample = sample_rows(window_, delimiter, options);
    }
    delimiter_ = sample.delimiter();
    splitter_ = RowSplitter(delimiter_);
    if (!sample.rows().empty()) {
      pass_head(sample, options);
    } else if (!names_are_given_ && read_row()) {
      fail("{}:{}: The table starts too far down. Set data.skip_rows to {}.", this->path(), line_, line_ - 1);
    }
    first_row_ = position();
    copy_first_rows();
    if (options.keeps_empty_rows) empty_row_.resize(names_.size());
  }

  [[nodiscard]] const std::string& path() const { return window_.path(); }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
  [[nodiscard]] int64_t line() const { return line_; }
  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] const std::vector<std::vector<std::string>>& first_rows() const { return first_rows_; }
  [[nodiscard]] Position position() const { return {window_.offset(), window_.line()}; }

  void seek(const Position& position) {
    const Position& target = position.offset < first_row_.offset ? first_row_ : position;
    cells_ = {};
    next_value_ = -1;
    window_.seek(target.offset, target.line);
  }

  bool next() {
    cells_ = {};
    while (read_row()) {
      const std::span<const std::string_view> row = is_empty_row_ ? empty_row_ : splitter_.cells();
      if (row.size() != names_.size()) check_width(row);
      if (skips_headers_ && is_header(row)) continue;
      if (notices_ && window_.is_all()) doubt_last_row(window_, row[0], line_);
      cells_ = row.first(names_.size());
      return true;
    }
    return false;
  }

 private:
  void skip_lines(int64_t last) {
    while (window_.line() <= last) {
      if (const size_t size = line_size(window_.text(), window_.is_all()); size > 0) {
        window_.pass(size, 1);
      } else if (window_.is_all()) {
        return;
      } else if (!window_.extend()) {
        refuse_row(RowStatus::kIncomplete);
      }
    }
  }

  void pass_head(const Sample& sample, const Options& options) {
    TableHead head = names_are_given_ ? find_first_row(sample, options, path()) : find_header(sample, options, path());
    names_ = std::move(head.names);
    // A row of numbers, or the value of a lone column, may equal the header by chance.
    skips_headers_ = names_.size() > 1 ? !std::ranges::all_of(names_, looks_like_number)
                                       : sample.count_numbers(sample.rows().back()).expected > 0;

    const SampleRow &top = sample.rows().front(), &first = sample.rows()[head.titles];
    if (notices_ && head.titles > 0) {
      notice("{}:{}: Skipped {} above the table: {}.", path(), top.line,
             head.titles == 1 ? "a title line" : fmt::format("{} title lines", head.titles),
             quote(top.text.substr(0, top.text.find_first_of("\r\n"))));
    }
    if (notices_ && head.has_header && names_are_given_) {
      notice("{}:{}: Took this line as a header, because it spells the names in data.names.", path(), first.line);
    }
    if (notices_) doubt_first_rows(sample, sample.rows().subspan(head.titles + (head.has_header ? 1 : 0)), path());
    window_.pass(first.text.data() - window_.text().data(), first.line - window_.line());
    if (head.has_header) read_row();
  }

  void copy_first_rows() {
    for (std::string_view text = window_.text(); !text.empty() && first_rows_.size() < kFirstRows;) {
      const RowStatus status = splitter_.split(text, window_.is_all());
      if (status != RowStatus::kWhole && status != RowStatus::kTextAfterQuote) return;
      const std::span<const std::string_view> row = splitter_.cells();
      if (status == RowStatus::kWhole && row.size() >= names_.size() && !splitter_.is_blank()) {
        first_rows_.emplace_back(row.begin(), row.begin() + std::ssize(names_));
      }
      text.remove_prefix(splitter_.size());
    }
  }

  // Splits the next row that is not blank.
  bool read_row() {
    while (!window_.text().empty() || !window_.is_all()) {
      const RowStatus status = splitter_.split(window_.text(), window_.is_all());
      line_ = window_.line();
      if (status != RowStatus::kWhole && status != RowStatus::kTextAfterQuote) {
        if (status == RowStatus::kTooManyFields || !window_.extend()) refuse_row(status);
        continue;
      }
      window_.pass(splitter_.size(), 1 + splitter_.inner_lines());
      if (status == RowStatus::kTextAfterQuote) {
        fail("{}:{}: Field {} has text after its closing quote. Close each quote, and double those inside a field.",
             path(), line_ + splitter_.inner_lines(), splitter_.cells().size());
      }
      is_empty_row_ = splitter_.is_blank();
      if (!is_empty_row_ || keeps_empty_row()) return true;
    }
    return false;
  }

  bool keeps_empty_row() {
    if (empty_row_.size() < 2 || splitter_.cells().size() < empty_row_.size()) return false;
    const std::string blank = std::string(" \t\r\n") + delimiter_;
    while (next_value_ < window_.offset()) {
      if (const size_t at = window_.text().find_first_not_of(blank); at != std::string_view::npos) {
        next_value_ = window_.offset() + static_cast<int64_t>(at);
      } else if (!window_.extend()) {
        if (notices_) notice("{}:{}: Skipped the rows of only delimiters from here to the end.", path(), line_);
        empty_row_.clear();
        return false;
      }
    }
    return true;
  }

  // For a row whose end is not known. The window stays before it, so that the error comes again.
  [[noreturn]] void refuse_row(RowStatus status) const {
    if (status == RowStatus::kTooManyFields) {
      fail("{}:{}: The row has more than {} fields, which is the limit. Check the line ends and data.delimiter.",
           path(), window_.line(), kMostFields);
    }
    const std::string limit = fmt::format("{} MiB, the limit for a row", kLongestRow >> 20);
    if (status == RowStatus::kUnclosedQuote) {
      fail("{}:{}: The quote that opens field {} is not closed {}. Close it, or remove it.", path(),
           window_.line() + splitter_.inner_lines(), splitter_.cells().size() + 1,
           window_.is_all() ? "by the end of the file" : "within " + limit);
    }
    fail("{}:{}: The row is longer than {}. Check that the file is a table, with line ends.", path(), window_.line(),
         limit);
  }

  void check_width(std::span<const std::string_view> row) const {
    const bool is_long = row.size() > names_.size();
    if (is_long && std::ranges::all_of(row.subspan(names_.size()), &std::string_view::empty)) return;
    const bool is_first = line_ == first_row_.line;
    fail("{}:{}: The row has {} field{}, but {} {}. {}{}", path(), line_, row.size(), row.size() == 1 ? "" : "s",
         names_are_given_ ? "data.names lists" : "the header has", names_.size(),
         is_long ? "Put quotes around a value that holds the delimiter." : "Give every field, even if it is empty.",
         is_first && names_are_given_ ? fmt::format(" If the line is a title, set data.skip_rows to {}.", line_) : "");
  }

  bool is_header(std::span<const std::string_view> row) {
    if (row[0].size() != names_[0].size() || !std::ranges::equal(row.first(names_.size()), names_, names_alike)) {
      return false;
    }
    if (notices_ && !std::exchange(told_of_headers_, true)) {
      notice("{}:{}: Skipped a repeat of the header, and will skip any others.", path(), line_);
    }
    return true;
  }

  TextWindow window_;
  RowSplitter splitter_;
  std::vector<std::string> names_;
  bool names_are_given_;
  bool notices_;
  bool skips_headers_ = false;
  bool told_of_headers_ = false;
  char delimiter_ = ',';
  std::vector<std::string_view> empty_row_;  // Has cells only if such rows are kept.
  bool is_empty_row_ = false;
  int64_t next_value_ = -1;  // The offset of some text that lies ahead, once that has been looked for.
  Position first_row_;
  std::vector<std::vector<std::string>> first_rows_;
  std::span<const std::string_view> cells_;
  int64_t line_ = 0;
};

TableReader::TableReader(std::string path, const Options& options)
    : impl_(std::make_unique<Impl>(std::move(path), options)), options_(options) {}

TableReader::~TableReader() = default;

const std::string& TableReader::path() const { return impl_->path(); }

const std::vector<std::string>& TableReader::names() const { return impl_->names(); }

std::optional<size_t> TableReader::find(std::string_view name) const {
  std::vector<size_t> exact, alike;
  for (size_t i = 0; i < names().size(); ++i) {
    if (names_alike(names()[i], name)) (names()[i] == name ? exact : alike).push_back(i);
  }
  const std::vector<size_t>& found = exact.empty() ? alike : exact;
  if (found.size() > 1) {
    fail("{}: Fields {} ({}) and {} ({}) both go by the name {}. Rename one, in the header or with data.names.", path(),
         found[0] + 1, quote(names()[found[0]]), found[1] + 1, quote(names()[found[1]]), quote(name));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::optional<char> TableReader::delimiter() const { return impl_->delimiter(); }

bool TableReader::is_list(size_t /*field*/) const { return false; }

bool TableReader::is_typed(size_t /*field*/) const { return false; }

const std::vector<std::vector<std::string>>& TableReader::first_rows() const { return impl_->first_rows(); }

std::span<const std::string_view> TableReader::items(size_t /*field*/) const { return {}; }

bool TableReader::next() { return impl_->next(); }

std::span<const std::string_view> TableReader::cells() const { return impl_->cells(); }

int64_t TableReader::line() const { return impl_->line(); }

TableReader::Position TableReader::position() const { return impl_->position(); }

void TableReader::seek(const Position& position) { impl_->seek(position); }

std::unique_ptr<TableReader> TableReader::reopen() const {
  if (!std::filesystem::is_regular_file(path())) return nullptr;
  Options quiet = options_;
  quiet.notices = false;
  return std::make_unique<TableReader>(path(), quiet);
}

}  // namespace reckon
