// The rows of delimited text.
#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "formats/table/field_names.h"
#include "formats/table/footer.h"
#include "formats/table/head.h"
#include "formats/table/legacy_cells.h"
#include "formats/table/row_splitter.h"
#include "formats/table/rows.h"

namespace reckon {
namespace {

constexpr size_t kRowsToCompareFooterWith = 100;

class TextRows : public TableRows {
 public:
  TextRows(std::unique_ptr<ByteReader> file, const TableReader::Options& options)
      : window_(TextSource(std::move(file), options.layout.encoding)),
        layout_(pass_head(window_, options)),
        splitter_(layout_.delimiter),
        blanks_(std::string(" \t\r\n") + layout_.delimiter),
        names_are_given_(!options.layout.names.empty()),
        notices_(options.notices) {
    if (width() == 0 && read_row()) {
      fail("{}:{}: The table starts too far down. Set data.skip_rows to {}.", path(), line_, line_ - 1);
    }
    first_row_ = {window_.offset(), window_.line()};
    if (options.keeps_empty_rows) empty_row_.resize(width());
    gather_facts();
  }

  std::optional<Row> next() override {
    while (read_row()) {
      std::span<const std::string_view> row = is_empty_row_ ? empty_row_ : splitter_.cells();
      if (window_.has_legacy_text()) [[unlikely]] {
        row = convert(row);
      }
      if (row.size() != width()) check_width(row);
      if (!is_header(row)) return Row{row.first(width())};
    }
    return std::nullopt;
  }

  [[nodiscard]] TableReader::Position position() const override { return {window_.offset(), window_.line()}; }

  void seek(const TableReader::Position& position) override {
    const TableReader::Position& target = position.offset < first_row_.offset ? first_row_ : position;
    next_value_ = -1;
    next_look_ahead_ = 0;
    window_.seek(target.offset, target.line);
  }

 private:
  [[nodiscard]] const std::string& path() const { return window_.path(); }
  [[nodiscard]] size_t width() const { return layout_.names.size(); }

  void gather_facts() {
    facts_.delimiter = layout_.delimiter;
    for (const std::string& name : layout_.names) facts_.fields.push_back({name});
    top_ = rows_ahead(window_, layout_.delimiter, kFirstRows);
    if (top_.empty()) return;
    if (const std::optional<double> size = window_.estimated_size()) {
      const double bytes_in_row = static_cast<double>(end_of(top_)) / static_cast<double>(top_.size());
      facts_.estimated_rows = (*size - static_cast<double>(window_.offset())) / bytes_in_row;
    }
    if (ends_file(top_)) top_.resize(top_.size() - count_footer_rows(top_, top_, width()));
    for (const SampleRow& row : top_) {
      if (!row.fits(width()) || spells_names(std::span(row.cells))) continue;
      facts_.first_rows.emplace_back(row.cells.begin(), row.cells.begin() + std::ssize(layout_.names));
    }
    top_.resize(std::min(top_.size(), kRowsToCompareFooterWith));
  }

  [[nodiscard]] size_t end_of(std::span<const SampleRow> rows) const {
    return rows.back().text.data() + rows.back().text.size() - window_.text().data();
  }

  [[nodiscard]] bool ends_file(std::span<const SampleRow> rows) const {
    return !rows.empty() && window_.is_all() &&
           window_.text().find_first_not_of(blanks_, end_of(rows)) == std::string_view::npos;
  }

  // Keeps so much text in view that a footer is found before its first row is read.
  void look_ahead() {
    do {
      const size_t content = window_.text().find_last_not_of(blanks_) + 1;
      if (content > kLongestFooter) {
        next_look_ahead_ = window_.offset() + static_cast<int64_t>(content - kLongestFooter);
        return;
      }
    } while (window_.extend());
    next_look_ahead_ = window_.offset() + std::ssize(window_.text());

    const std::vector<SampleRow> last = rows_ahead(window_, layout_.delimiter, kLongestFooter);
    if (!ends_file(last)) return;
    if (const size_t count = count_footer_rows(last, top_, width()); count > 0) {
      const SampleRow& first = last[last.size() - count];
      if (notices_) {
        notice("{}:{}: Skipped {} below the table: {}.", path(), first.line,
               count == 1 ? "a total or note" : fmt::format("{} lines of totals or notes", count), first.quoted());
      }
      window_.end_before(first.text);
    } else if (const std::string* label = find_total_label(last.back()); label != nullptr && notices_) {
      notice("{}:{}: The last row starts with {} and is read as data. Remove it if it sums up the others.", path(),
             last.back().line, quote(*label));
    }
  }

