#include "job/audit/field_watch.h"

#include <algorithm>

#include "formats/cells/scanner.h"
#include "formats/numbers.h"
#include "profile/row_sample.h"

namespace reckon::job {
namespace {

// Luck gives no such lead to a fault that is not common anyway.
constexpr int64_t kTellingLead = 25;
constexpr double kTellingRise = 0.4;
constexpr size_t kExamplesTried = 5;

uint64_t hash_element(const Value& values, int64_t i) {
  return values.dtype() == DType::kString ? profile::hash_of(values.string(i))
                                          : profile::hash_of(values.number<double>(i));
}

uint64_t hash_term(const std::string& term, DType dtype) {
  if (dtype == DType::kString) return profile::hash_of(term);
  return profile::hash_of(dtype == DType::kFloat32 ? parse_float(term).value_or(NAN)
                                                   : parse_double(term).value_or(NAN));
}

std::string spell_element(const Value& values, int64_t i) {
  if (values.dtype() == DType::kString) return std::string(values.string(i));
  return is_integer(values.dtype()) ? fmt::to_string(values.number<int64_t>(i))
                                    : fmt::to_string(values.number<float>(i));
}

// Without case, spaces or the punctuation that people add and drop, and "7.0" or "007" as "7".
std::string gist_of(std::string_view term) {
  if (const std::optional<int64_t> number = parse_integer(term)) return fmt::to_string(*number);
  if (parse_double(term)) return std::string(term);
  std::string gist;
  for (const char byte : term) {
    if (std::string_view(" \t_-.,'\"").find(byte) == std::string_view::npos) gist += ascii_lower(byte);
  }
  return gist;
}

}  // namespace

// Kadane's search for the run with the largest sum.
void FaultCount::add(int64_t bad, int64_t all, int64_t weight, const TableReader& table) {
  const auto weighted_bad = static_cast<double>(bad * weight), weighted_all = static_cast<double>(all * weight);
  bad_ += weighted_bad;
  all_ += weighted_all;
  const bool is_bad = 2 * bad > all;
  if (run_.lead == 0) {
    if (!is_bad) return;
    run_.bad = run_.all = 0;
    run_.path = table.path();
    run_.line = table.line();
  }
  run_.lead += is_bad ? 1 : -1;
  run_.bad += weighted_bad;
  run_.all += weighted_all;
  if (run_.lead > worst_.lead) worst_ = run_;
}

FaultShare FaultCount::result() const {
  FaultShare fault{all_ > 0 ? bad_ / all_ : 0};
  const double elsewhere = all_ - worst_.all;
  if (worst_.lead >= kTellingLead && elsewhere >= kTellingLead &&
      worst_.bad / worst_.all >= (bad_ - worst_.bad) / elsewhere + kTellingRise) {
    fault.stretch = {worst_.bad / worst_.all, fmt::format("{}:{}", worst_.path, worst_.line)};
  }
  return fault;
}

FieldWatch::FieldWatch(std::string name, const std::vector<FeaturePlace>& places, const KnownByFeature& known,
                       bool is_text)
    : name_(std::move(name)), is_text_(is_text) {
  const auto [field, value, reading, element] = *std::ranges::min_element(places, {}, [](const FeaturePlace& place) {
    return std::pair(place.field->dtype == DType::kString, is_integer(place.field->dtype));
  });
  std::tie(value_, reading_, element_) = std::tie(value, reading, element);
  has_order_ = field->dtype != DType::kString && (!field->separator || field->size == 1);
  for (const FeaturePlace& place : places) {
    const auto values = known.find(place.field->name);
    if (values == known.end() || known_ != nullptr) continue;
    known_ = &values->second;
    known_value_ = place.value;
    for (const std::string& term : known_->terms) known_hashes_.push_back(hash_term(term, place.field->dtype));
    std::ranges::sort(known_hashes_);
  }
}

void FieldWatch::see(const WatchedRow& row, int64_t weight) {
  const bool is_missing = row.decoder.lacks(reading_);
  missing_.add(is_missing ? 1 : 0, 1, weight, row.table);
  if (is_missing || known_ == nullptr) return;
  const Value& values = row.values[known_value_];
  int64_t unknown = 0;
  for (int64_t i = 0; i < values.size(); ++i) {
    const uint64_t hash = hash_element(values, i);
    if (std::ranges::binary_search(known_hashes_, hash)) continue;
    // -1 is how integers say "no id".
    if (is_integer(values.dtype()) && values.number<int64_t>(i) >= -1 && values.number<int64_t>(i) < known_->ids) {
      continue;
    }
    unknown_terms_.add(spell_element(values, i), hash, weight);
    ++unknown;
  }
  unknown_.add(unknown, values.size(), weight, row.table);
}

double FieldWatch::mark(const WatchedRow& row) const {
  if (row.decoder.lacks(reading_)) return NAN;
  const Value& values = row.values[value_];
  if (has_order_) return values.number<double>(element_);
  uint64_t hash = 0;
  for (int64_t i = 0; i < values.size(); ++i) hash = fingerprint_cat64(hash, hash_element(values, i));
  return profile::mark_of(hash);
}

void FieldWatch::choose_example(FieldShares& shares) const {
  std::map<std::string, std::string> by_gist;
  for (const auto& unknown : unknown_terms_.commonest(kExamplesTried)) {
    if (shares.example.empty()) {
      shares.example = unknown.value;
      shares.are_unknown_rare = unknown_terms_.total() >= unknown.count * (unknown.count < 5 ? 5 : 20);
    }
    by_gist.try_emplace(gist_of(unknown.value), unknown.value);
  }
  if (by_gist.empty() || is_text_) return;
  for (const std::string& term : known_->terms) {
    const auto unknown = by_gist.find(gist_of(term));
    if (unknown == by_gist.end() || (!shares.near_miss.empty() && unknown->second != shares.example)) continue;
    shares.example = unknown->second;
    shares.near_miss = term;
  }
}

FieldShares FieldWatch::result() const {
  FieldShares shares{.field = name_, .missing = missing_.result(), .is_text = is_text_};
  if (known_ == nullptr) return shares;
  shares.unknown = unknown_.result();
  choose_example(shares);
  return shares;
}

}  // namespace reckon::job
