// The one kind of model that the command fits: a sum of columns, such as a line and the waves of a season, with errors
// that follow a Process. Where the process has a drifting level, slope or season, the columns are where those start.
#pragma once

#include <memory>
#include <vector>

#include "job/forecast/process.h"

namespace reckon::forecast {

/// A number for each step, of the past and of all that is to be forecast.
using Regressor = std::shared_ptr<const Vector>;
using Regressors = std::vector<Regressor>;

Regressor tabulate(size_t steps, FunctionRef<double(double step)> formula);
/// A constant, and with `has_slope` the step.
Regressors line(size_t steps, bool has_slope);

struct Expectation {
  Vector mean;
  Vector variance;
};

/// Here and below, a value that is missing is NaN.
class Regression {
 public:
  /// For given parameters of the process.
  Regression(const Vector& values, Regressors columns, const ProcessForm& form, Vector parameters);
  /// By maximum likelihood. To save time, the parameters are searched with the weights of `waves` held at those that
  /// give `shape`, which may be empty.
  static Regression fit(const Vector& values, const Regressors& trend, const Regressors& waves, const Vector& shape,
                        const ProcessForm& form);

  /// Akaike's final prediction error, on the scale of his information criterion: less is better. In a short series the
  /// process's parameters cost more. Infinite if there are too few values.
  [[nodiscard]] double score() const;
  [[nodiscard]] double degrees_of_freedom() const { return count_ - estimated(); }
  [[nodiscard]] const ProcessForm& form() const { return form_; }
  [[nodiscard]] const Vector& parameters() const { return parameters_; }
  /// The square of a column's weight, in its standard errors.
  [[nodiscard]] double evidence_for(size_t column) const;
  /// The weighted sum of the columns from `first` on.
  [[nodiscard]] Vector sum_from(size_t first) const;
  /// The errors of the process at the steps that it was fitted on, with 0 for missing values.
  [[nodiscard]] const Vector& errors() const { return errors_; }

  /// For the steps after `values`, which start as those that it was fitted on, and may be more.
  [[nodiscard]] Expectation predict(const Vector& values, size_t horizon) const;

 private:
  [[nodiscard]] double estimated() const { return static_cast<double>(columns_.size() + parameters_.size()); }
  [[nodiscard]] double error_variance() const;

  Regressors columns_;
  ProcessForm form_;
  Vector parameters_;
  LeastSquares solution_;
  Vector errors_;
  double count_ = 0;
  double squares_ = 0;
  double cost_of_gaps_ = 0;  // To the likelihood, since the errors after them are wider.
};

/// `values` less `part`, which may be longer or empty.
Vector without(Vector values, const Vector& part);
double count_known(std::span<const double> values);

}  // namespace reckon::forecast