  // Splits the next row that is not blank.
  bool read_row() {
    while (true) {
      if (window_.offset() >= next_look_ahead_) [[unlikely]] {
        look_ahead();
      }
      if (window_.text().empty() && window_.is_all()) return false;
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
  }

  bool keeps_empty_row() {
    if (empty_row_.size() < 2 || splitter_.cells().size() < empty_row_.size()) return false;
    while (next_value_ < window_.offset()) {
      if (const size_t at = window_.text().find_first_not_of(blanks_); at != std::string_view::npos) {
        next_value_ = window_.offset() + static_cast<int64_t>(at);
      } else if (!window_.extend()) {
        if (notices_) notice("{}:{}: Skipped the rows of only delimiters from here to the end.", path(), line_);
        empty_row_.clear();
        return false;
      }
    }
    return true;
  }

  std::span<const std::string_view> convert(std::span<const std::string_view> row) {
    row = legacy_cells_.convert(row);
    if (notices_ && !legacy_cells_.example().empty() && !std::exchange(told_of_encoding_, true)) {
      notice("{}:{}: Text that is not UTF-8 is read as Windows-1252, as in {}. If that is wrong, set data.encoding.",
             path(), line_, quote(legacy_cells_.example()));
    }
    return row;
  }

  // For a row whose end is not known. The window stays before it, so that the error comes again.
  [[noreturn]] void refuse_row(RowStatus status) const {
    if (status == RowStatus::kTooManyFields) {
      fail("{}:{}: The row has more than {} fields, which is the limit. Check the line ends and data.delimiter.",
           path(), window_.line(), kMostFields);
    }
    if (status != RowStatus::kUnclosedQuote) window_.refuse_long_row();
    fail("{}:{}: The quote that opens field {} is not closed {}. Close it, or remove it.", path(),
         window_.line() + splitter_.inner_lines(), splitter_.cells().size() + 1,
         window_.is_all() ? "by the end of the file"
                          : fmt::format("within {} MiB, the limit for a row", kLongestRow >> 20));
  }

  void check_width(std::span<const std::string_view> row) const {
    const bool is_long = row.size() > width();
    if (is_long && std::ranges::all_of(row.subspan(width()), &std::string_view::empty)) return;
    const bool is_first = line_ == first_row_.line;
    fail("{}:{}: The row has {} field{}, but {} {}. {}{}", path(), line_, row.size(), row.size() == 1 ? "" : "s",
         names_are_given_ ? "data.names lists" : "the header has", width(),
         is_long ? "Put quotes around a value that holds the delimiter." : "Give every field, even if it is empty.",
         is_first && names_are_given_ ? fmt::format(" If the line is a title, set data.skip_rows to {}.", line_) : "");
  }

  [[nodiscard]] bool spells_names(auto row) const {
    return row[0].size() == layout_.names[0].size() && layout_.header_is_unlike_rows &&
           std::ranges::equal(row.first(width()), layout_.names, names_alike);
  }

  bool is_header(std::span<const std::string_view> row) {
    if (!spells_names(row)) return false;
    if (notices_ && !std::exchange(told_of_headers_, true)) {
      notice("{}:{}: Skipped a repeat of the header, and will skip any others.", path(), line_);
    }
    return true;
  }

  TextWindow window_;
  TextLayout layout_;
  RowSplitter splitter_;
  LegacyCells legacy_cells_;
  std::string blanks_;
  bool names_are_given_;
  bool notices_;
  bool told_of_headers_ = false;
  bool told_of_encoding_ = false;
  std::vector<SampleRow> top_;               // Their `text` is soon out of the window.
  std::vector<std::string_view> empty_row_;  // Has cells only if such rows are kept.
  bool is_empty_row_ = false;
  int64_t next_value_ = -1;  // The offset of some text that lies ahead, once that has been looked for.
  int64_t next_look_ahead_ = 0;
  TableReader::Position first_row_;
};

}  // namespace

std::unique_ptr<TableRows> open_text_rows(std::unique_ptr<ByteReader> file, const TableReader::Options& options) {
  return std::make_unique<TextRows>(std::move(file), options);
}

}  // namespace reckon
