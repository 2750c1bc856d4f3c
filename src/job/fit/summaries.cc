#include "job/fit/summaries.h"

#include <algorithm>
#include <cmath>

#include "formats/numbers.h"
#include "graph/node.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon::job {
namespace {

constexpr int64_t kSampledQuantiles = 4096;
constexpr size_t kLongestTerm = 1024;

// A constant is only centred.
double usable_divisor(double x) { return std::isnormal(static_cast<float>(x)) ? x : 1; }

double median_magnitude(std::vector<NumberSample::Entry> entries) {
  std::erase_if(entries, [](const auto& entry) { return entry.number == 0; });
  std::ranges::sort(entries, {}, [](const auto& entry) { return std::abs(entry.number); });
  int64_t total = 0, passed = 0;
  for (const auto& entry : entries) total += entry.weight;
  for (const auto [number, weight] : entries) {
    passed += weight;
    if (2 * passed >= total) return std::abs(number);
  }
  return 0;
}

std::pair<double, double> mean_and_stddev(const NumberSample& sample) {
  double total = 0, mean = 0, squares = 0;
  for (const NumberSample::Entry& entry : sample.entries) {
    const double step = entry.number - mean, weight = static_cast<double>(entry.weight);
    total += weight;
    mean += step * (weight / total);
    squares += weight * step * (entry.number - mean);
  }
  return {mean, std::sqrt(squares / total)};
}

// Counts are exact up to this many distinct terms.
size_t counted_terms(const VocabularyDetails& details) {
  return 2 * std::max(details.max_size, VocabularyDetails::kUsualMaxSize);
}

}  // namespace

NumericSummary::NumericSummary(NumericDetails given, bool is_sampled)
    : given_(std::move(given)),
      to_standardize_(given_.transform.before(Transform::Step::kStandardize)),
      raw_(given_.defaults.empty() ? given_.size : 0),
      before_standardizing_(given_.transform.lacks_moments() && to_standardize_.is_fitted() ? given_.size : 0),
      samplers_(is_sampled ? given_.size : 0) {}

void NumericSummary::add(const Tensor& numbers) {
  const Shape shape = {given_.size};
  Tensor rows = reshape(cast(numbers, DType::kFloat64), {-1, given_.size});
  if (!given_.fills_with_mean) rows = where(is_nan(rows), constant(given_.defaults, shape), rows);
  const Tensor prepared = before_standardizing_.empty() ? rows : to_standardize_.apply(rows, shape);
  const auto values = value_of(rows).data<double>(), results = value_of(prepared).data<double>();
  for (int64_t element = 0; element < given_.size; ++element) {
    for (size_t i = element; i < values.size(); i += given_.size) {
      if (std::isnan(values[i])) continue;
      if (!raw_.empty()) raw_[element].add(values[i]);
      if (!before_standardizing_.empty()) before_standardizing_[element].add(results[i]);
      if (samplers_.empty()) continue;
      auto& [counts, quantiles] = samplers_[element];
      if (counts.is_exact()) counts.add(values[i]);
      quantiles.add(values[i]);
    }
  }
}

NumberSample NumericSummary::sample(size_t element, const Transform& transform) const {
  const auto& [counts, quantiles] = samplers_[element];
  std::vector<double> numbers;
  std::vector<int64_t> weights;
  if (counts.is_exact()) {
    for (const profile::Counted<double>& counted : counts.commonest()) {
      numbers.push_back(counted.value);
      weights.push_back(counted.count);
    }
  } else {
    const std::vector<double> cuts = quantiles.cuts(2 * kSampledQuantiles);
    for (size_t middle = 1; middle < cuts.size(); middle += 2) numbers.push_back(cuts[middle]);
    weights.assign(numbers.size(), 1 + quantiles.count() / kSampledQuantiles);
  }
  // By the model's own ops and in its dtype, so that they are rounded as they will be there.
  numbers = transform.of_element(element).apply(cast(constant(numbers), given_.dtype), {1}).to_vector<double>();
  NumberSample sample{.is_complete = counts.is_exact()};
  sample.entries.reserve(numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) sample.entries.push_back({numbers[i], weights[i]});
  return sample;
}

NumericDetails NumericSummary::fitted() const {
  NumericDetails details = given_;
  for (const profile::Moments& moments : raw_) {
    details.defaults.push_back(is_integer(details.dtype) ? std::round(moments.mean()) : moments.mean());
  }
  Transform& transform = details.transform;
  for (const Transform::Step step : given_.transform.steps) {
    const Transform earlier = transform.before(step);
    for (int64_t i = 0; i < given_.size; ++i) {
      if (step == Transform::Step::kAsinh && given_.transform.lacks_scale()) {
        transform.scale.push_back(usable_divisor(median_magnitude(sample(i, earlier).entries)));
      } else if (step == Transform::Step::kStandardize && given_.transform.lacks_moments()) {
        // After a scale that the same pass had to find, they can only come from the sample.
        const auto [mean, stddev] = before_standardizing_.empty()
                                        ? mean_and_stddev(sample(i, earlier))
                                        : std::pair(before_standardizing_[i].mean(), before_standardizing_[i].stddev());
        transform.mean.push_back(mean);
        transform.stddev.push_back(usable_divisor(stddev));
      }
    }
  }
  return details;
}

NumberSample NumericSummary::transformed_sample() const {
  const Transform transform = fitted().transform;
  NumberSample all;
  for (size_t element = 0; element < samplers_.size(); ++element) {
    const NumberSample own = sample(element, transform);
    all.entries.insert(all.entries.end(), own.entries.begin(), own.entries.end());
    all.is_complete = all.is_complete && own.is_complete;
  }
  return all;
}

TermSummary::TermSummary(VocabularyDetails given)
    : given_(std::move(given)), terms_(counted_terms(given_), kLongestTerm), numbers_(counted_terms(given_)) {}

void TermSummary::add(const Nest& feature) {
  const bool is_list = feature.kind() == Nest::Kind::kRagged;
  const Tensor items = feature.flatten().front();
  const Value& values = value_of(items);
  if (given_.dtype == DType::kString) {
    for (int64_t i = 0; i < values.size(); ++i) {
      if (!values.string(i).empty()) terms_.add(values.string(i));
    }
  } else if (given_.dtype == DType::kInt64) {
    for (const int64_t integer : values.data<int64_t>()) {
      if (is_list || integer != -1) terms_.add(std::to_string(integer));
    }
  } else {
    for (const float number : values.data<float>()) {
      if (!std::isnan(number)) numbers_.add(number);
    }
  }
}

VocabularyDetails TermSummary::fitted() const {
  std::vector<profile::Counted<std::string>> ranked = terms_.commonest();
  if (given_.dtype == DType::kInt64) {
    std::ranges::sort(ranked, {}, [](const auto& term) { return std::pair(-term.count, parse_integer(term.value)); });
  }
  for (const profile::Counted<double>& number : numbers_.commonest()) {
    ranked.push_back({fmt::to_string(static_cast<float>(number.value)), number.count});
  }
  VocabularyDetails details = given_;
  Names& terms = details.terms.emplace();
  for (auto& [term, count, is_cut] : ranked) {
    if (count >= given_.min_count && !is_cut && std::ssize(terms) < given_.max_size) terms.push_back(std::move(term));
  }
  return details;
}

}  // namespace reckon::job
