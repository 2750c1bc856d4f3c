#include "formats/table/head.h"

#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "formats/table/delimiter.h"
#include "formats/table/row_splitter.h"

namespace reckon {
namespace {

constexpr size_t kFewestSampleRows = 20;

void check_layout(const TableLayout& layout) {
  if (layout.skip_rows < 0) fail("data.skip_rows is {}; it must be 0 or more.", layout.skip_rows);
  const char delimiter = layout.delimiter.value_or(',');
  if (delimiter == '"' || delimiter == '\n' || delimiter == '\r' || static_cast<signed char>(delimiter) <= 0) {
    fail("data.delimiter cannot be {}. Use an ASCII character that is no quote or line end.", quote({&delimiter, 1}));
  }
}

void skip_lines(TextWindow& window, int64_t last) {
  while (window.line() <= last) {
    if (const size_t size = line_size(window.text(), window.is_all()); size > 0) {
      window.pass(size, 1);
    } else if (window.is_all()) {
      return;
    } else if (!window.extend()) {
      window.refuse_long_row();
    }
  }
}

bool has_text_for_numbers(const Sample& sample, const SampleRow& row) {
  const NumberCount numbers = sample.count_numbers(row);
  const bool has_dash = std::ranges::count(row.cells, "-") > 0;  // The unit of a plain number.
  return row.fits(sample.width()) && numbers.expected > 0 && numbers.anywhere == 0 && (numbers.words > 0 || has_dash);
}

// Whether the first of these rows holds units or more names. One word among values is more likely a bad value.
bool starts_with_units(const Sample& sample, std::span<const SampleRow> rows) {
  if (rows.size() < 4 || sample.width() < 2 || !has_text_for_numbers(sample, rows[0])) return false;
  const size_t words = sample.count_numbers(rows[0]).words;
  const auto texts = std::ranges::count_if(rows[0].cells, [](auto& cell) { return !cell.empty() && cell != "-"; });
  const auto has_dash = [](const SampleRow& row) { return std::ranges::count(row.cells, "-") > 0; };
  if (texts == 0) return std::ranges::none_of(rows.subspan(1), has_dash);  // Or else a dash is a missing value.
  return !sample.shares_words(rows[0]) && (words > 1 || (words == 1 && texts == 1));
}

// The line that SQL clients draw under a header.
bool is_underline(const SampleRow& row) {
  return row.text.find("----") != std::string_view::npos &&
         row.text.find_first_not_of("-+|,; \t\r\n") == std::string_view::npos;
}

// Of what is read as it stands, yet is probably not what the file's author meant.
void doubt_first_rows(const Sample& sample, std::span<const SampleRow> rows, const std::string& path) {
  if (rows.size() < 2) return;
  const SampleRow& first = rows[0];
  if (has_text_for_numbers(sample, first)) {
    notice(
        "{}:{}: This row has text where the others have numbers. If it holds names or units, remove it or use "
        "data.skip_rows.",
        path, first.line);
  }
  const auto is_padded = [](const SampleRow& row) { return row.filled > 1 && row.cells[1].starts_with(' '); };
  if (std::ranges::all_of(rows, is_padded)) {
    notice("{}:{}: Spaces inside quotes are kept, as in {}. Remove them if they are not part of the values.", path,
           first.line, quote(first.cells[1]));
  }
}

void tell_of_head(const Sample& sample, const TableHead& head, bool names_are_given, const std::string& path) {
  if (const SampleRow& top = sample.rows().front(); head.titles > 0) {
    notice("{}:{}: Skipped {} above the table: {}.", path, top.line,
           head.titles == 1 ? "a title line" : fmt::format("{} title lines", head.titles), top.quoted());
  }
  if (head.has_header && names_are_given) {
    notice("{}:{}: Took this line as a header, because it spells the names in data.names.", path,
           sample.rows()[head.titles].line);
  }
}

}  // namespace

TextLayout pass_head(TextWindow& window, const TableReader::Options& options) {
  check_layout(options.layout);
  const std::optional<char> declared = take_separator_line(window);
  skip_lines(window, options.layout.skip_rows);
  const std::optional<char> delimiter = options.layout.delimiter ? options.layout.delimiter : declared;
  Sample sample = sample_rows(window, delimiter, options);
  while (sample.body().size() < kFewestSampleRows && window.extend()) sample = sample_rows(window, delimiter, options);
  if (sample.rows().empty()) return {.delimiter = sample.delimiter(), .names = options.layout.names};

  const std::string& path = window.path();
  const bool names_are_given = !options.layout.names.empty();
  TableHead head = names_are_given ? find_first_row(sample, options, path) : find_header(sample, options, path);
  if (options.notices) tell_of_head(sample, head, names_are_given, path);
  size_t passed = head.titles + (head.has_header ? 1 : 0);
  if (head.has_header && passed < sample.rows().size() && is_underline(sample.rows()[passed])) ++passed;
  if (head.has_header && starts_with_units(sample, sample.rows().subspan(passed))) {
    const SampleRow& units = sample.rows()[passed++];
    if (options.notices) notice("{}:{}: Skipped a row of units or more names: {}.", path, units.line, units.quoted());
  }
  if (options.notices) doubt_first_rows(sample, sample.rows().subspan(passed), path);
  if (passed > 0) {
    const SampleRow& last = sample.rows()[passed - 1];
    window.pass(last.text.data() + last.text.size() - window.text().data(),
                last.line + count_line_ends(last.text) - window.line());
  }

  // A row of numbers, or the value of a lone column, may equal the header by chance.
  const bool is_unlike_rows = head.names.size() > 1 ? !std::ranges::all_of(head.names, looks_like_number)
                                                    : sample.count_numbers(sample.rows().back()).expected > 0;
  return {.delimiter = sample.delimiter(), .names = std::move(head.names), .header_is_unlike_rows = is_unlike_rows};
}

}  // namespace reckon
