// A column for each field of the table, or the reason why it has none.

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "job/infer/infer.h"
#include "job/infer/name_hints.h"

namespace reckon::job {
namespace {

using profile::Field;
using profile::Kind;

constexpr int64_t kMostOneHot = 32;
constexpr int64_t kMostInferredTerms = 10'000;
constexpr int64_t kMostInferredWords = 30'000;
constexpr int64_t kMostHashedWeights = 250'000;
constexpr int64_t kMostValuesAsCategories = 255;
constexpr int64_t kQuantileBuckets = 16;
constexpr int64_t kCalendarWeights = 20;
// Rows for each weight that is learned apart from its neighbours. With fewer, those weights mostly learn noise.
constexpr int64_t kRowsPerValue = 50;
constexpr int64_t kRowsPerEmbedding = 20;

double share(int64_t part, int64_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

// Unique numbers may well be measurements, so it takes a telling name or a count without gaps.
bool is_numbered_key(const Field& field) {
  if (!field.numbers.are_whole || share(field.distinct, field.values) < 0.93) return false;
  const double density = static_cast<double>(field.values) / (field.numbers.max - field.numbers.min + 1);
  return is_named_as_key(field.name) ||
         (density >= (field.numbers.are_sorted ? 0.5 : 0.9) && !is_named_as_time(field.name));
}

// As pandas and R save the names of the rows, also after the file was read and saved again.
bool is_unnamed_index(std::string_view name) {
  return name.empty() || name.starts_with("Unnamed: 0") || name.starts_with("__index_level_");
}

std::optional<std::string> why_useless(const Field& field, const profile::Table& table) {
  if (is_unnamed_index(field.name)) return "it is an index without a name";
  if (field.distinct == 0) return "it is always missing";
  if (field.distinct == 1 && field.missing == 0 && field.fewest_values == field.most_values) {
    return "it is constant, always " + quote(field.commonest.front().value);
  }
  const bool is_alone = table.fields.size() == 2;  // A count of the rows is all that a time series has.
  if (field.kind == Kind::kNumber && !field.separator && field.values > 1 && !is_alone && is_numbered_key(field)) {
    return "it is an id, with another number in each row";
  }
  const bool has_terms = field.kind == Kind::kCategory || field.kind == Kind::kText;
  if (has_terms && field.values > 1 && share(field.distinct, field.values) > 0.9) {
    return "it is an id or the like, whose values hardly ever repeat";
  }
  if (field.separator && (field.kind == Kind::kDate || (field.kind == Kind::kNumber && !field.numbers.are_whole &&
                                                        field.fewest_values != field.most_values))) {
    return "no column takes such lists";
  }
  return std::nullopt;
}

bool has_long_tail(const profile::Numbers& numbers) {
  const double reach = std::max(numbers.max - numbers.mean, numbers.mean - numbers.min);
  return reach > 6 * numbers.stddev || std::abs(numbers.mean - numbers.percentiles[50]) > 0.2 * numbers.stddev;
}

std::string date_of(double days) {
  return fmt::format("{:%F}", std::chrono::sys_days(std::chrono::days(std::llround(std::floor(days)))));
}

struct Choice {
  std::string keys;  // Of the column's entry, but for `derive`.
  Names derive;
  std::string comment;
};

class Chooser {
 public:
  Chooser(const profile::Table& table, const Target& target, int64_t fields)
      : rows_(table.rows),
        outputs_(target.outputs),
        has_network_(table.rows >= kFewestRowsForNetwork),
        has_buckets_(table.rows >= std::max<int64_t>(1000, kRowsPerValue * fields) && fields <= 200) {}

  [[nodiscard]] Choice choose(const Field& field) const {
    const bool is_number = field.kind == Kind::kNumber || field.kind == Kind::kBoolean;
    if (is_number && field.separator && field.fewest_values == field.most_values) return vector_of(field);
    if (field.separator || (!is_number && field.kind != Kind::kDate) || is_code(field)) return category(field);
    if (field.distinct == 1) {
      return {"type: missing", one_hot(), "Either missing or " + quote(field.commonest.front().value)};
    }

    Choice choice = field.kind == Kind::kBoolean ? Choice{"type: numeric", {}, "True or false"}
                    : field.kind == Kind::kDate  ? date(field)
                                                 : number(field);
    // Later rows may lack what these all have, and 0 may lie far outside the range.
    if (field.missing > 0 || field.kind != Kind::kBoolean) choice.keys += ", default_value: mean";
    if (field.missing > 0) choice.derive.emplace_back("missing");
    return choice;
  }

 private:
  static bool is_code(const Field& field) {
    return field.kind == Kind::kNumber && field.numbers.are_whole && field.distinct > 2 && field.numbers.min >= 0 &&
           field.numbers.max < 0x1p53 && is_named_as_code(field.name);
  }

  [[nodiscard]] Names one_hot() const { return has_network_ ? Names{"indicator"} : Names(); }

  static std::string standardized(const profile::Numbers& numbers) {
    const bool needs_digits = std::abs(numbers.mean) > 1e4 * numbers.stddev;
    return fmt::format("type: numeric, {}transform: standardize", needs_digits ? "dtype: float64, " : "");
  }

  static Choice vector_of(const Field& field) {
    return {fmt::format("type: numeric, shape: {}, transform: standardize, default_value: mean", field.most_values),
            {},
            fmt::format("Lists of {} numbers", field.most_values)};
  }

  [[nodiscard]] Choice number(const Field& field) const {
    const profile::Numbers& numbers = field.numbers;
    Choice choice{standardized(numbers), {}, fmt::format("{:.7g} to {:.7g}", numbers.min, numbers.max)};
    if (field.distinct == 2) return choice;
    if (has_network_ && has_long_tail(numbers)) choice.derive.emplace_back("log");
    if (has_buckets_ && field.distinct > kQuantileBuckets) choice.derive.emplace_back("quantiles");
    if (has_buckets_ && field.distinct <= std::min(kMostValuesAsCategories, rows_ / kRowsPerValue)) {
      choice.derive.emplace_back("values");
      choice.comment += fmt::format(", {} values", field.distinct);
    }
    return choice;
  }

  // A part of the calendar is of use once it has come round a few times.
  [[nodiscard]] Choice date(const Field& field) const {
    const profile::Numbers& days = field.numbers;
    Choice choice{standardized(days), {}, fmt::format("{} to {}", date_of(days.min), date_of(days.max))};
    const double span = days.max - days.min, step = span / static_cast<double>(field.distinct);
    if (has_buckets_ && field.distinct > kQuantileBuckets) choice.derive.emplace_back("quantiles");
    if (span > 180 && step < 100) choice.derive.emplace_back("month");
    if (span > 10 && (step < 5 || rows_ >= kFewestRowsForNetwork) && step < 25) choice.derive.emplace_back("weekday");
    if (!days.are_whole) choice.derive.emplace_back("hour");
    return choice;
  }

  // The share of the values that belong to terms which are common enough to learn an embedding for.
  static double well_known_share(const Field& field) {
    int64_t known = 0;
    for (const profile::Count& term : field.commonest) known += term.count >= kRowsPerEmbedding ? term.count : 0;
    return share(field.values >= 5 * kRowsPerEmbedding * field.distinct ? field.values : known, field.values);
  }

  [[nodiscard]] Choice category(const Field& field) const {
    const bool is_text = field.kind == Kind::kText;
    const char* things = is_text ? "different words" : field.separator ? "different items in lists" : "categories";
    Choice choice{.comment = fmt::format("{} {}", with_commas(field.distinct), things)};
    if (field.distinct == 1) choice.comment = "Only " + quote(field.commonest.front().value);
    if (!is_text && field.distinct > kMostInferredTerms) {
      const int64_t most = kMostHashedWeights / std::max<int64_t>(outputs_ / 4, 1);
      choice.keys =
          fmt::format("type: hash_bucket, hash_bucket_size: {}", std::min(most, field.distinct / 2500 * 10'000));
    } else {
      choice.keys = "type: vocabulary_list";
      if (field.distinct > 100 && field.repeated < field.distinct) choice.keys += ", min_count: 2";
      if (field.distinct > kMostInferredWords) choice.keys += fmt::format(", max_size: {}", kMostInferredWords);
    }
    if (field.kind == Kind::kNumber) choice.keys += ", dtype: int64";

    if (field.distinct <= kMostOneHot) {
      choice.derive = one_hot();
    } else if (has_network_ && well_known_share(field) >= (is_text ? 0.5 : 0.9)) {
      choice.derive = {"embedding"};
    }
    return choice;
  }

  int64_t rows_;
  int64_t outputs_;
  bool has_network_;
  bool has_buckets_;
};

std::string comment_on(const Field& field, const profile::Table& table, std::string comment) {
  if (const double missing = 100 * share(field.missing, table.rows); missing > 0) {
    comment += missing < 1 ? fmt::format(", {} missing", field.missing) : fmt::format(", {:.0f}% missing", missing);
  }
  const auto leak = std::ranges::find(table.leaks, field.name, &profile::Leak::field);
  return leak == table.leaks.end() ? comment : fmt::format("{}. A LEAK? It {}", comment, leak->evidence);
}

}  // namespace

Inputs write_columns(Draft& draft, const profile::Table& table, const Target& target, const std::string& path) {
  std::vector<const Field*> used;
  Names left_out;
  for (const Field& field : table.fields) {
    if (&field == &table.fields[*table.label]) continue;
    const std::optional<std::string> reason = why_useless(field, table);
    if (reason) left_out.push_back(fmt::format("{}: {}.", quote(field.name), *reason));
    if (!reason) used.push_back(&field);
  }
  if (used.empty()) {
    fail("{} has no field to learn from. {}", path,
         left_out.empty() ? "It has only the label; check the delimiter."
                          : fmt::format("Left out {} To use it all the same, write a job file.", left_out.front()));
  }

  const Chooser chooser(table, target, std::ssize(used));
  bool has_dense = false;
  int64_t weights = 0;
  for (const Field* field : used) {
    settle_spelling(draft, *field);
    declare_field(draft, *field);
    auto [keys, derive, comment] = chooser.choose(*field);
    has_dense = has_dense || !derive.empty() || keys.starts_with("type: numeric");
    weights += field->kind == Kind::kDate          ? kCalendarWeights
               : keys.starts_with("type: numeric") ? field->most_values
                                                   : field->distinct;
    if (!derive.empty()) keys += fmt::format(", derive: [{}]", fmt::join(derive, ", "));
    draft.put("columns", field->name, '{' + keys + '}', comment_on(*field, table, std::move(comment)));
  }
  for (const std::string& line : left_out) {
    draft.remark("columns", "Left out " + line);
    if (&line - left_out.data() < 10) notice("Left out {}", line);
  }
  if (left_out.size() > 10) notice("Left out {} more fields. reckon init lists them.", left_out.size() - 10);
  return {has_dense && table.rows >= kFewestRowsForNetwork, weights};
}

}  // namespace reckon::job
