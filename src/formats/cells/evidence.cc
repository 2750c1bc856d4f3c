#include "formats/cells/evidence.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "formats/cells/scanner.h"
#include "reckon/base/errors.h"

namespace reckon {
namespace {

constexpr int64_t kDecisiveLead = 16;

int64_t most_votes(const Evidence::Votes& votes) { return std::ranges::max(votes.allowing); }

bool is_decisive(const Evidence::Votes& votes) {
  const auto is_close = [&](int64_t count) { return count + kDecisiveLead > most_votes(votes); };
  return std::ranges::count_if(votes.allowing, is_close) == 1;
}

// Lists such as 1,2,3 and versions such as 1.10.2 have a few cells that look like evidence.
bool is_credible(const Evidence::Votes& votes) {
  return most_votes(votes) > 0 && 10 * votes.misfits <= most_votes(votes) + votes.neutral;
}

}  // namespace

std::optional<size_t> sole_answer(Answers answers) {
  return answers.count() == 1 ? std::optional<size_t>(std::countr_zero(answers.to_ulong())) : std::nullopt;
}

Answers Evidence::Votes::leaders() const {
  Answers answers;
  for (size_t i = 0; i < allowing.size(); ++i) answers[i] = allowing[i] == most_votes(*this);
  return answers;
}

Evidence::Evidence(const TableReader& table, std::function<Testimony(std::string_view)> hear)
    : table_(table), hear_(std::move(hear)), columns_(table.names().size()) {}

void Evidence::count(size_t column, std::string_view cell, Votes& votes) const {
  for (const auto piece : std::views::split(cell, columns_[column].separator.value_or('\0'))) {
    CellScanner item({piece.begin(), piece.end()});
    item.take_spaces();
    if (std::ranges::none_of(item.rest(), is_ascii_digit)) continue;
    const auto [allowed, is_neutral] = hear_(item.rest());
    votes.misfits += allowed.none() ? 1 : 0;
    votes.neutral += is_neutral ? 1 : 0;
    for (size_t i = 0; i < allowed.size(); ++i) votes.allowing[i] += allowed[i] && !is_neutral ? 1 : 0;
  }
}

const Evidence::Votes& Evidence::in_first_rows(size_t column) {
  std::optional<Votes>& votes = columns_[column].first_rows;
  if (votes) return *votes;
  votes.emplace();
  for (const std::vector<std::string>& row : table_.first_rows()) {
    count(column, row[column], *votes);
    if (is_decisive(*votes)) break;
  }
  return *votes;
}

// One pass serves all the columns that are likely to ask.
const Evidence::Votes& Evidence::in_whole_file(size_t column) {
  if (columns_[column].whole_file) return *columns_[column].whole_file;
  std::vector<size_t> open;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Votes& votes = in_first_rows(i);
    if (columns_[i].whole_file || (i != column && (sole_answer(votes.leaders()) || !is_credible(votes)))) continue;
    columns_[i].whole_file = votes;
    open.push_back(i);
  }
  read_on(std::move(open));
  return *columns_[column].whole_file;
}

// Whoever reads the table will report its bad rows. A reader that cannot get past one throws the same error again.
void Evidence::read_on(std::vector<size_t> open) {
  const std::unique_ptr<TableReader> table = table_.reopen();
  for (std::string last_error; table && !open.empty();) {
    try {
      if (!table->next()) return;
    } catch (const InvalidArgument& error) {
      if (std::exchange(last_error, error.what()) == error.what()) return;
      continue;
    }
    for (const size_t i : open) count(i, table->cells()[i], *columns_[i].whole_file);
    std::erase_if(open, [&](size_t i) { return sole_answer(columns_[i].whole_file->leaders()).has_value(); });
  }
}

std::optional<size_t> Evidence::in_other_columns(size_t column) {
  Answers answers;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (i == column || columns_[i].separator || table_.is_typed(i)) continue;
    const Votes& votes = columns_[i].whole_file ? *columns_[i].whole_file : in_first_rows(i);
    if (is_credible(votes) && sole_answer(votes.leaders())) answers |= votes.leaders();
  }
  return sole_answer(answers);
}

}  // namespace reckon
