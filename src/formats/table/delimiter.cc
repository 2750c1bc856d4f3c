#include "formats/table/delimiter.h"

#include <algorithm>
#include <compare>
#include <utility>

#include "base/messages.h"
#include "formats/table/field_names.h"
#include "formats/table/row_splitter.h"
#include "formats/utf8.h"

namespace reckon {
namespace {

// Each wins a tie with the comma, which turns up in numbers and in text far more often.
constexpr std::string_view kRivalsOfComma = "\t;|";

struct Score {
  size_t expected = 0;  // What agrees with the caller's names.
  size_t regular = 0;   // Rows that are split, and again those that are split evenly.

  auto operator<=>(const Score&) const = default;
};

Score score(const Sample& sample, const TableReader::Options& options) {
  Score result;
  const size_t names = options.layout.names.size();
  const size_t fewest = names - (names > 0 && !options.optional_name.empty() ? 1 : 0);
  if (names > 0 && sample.width() > 1 && sample.filled_width() <= names && fewest <= sample.width()) {
    result.expected = 1;
  }
  for (const SampleRow& row : sample.rows()) {
    if (names == 0 && row.filled > 1 && result.expected < options.wanted.size()) {
      result.expected = std::max(result.expected, count_names(options.wanted, row.cells));
    }
    if (sample.width() == 1 || row.is_malformed || row.cells.size() == 1) continue;
    result.regular += row.cells.size() == sample.width() ? 2 : 1;
  }
  // A stray match does not make a table of text that is not split.
  if (result.regular == 0) result.expected = 0;
  return result;
}

Sample best_sample(const TextWindow& window, const TableReader::Options& options) {
  Sample best(window, ',');
  Score best_score = score(best, options);
  for (const char candidate : kRivalsOfComma) {
    if (window.text().find(candidate) == std::string_view::npos) continue;
    Sample sample(window, candidate);
    const Score its_score = score(sample, options);
    if (its_score > best_score || (its_score == best_score && its_score.regular > 0 && best.delimiter() == ',')) {
      best = std::move(sample);
      best_score = its_score;
    }
  }
  // R's write.table parts its quoted names with spaces, which no other delimiter can make sense of.
  if (!best.rows().empty() && best.rows().front().is_malformed && best.filled_width() <= 1) {
    Sample spaced(window, ' ');
    if (spaced.width() > 1 && std::ranges::none_of(spaced.rows(), &SampleRow::is_malformed)) return spaced;
  }
  return best;
}

[[noreturn]] void refuse_delimiter(const TextWindow& window, const Sample& used, const Sample& better) {
  const auto show = [](const Sample& sample) { return quote(std::string(1, sample.delimiter())); };
  fail("{}:{}: The fields seem to be separated by {}, not by {}. Set data.delimiter to {}.", window.path(),
       better.body().front().line, show(better), show(used), show(better));
}

void check_delimiter(const TextWindow& window, const Sample& used, const TableReader::Options& options) {
  if (used.rows().empty() || score(used, options).expected > 0) return;
  const auto names_a_field = [&](const SampleRow& row) { return count_names(options.wanted, row.cells) > 0; };
  const bool has_header = options.layout.names.empty();
  if (has_header ? std::ranges::any_of(used.rows(), names_a_field) : options.layout.names.size() == 1) return;

  if (options.layout.delimiter) {
    const Sample other = best_sample(window, options);
    const Score its_score = score(other, options);
    const bool splits_all = used.width() == 1 && its_score.regular == 2 * other.rows().size();
    if (its_score.regular > 0 && (its_score.expected > 0 || splits_all)) refuse_delimiter(window, used, other);
  }
  if (used.width() > 1) return;
  for (const char rare : {' ', ':'}) {
    const Sample other(window, rare);
    const Score its_score = score(other, options);
    if (its_score.expected > 0 && its_score.regular > other.rows().size()) refuse_delimiter(window, used, other);
  }
}

}  // namespace

Sample sample_rows(const TextWindow& window, std::optional<char> delimiter, const TableReader::Options& options) {
  Sample sample = delimiter ? Sample(window, *delimiter) : best_sample(window, options);
  check_delimiter(window, sample, options);
  return sample;
}

std::optional<char> take_separator_line(TextWindow& window) {
  const size_t size = line_size(window.text(), window.is_all());
  std::string_view line = window.text().substr(0, size);
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || !names_alike(line.substr(0, 4), "sep=")) return std::nullopt;
  const char delimiter = line[4];
  const std::string padding{'"', '\r', '\n', delimiter};
  if (padding.find(delimiter) < 3 || line.find_first_not_of(padding, 4) != std::string_view::npos) return std::nullopt;
  window.pass(size, 1);
  return delimiter;
}

}  // namespace reckon
