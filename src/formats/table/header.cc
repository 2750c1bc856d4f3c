#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/messages.h"
#include "formats/numbers.h"
#include "formats/table/field_names.h"
#include "formats/table/head.h"

namespace reckon {
namespace {

// How far below the first full row the wanted names are looked for.
constexpr size_t kSearchDepth = 20;

bool is_full(const Sample& sample, const SampleRow& row) {
  return !row.is_malformed && sample.filled_width() <= row.filled && row.filled <= sample.width();
}

bool is_narrow(const Sample& sample, const SampleRow& row) { return 2 * row.filled <= sample.filled_width(); }

bool has_words_for_numbers(const Sample& sample, const SampleRow& row) {
  const NumberCount numbers = sample.count_numbers(row);
  return numbers.words > 0 && numbers.words >= numbers.found;
}

bool is_plain_header(const Sample& sample, const SampleRow& row) {
  return is_full(sample, row) && has_words_for_numbers(sample, row);
}

size_t header_by_shape(const Sample& sample) {
  const std::span<const SampleRow> rows = sample.rows();
  const size_t top = sample.comments();
  const auto first_that = [&](auto test) { return std::ranges::find_if(sample.body(), test) - sample.body().begin(); };

  // A header is usually the first full row, and never lies below a row of data.
  size_t header = top + first_that([&](const SampleRow& row) {
                    const NumberCount numbers = sample.count_numbers(row);
                    return is_full(sample, row) || (!is_narrow(sample, row) && numbers.found > numbers.words);
                  });
  if (header < rows.size()) {
    // A title as wide as the table stands apart from the header.
    for (size_t i = header; i + 1 < rows.size() && i < header + kSearchDepth; ++i) {
      if (rows[i + 1].cells == rows[header].cells) break;
      if (i > header && sample.count_numbers(rows[i]).found > 0) break;
      if (rows[i].before_blank && is_plain_header(sample, rows[i + 1])) return i + 1;
    }
    if (is_plain_header(sample, rows[header])) return header;
  }

  header = top + first_that([&](const SampleRow& row) { return !is_narrow(sample, row); });
  if (header == rows.size()) return top;
  if (header == 0 || has_words_for_numbers(sample, rows[header])) return header;

  // That row may be data, under a header that starts with '#' or leaves columns unnamed.
  const SampleRow& above = rows[header - 1];
  const bool has_numbers = sample.count_numbers(rows[header]).found > 0;
  if (header == top) return is_full(sample, above) && (has_numbers || above.cells[0] == "#") ? header - 1 : header;
  return has_numbers && above.filled > 1 && !above.before_blank ? header - 1 : header;
}

std::optional<size_t> header_by_names(const Sample& sample, std::span<const std::string> wanted, size_t by_shape) {
  const auto rank = [&](const SampleRow& row) {
    return std::pair(count_names(wanted, row.cells), is_full(sample, row));
  };
  std::optional<size_t> best;
  std::pair best_rank(size_t{0}, true);
  for (size_t i = 0; i < std::min(sample.rows().size(), by_shape + kSearchDepth); ++i) {
    const SampleRow& row = sample.rows()[i];
    if (const auto its_rank = rank(row); its_rank > best_rank || (i == by_shape && best && its_rank == best_rank)) {
      if (i > by_shape && sample.count_numbers(row).found > 0) continue;
      best = i;
      best_rank = its_rank;
    }
  }
  return best;
}

// Empty names at the end are dropped, unless rows have values under them.
size_t header_width(const SampleRow& header, std::span<const SampleRow> below) {
  const auto as_wide = [&](const SampleRow& row) { return row.cells.size() >= header.cells.size(); };
  size_t width = header.filled;
  if (2 * std::ranges::count_if(below, as_wide) <= std::ssize(below)) return width;
  for (const SampleRow& row : below) {
    if (row.filled <= header.cells.size()) width = std::max(width, row.filled);
  }
  return width;
}

// R's write.table leaves out the header's cell above the names of the rows, which it quotes or numbers from 1. If the
// header names a key itself, the rows more likely have a stray delimiter.
bool lacks_index_name(const SampleRow& header, std::span<const SampleRow> below) {
  const auto is_one_wider = [&](const SampleRow& row) { return row.cells.size() == header.cells.size() + 1; };
  const auto fills_it = [&](const SampleRow& row) { return row.filled > header.cells.size(); };
  if (below.empty() || std::ranges::count_if(below, is_one_wider) < std::ssize(below) - std::ssize(below) / 10 ||
      2 * std::ranges::count_if(below, fills_it) < std::ssize(below)) {
    return false;
  }
  std::set<std::string_view> row_names;
  bool are_quoted = header.text.find('"') != std::string_view::npos, count_up = below.size() > 2;
  for (const SampleRow& row : below) {
    if (!row_names.insert(row.cells[0]).second) return false;
    are_quoted &= row.text.starts_with('"') && row.cells[0].find(',') == std::string::npos;
    count_up &= parse_integer(row.cells[0]) == std::ssize(row_names) - (below[0].cells[0] == "0" ? 1 : 0);
  }
  const std::string& name = header.cells[0];
  const bool names_key = name.size() >= 2 && names_alike(std::string_view(name).substr(name.size() - 2), "id");
  return are_quoted || (count_up && !names_key);
}

bool holds_values(const Sample& sample, const SampleRow& row) {
  const NumberCount numbers = sample.count_numbers(row);
  return numbers.found > 0 && (looks_like_number(row.cells[0]) || (numbers.words == 0 && sample.shares_words(row)));
}

}  // namespace

TableHead find_header(const Sample& sample, const TableReader::Options& options, const std::string& path) {
  const size_t by_shape = header_by_shape(sample);
  const std::optional<size_t> by_names = header_by_names(sample, options.wanted, by_shape);
  const size_t index = by_names.value_or(by_shape);
  const SampleRow& header = sample.rows()[index];
  const std::span<const SampleRow> below = sample.rows().subspan(index + 1);
  if (header.is_malformed) {
    fail("{}:{}: The header has text after a closing quote. Double the quotes inside a quoted name.", path,
         header.line);
  }

  TableHead head{.titles = index, .has_header = true, .names = header.cells};
  head.names.resize(header_width(header, below));
  if (index < sample.comments() && head.names[0].starts_with("# ")) head.names[0].erase(0, 2);

  if (lacks_index_name(header, below)) {
    if (options.notices) {
      notice("{}:{}: The header is one field short, so the first field is taken for an unnamed index, as R writes it.",
             path, header.line);
    }
    head.names.insert(head.names.begin(), "");
  }

  if (contradicts_width(below, head.names.size())) {
    fail(
        "{}:{}: The header has {} field{}, but the rows from line {} on have {}. Mend the header or data.delimiter, "
        "or list the fields in data.names and set data.skip_rows to {}.",
        path, header.line, head.names.size(), head.names.size() == 1 ? "" : "s", below.front().line,
        below[below.size() / 2].cells.size(), header.line);
  }
  if (!by_names && holds_values(sample, header)) {
    if (options.may_lack_header && sample.count_numbers(header).words == 0) {
      if (options.notices) {
        notice("{}:{}: The table has no header. In a job, list its fields in data.names.", path, header.line);
      }
      for (size_t i = 0; i < head.names.size(); ++i) head.names[i] = fmt::format("column_{}", i + 1);
      head.has_header = false;
      return head;
    }
    const std::string message = fmt::format(
        "{}:{}: The first row ({}) looks like values, not names. If the file has no header, list the fields in "
        "data.names; if that row is not data either, also set data.skip_rows to {}.",
        path, header.line, list_names(head.names, 5), header.line);
    if (!options.wanted.empty()) throw InvalidArgument(message);
    if (options.notices) notice("{}", message);
  }
  return head;
}

}  // namespace reckon
