#include "job/transform.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "reckon/ops/math.h"

namespace reckon::job {
namespace {

using Step = Transform::Step;

const Choices<std::optional<Step>> kTransformSteps = {{"none", std::nullopt},
                                                      {"log1p", Step::kLog1p},
                                                      {"asinh", Step::kAsinh},
                                                      {"standardize", Step::kStandardize},
                                                      {"clip", Step::kClip}};

bool has_step(const Transform& transform, Step step) { return std::ranges::count(transform.steps, step) > 0; }

std::vector<double> read_divisors(const Setting& setting, const Shape& shape) {
  std::vector<double> divisors = read_elements(setting, shape);
  if (std::ranges::any_of(divisors, [](double x) { return static_cast<float>(x) <= 0; })) {
    setting.refuse("must be above 0.");
  }
  return divisors;
}

// In float64, where the square of no float32 overflows.
Tensor scaled_asinh(const Tensor& numbers, const Tensor& scale) {
  const Tensor x = cast(numbers, DType::kFloat64) / scale;
  return sign(x) * log(abs(x) + sqrt(square(x) + 1));
}

}  // namespace

bool Transform::lacks_scale() const { return scale.empty() && has_step(*this, Step::kAsinh); }
bool Transform::lacks_moments() const { return mean.empty() && has_step(*this, Step::kStandardize); }

Transform Transform::before(Step step) const {
  Transform start = *this;
  start.steps.erase(std::ranges::find(start.steps, step), start.steps.end());
  return start;
}

Transform Transform::of_element(size_t element) const {
  const auto pick = [&](const std::vector<double>& all) { return all.empty() ? all : std::vector{all.at(element)}; };
  return {steps, pick(scale), pick(mean), pick(stddev), limit};
}

Tensor Transform::apply(const Tensor& numbers, const Shape& shape) const {
  Tensor x = is_floating(numbers.dtype()) ? numbers : cast(numbers, DType::kFloat64);
  for (const Step step : steps) {
    switch (step) {
      case Step::kLog1p:
        x = log1p(maximum(x, 0));
        break;
      case Step::kAsinh:
        x = scaled_asinh(x, constant(scale, shape));
        break;
      case Step::kStandardize:
        x = (x - cast(constant(mean, shape), x.dtype())) / cast(constant(stddev, shape), x.dtype());
        break;
      case Step::kClip:
        x = clip_by_value(x, -limit, limit);
    }
  }
  return x;
}

double Transform::undo(double result) const {
  for (const Step step : std::views::reverse(steps)) {
    if (step == Step::kLog1p) result = std::expm1(result);
    if (step == Step::kAsinh) result = std::sinh(result) * scale.front();
    if (step == Step::kStandardize) result = result * stddev.front() + mean.front();
  }
  return result;
}

Transform read_transform(const Setting& entry, const Shape& shape, Traits& traits) {
  Transform transform;
  Names names;
  for (const Setting& item : entry["transform"].items()) {
    const auto [name, step] = item.choose(kTransformSteps);
    if (!step) continue;
    if (has_step(transform, *step)) item.refuse("repeats {}. List each step once.", name);
    transform.steps.push_back(*step);
    names.push_back(name);
  }
  traits.emplace_back(entry["transform"], names.empty() ? "none" : fmt::to_string(fmt::join(names, " then ")));

  const auto takes = [&](const std::string& step, const Names& keys) {
    if (std::ranges::count(names, step) > 0) return true;
    for (const std::string& key : keys) {
      if (entry[key]) entry[key].refuse("needs transform: {}. Add that, or remove {}.", step, fmt::join(keys, " and "));
    }
    return false;
  };
  if (takes("asinh", {"scale"})) {
    transform.scale = read_divisors(entry["scale"], shape);
    traits.emplace_back(entry["scale"], transform.scale).counts = !transform.scale.empty();
  }
  if (takes("standardize", {"mean", "stddev"})) {
    auto [mean, stddev] = read_standardization(entry["mean"], entry["stddev"], shape, traits);
    transform.mean = std::move(mean);
    transform.stddev = std::move(stddev);
  }
  if (takes("clip", {"limit"})) {
    transform.limit = entry["limit"].number_or(transform.limit);
    if (transform.limit <= 0) entry["limit"].refuse("must be above 0.");
    traits.emplace_back(entry["limit"], transform.limit);
  }
  return transform;
}

std::vector<double> read_elements(const Setting& setting, const Shape& shape) {
  std::vector<double> elements = setting.numbers();
  if (elements.size() == 1) elements.resize(shape.num_elements(), elements.front());
  if (setting && std::ssize(elements) != shape.num_elements()) {
    setting.refuse("has {} numbers, but the shape is {}. Give one, or one for each element.", elements.size(), shape);
  }
  return elements;
}

Standardization read_standardization(const Setting& mean, const Setting& stddev, const Shape& shape, Traits& traits) {
  if (bool(mean) != bool(stddev)) {
    (mean ? stddev : mean).refuse("is missing. Give both {} and {}, or neither.", mean.key(), stddev.key());
  }
  Standardization given{read_elements(mean, shape), read_divisors(stddev, shape)};
  traits.emplace_back(mean, given.mean).counts = bool(mean);
  traits.emplace_back(stddev, given.stddev).counts = bool(stddev);
  return given;
}

}  // namespace reckon::job
