#include "job/forecast/regression.h"

#include <algorithm>
#include <cmath>

namespace reckon::forecast {
namespace {

constexpr double kLeastMeanSquare = 1e-18;  // Of values that were scaled. A fit that is closer is exact.
constexpr double kScoreTolerance = 0.02;

// Of each error, beside a usual one. That after a gap also holds those of the missing steps. A missing value's is 0.
Vector weights_of_errors(const Vector& values, const Process& process) {
  std::vector<size_t> gaps(values.size());
  for (size_t t = 1; t < values.size(); ++t) gaps[t] = std::isnan(values[t - 1]) ? gaps[t - 1] + 1 : 0;
  Vector by_gap = process.response(std::ranges::max(gaps) + 1), weights(values.size());
  for (double echoes = 0; double& weight : by_gap) weight = 1 / std::sqrt(echoes += weight * weight);
  for (size_t t = 0; t < values.size(); ++t) weights[t] = std::isnan(values[t]) ? 0 : by_gap[gaps[t]];
  return weights;
}

}  // namespace

Regressor tabulate(size_t steps, FunctionRef<double(double)> formula) {
  Vector column(steps);
  for (size_t t = 0; t < steps; ++t) column[t] = formula(static_cast<double>(t));
  return std::make_shared<const Vector>(std::move(column));
}

Regressors line(size_t steps, bool has_slope) {
  Regressors columns = {tabulate(steps, [](double) { return 1.0; })};
  if (has_slope) columns.push_back(tabulate(steps, [](double step) { return step; }));
  return columns;
}

Vector without(Vector values, const Vector& part) {
  for (size_t t = 0; t < std::min(values.size(), part.size()); ++t) values[t] -= part[t];
  return values;
}

double count_known(std::span<const double> values) {
  return static_cast<double>(std::ranges::count_if(values, [](double value) { return !std::isnan(value); }));
}

Regression::Regression(const Vector& values, Regressors columns, const ProcessForm& form, Vector parameters)
    : columns_(std::move(columns)), form_(form), parameters_(std::move(parameters)), count_(count_known(values)) {
  const Process process(form_, parameters_);
  const Vector weights = weights_of_errors(values, process);
  for (const double weight : weights) cost_of_gaps_ -= weight > 0 && weight < 1 ? 2 * std::log(weight) : 0;
  const auto whitened = [&](const Vector& x) {
    Vector surprises = process.surprises(std::span(x).first(values.size()), values);
    for (size_t t = 0; t < values.size(); ++t) surprises[t] = weights[t] > 0 ? weights[t] * surprises[t] : 0;
    return surprises;
  };
  std::vector<Vector> inputs;
  inputs.reserve(columns_.size());
  for (const Regressor& column : columns_) inputs.push_back(whitened(*column));
  errors_ = whitened(values);
  solution_ = LeastSquares(inputs, errors_);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const double weight = solution_.weights()[i];
    for (size_t t = 0; t < errors_.size(); ++t) errors_[t] -= weight * inputs[i][t];
  }
  squares_ = std::max(dot(errors_, errors_), kLeastMeanSquare * count_);
}

Regression Regression::fit(const Vector& values, const Regressors& trend, const Regressors& waves, const Vector& shape,
                           const ProcessForm& form) {
  const Vector rest = without(values, shape);
  const auto cost = [&](const Vector& parameters) {
    const Regression trial(rest, trend, form, parameters);
    return trial.count_ * std::log(trial.squares_) + trial.cost_of_gaps_;
  };
  Regressors all = trend;
  all.insert(all.end(), waves.begin(), waves.end());
  const double tolerance = kScoreTolerance * std::max(1.0, static_cast<double>(values.size()) / 200);
  return {values, std::move(all), form, minimize(cost, form.first_guess(), tolerance)};
}

double Regression::score() const {
  if (degrees_of_freedom() < 2 || !std::isfinite(squares_)) return INFINITY;
  const double final_error = squares_ / count_ * (count_ + estimated()) / degrees_of_freedom();
  const auto searched = static_cast<double>(parameters_.size());
  return count_ * std::log(final_error) + cost_of_gaps_ + 2 * searched * (searched + 3) / degrees_of_freedom();
}

double Regression::error_variance() const { return squares_ / std::max(degrees_of_freedom(), 1.0); }

double Regression::evidence_for(size_t column) const {
  Vector unit(columns_.size());
  unit[column] = 1;
  const double variance = solution_.variance_of(std::move(unit)) * error_variance();
  return variance > 0 ? std::pow(solution_.weights()[column], 2) / variance : 0;
}

Vector Regression::sum_from(size_t first) const {
  Vector sum(columns_.front()->size());
  for (size_t i = first; i < columns_.size(); ++i) {
    for (size_t t = 0; t < sum.size(); ++t) sum[t] += solution_.weights()[i] * (*columns_[i])[t];
  }
  return sum;
}

// The variance has two parts: the errors since the last value, and the doubt about the weights.
Expectation Regression::predict(const Vector& values, size_t horizon) const {
  const Process process(form_, parameters_);
  const size_t start = values.size(), end = start + horizon;
  const Vector fitted = sum_from(0);
  Vector rest = without(values, fitted);
  rest.resize(end, 0);
  const Vector unexpected = process.surprises(rest, values);
  std::vector<Vector> inputs;
  inputs.reserve(columns_.size());
  for (const Regressor& column : columns_) inputs.push_back(process.surprises(std::span(*column).first(end), values));

  size_t unseen = start;
  while (unseen > 0 && std::isnan(values[unseen - 1])) --unseen;
  const Vector response = process.response(end - unseen);
  Expectation result;
  double echoes = 0;
  for (size_t t = unseen; t < end; ++t) {
    echoes += std::pow(response[t - unseen], 2);
    if (t < start) continue;
    Vector row(inputs.size());
    std::ranges::transform(inputs, row.begin(), [&](const Vector& input) { return input[t]; });
    result.mean.push_back(fitted[t] - unexpected[t]);
    result.variance.push_back(error_variance() * (echoes + solution_.variance_of(std::move(row))));
  }
  return result;
}

}  // namespace reckon::forecast
