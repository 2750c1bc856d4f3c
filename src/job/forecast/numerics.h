#pragma once

#include <span>
#include <vector>

#include "base/function_ref.h"

namespace reckon::forecast {

using Vector = std::vector<double>;

/// The weights of `columns` whose sum is nearest to `target`. A column that earlier ones explain gets none.
class LeastSquares {
 public:
  LeastSquares() = default;
  LeastSquares(const std::vector<Vector>& columns, const Vector& target);

  [[nodiscard]] const Vector& weights() const { return weights_; }
  /// The variance of Σ row · weights, for errors of variance 1.
  [[nodiscard]] double variance_of(Vector row) const;

 private:
  void solve_lower(Vector& x) const;

  std::vector<Vector> lower_;  // Cholesky's factor, with 0 on the diagonal for a column that is left out.
  Vector weights_;
};

double dot(std::span<const double> a, std::span<const double> b);

/// A point near which `cost` is least, by Nelder and Mead's simplex, to within `tolerance` of the cost.
Vector minimize(FunctionRef<double(const Vector&)> cost, const Vector& start, double tolerance);
/// The same for one number in a range, by golden sections.
double minimize_between(FunctionRef<double(double)> cost, double low, double high);

/// The strength of a wave of each frequency i / (2 · result's size), on a grid at least four times as fine as 1 / size.
Vector periodogram(const Vector& x);

/// How many estimated standard deviations on each side hold that share of Student's distribution.
double student_reach(double share, double degrees_of_freedom);

}  // namespace reckon::forecast
