#include "profile/value_tally.h"

#include <set>

#include "base/messages.h"
#include "formats/cells/booleans.h"
#include "formats/cells/dates.h"
#include "formats/cells/scanner.h"
#include "formats/numbers.h"

namespace reckon::profile {
namespace {

constexpr size_t kMostStraySpellings = 32;
// 1900 to 2100, in days since 1970.
constexpr double kFirstLikelyDay = -25'567, kLastLikelyDay = 47'482;

// Chinese and the like have no spaces, and about two characters of three bytes to a word.
double count_spare_words(std::string_view text) {
  int halves = 0;
  for (const unsigned char byte : text) halves += 2 * (byte == ' ') + (byte >= 0xE3 && byte <= 0xE9);
  return halves / 2.0;
}

// Of a whole number: "7.0" and "7e0" are, "7.000" has a thousands separator.
bool is_spelled_as_fraction(std::string_view text) {
  const size_t mark = text.find_last_not_of("0123456789");
  if (mark == std::string_view::npos) return false;
  if (text[mark] == '.' || text[mark] == ',') return text.size() - mark != 4;
  return mark > 0 && mark + 1 < text.size() && (ascii_lower(text[mark]) == 'e' || text[mark] == '+');
}

}  // namespace

ValueTally::Scale::Scale(size_t capacity)
    : quantiles(capacity / 2), counts(capacity), distinct(4 * capacity), strays(kMostStraySpellings) {}

void ValueTally::Scale::add(std::optional<double> number, const Value& value, const Origin& origin) {
  if (!is_open) return;
  if (!number || !(std::abs(*number) <= std::numeric_limits<float>::max())) {
    if (strays.total() == 0) {
      first_stray = quote(value.text);
      first_stray_place = fmt::format("{}:{}", origin.table.path(), origin.table.line());
    }
    strays.add(value.text, value.hash, 1);
    is_open = is_certain || strays.is_exact() || strays.total() <= moments.count();
    return;
  }
  has_risen |= moments.count() > 0 && *number > last;
  has_fallen |= moments.count() > 0 && *number < last;
  last = *number;
  are_whole = are_whole && last == std::trunc(last);
  moments.add(last);
  quantiles.add(last);
  const uint64_t hash = hash_of(last);
  counts.add(last, hash, 1);
  distinct.add(hash);
}

// "refused" among ages is a stray. "5more" among 2, 3 and 4 doors is a category like them.
bool ValueTally::Scale::has_few_strays() const {
  if (!is_open || !strays.is_exact() || strays.total() >= moments.count()) return false;
  if (std::ranges::any_of(strays.commonest(), &Counted<std::string>::is_cut)) return false;
  const auto spellings = static_cast<int64_t>(strays.size());
  return distinct.distinct() >= 8 * spellings ||
         (distinct.distinct() > spellings && 50 * strays.total() <= moments.count());
}

ValueTally::ValueTally(size_t capacity, std::optional<Kind> kind)
    : terms_(capacity), distinct_(4 * capacity), booleans_(capacity), numbers_(capacity), dates_(capacity) {
  if (kind) settle(*kind);
}

void ValueTally::settle(Kind kind) {
  known_kind_ = kind;
  booleans_.is_open = booleans_.is_certain = kind == Kind::kBoolean;
  numbers_.is_open = numbers_.is_certain = kind == Kind::kNumber;
  dates_.is_open = dates_.is_certain = kind == Kind::kDate;
}

ValueTally::Value ValueTally::read(std::string_view text, const Origin& origin) const {
  Value value{text, hash_of(text)};
  const auto may_be_on = [&](const Scale& scale) { return scale.is_open && !scale.strays.contains(value.hash); };
  const bool may_be_boolean = may_be_on(booleans_), may_be_number = may_be_on(numbers_),
             may_be_date = may_be_on(dates_);
  value.is_blank = (may_be_boolean || may_be_number || may_be_date) && origin.missing.contains_among_numbers(text);
  if (value.is_blank) return value;
  if (may_be_boolean) value.boolean = parse_boolean(text);
  if (may_be_number) {
    value.number = origin.is_replaced ? parse_double(text) : origin.spellings.number(origin.column, text);
  }
  if (may_be_date) value.date = origin.spellings.date(origin.column, text);
  return value;
}

void ValueTally::add(const Value& value, const Origin& origin) {
  ++count_;
  // Terms are slow to count once they are many, and of no use as long as all are plain numbers.
  if (!value.number || terms_.is_exact() || codes_ > 0 || numbers_.strays.total() > 0) {
    terms_.add(value.text, value.hash, 1);
  }
  distinct_.add(value.hash);
  if (value.is_blank) {
    ++blanks_;
    return;
  }
  if (value.number) {
    note_numeral(value.text, *value.number);
  } else if (!value.date) {
    spare_words_ += count_spare_words(value.text);
  }
  if (!value.boolean && !booleans_.is_certain) booleans_.is_open = false;
  booleans_.add(value.boolean, value, origin);
  numbers_.add(value.number, value, origin);
  dates_.add(value.date, value, origin);
}

void ValueTally::note_numeral(std::string_view text, double number) {
  ++numerals_;
  has_fractions_ =
      has_fractions_ || number != std::trunc(number) || !(std::abs(number) < 0x1p63) || is_spelled_as_fraction(text);
  const bool is_padded = text.size() > 2 && text[0] == '0';
  codes_ += (is_padded || std::abs(number) > 0x1p53) && std::ranges::all_of(text, is_ascii_digit);
}

// N and F are both false, but together they are more likely to be codes for something else.
bool ValueTally::are_booleans() const {
  if (!booleans_.is_open || booleans_.moments.count() == 0) return false;
  std::set<char> letters;
  for (const Counted<std::string>& term : terms_.commonest()) {
    if (!parse_boolean(term.value)) continue;
    if (term.value.size() > 1) return true;
    letters.insert(ascii_lower(term.value[0]));
  }
  return letters.size() == booleans_.counts.size();
}

bool ValueTally::are_dates() const {
  const Moments& days = dates_.moments;
  return dates_.has_few_strays() &&
         (numerals_ < days.count() || (days.min() >= kFirstLikelyDay && days.max() < kLastLikelyDay));
}

bool ValueTally::are_numbers() const { return numbers_.has_few_strays() && 100 * codes_ < numerals_; }

Kind ValueTally::kind() const {
  if (count() == 0) return Kind::kEmpty;
  if (known_kind_) return *known_kind_;
  if (are_booleans()) return Kind::kBoolean;
  return are_dates() ? Kind::kDate : are_numbers() ? Kind::kNumber : Kind::kCategory;
}

double ValueTally::words_per_value() const {
  return 1 + spare_words_ / static_cast<double>(std::max<int64_t>(count(), 1));
}

std::vector<Count> ValueTally::boolean_counts() const {
  const std::vector<Counted<std::string>> terms = terms_.commonest();
  std::vector<Count> counts;
  for (const Counted<double>& truth : booleans_.counts.commonest()) {
    const auto spelling = std::ranges::find(terms, std::optional(truth.value == 1),
                                            [](const Counted<std::string>& term) { return parse_boolean(term.value); });
    counts.push_back({spelling == terms.end() ? fmt::to_string(truth.value == 1) : spelling->value, truth.count});
  }
  return counts;
}

int64_t ValueTally::describe(Field& field) const {
  field.kind = kind();
  const auto count_distinct = [&](int64_t values, const DistinctCount& distinct) {
    field.values = values;
    field.distinct = std::min(distinct.distinct(), field.values);
    field.repeated = std::min({distinct.repeated(), field.distinct, field.values / 2});
  };
  const auto list = [](const TermCounts& terms, std::vector<Count>& out) {
    for (Counted<std::string>& term : terms.commonest()) out.push_back({std::move(term.value), term.count});
  };
  if (field.kind != Kind::kBoolean && field.kind != Kind::kNumber && field.kind != Kind::kDate) {
    count_distinct(count_, distinct_);
    list(terms_, field.commonest);
    return 0;
  }

  const Scale& scale = field.kind == Kind::kBoolean ? booleans_ : field.kind == Kind::kNumber ? numbers_ : dates_;
  count_distinct(scale.moments.count(), scale.distinct);
  if (field.kind == Kind::kBoolean) {
    field.commonest = boolean_counts();
  } else {
    for (const auto& [number, count, is_cut] : scale.counts.commonest()) {
      field.commonest.push_back({field.kind == Kind::kDate ? format_date(number) : fmt::to_string(number), count});
    }
  }
  field.numbers = {.min = scale.moments.min(),
                   .max = scale.moments.max(),
                   .mean = scale.moments.mean(),
                   .stddev = scale.moments.stddev(),
                   .percentiles = scale.quantiles.cuts(100),
                   .are_whole = scale.are_whole,
                   .are_sorted = !scale.has_risen || !scale.has_fallen};
  list(scale.strays, field.strays);
  field.first_stray_place = scale.first_stray_place;
  return blanks_;
}

void ValueTally::describe_spelling(Field& field) const {
  const int64_t values = count() - blanks_;
  if (count() == 0) return;
  field.dtype = numerals_ < std::max<int64_t>(values, 1) ? DType::kString
                : has_fractions_                         ? DType::kFloat32
                                                         : DType::kInt64;
  if (numerals_ == values || 2 * numerals_ < values || field.separator || field.kind == Kind::kDate) return;
  field.mixture = fmt::format("{}: {} makes the field {} a string, though {} of its {} values are numbers.",
                              numbers_.first_stray_place, numbers_.first_stray, quote(field.name), numerals_, values);
}

}  // namespace reckon::profile
