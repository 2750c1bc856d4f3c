#include "job/forecast/numerics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

namespace reckon::forecast {
namespace {

constexpr int kSimplexMovesPerParameter = 60;
constexpr int kGoldenSections = 24;

using Spectrum = std::vector<std::complex<double>>;

Spectrum fourier(Spectrum x) {
  const size_t half = x.size() / 2;
  if (half == 0) return x;
  Spectrum even(half), odd(half);
  for (size_t i = 0; i < half; ++i) std::tie(even[i], odd[i]) = std::pair(x[2 * i], x[2 * i + 1]);
  even = fourier(std::move(even));
  odd = fourier(std::move(odd));
  const std::complex<double> step = std::polar(1.0, -std::numbers::pi / static_cast<double>(half));
  std::complex<double> turn = 1;
  for (size_t i = 0; i < half; ++i, turn *= step) {
    x[i] = even[i] + turn * odd[i];
    x[i + half] = even[i] - turn * odd[i];
  }
  return x;
}

}  // namespace

double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

LeastSquares::LeastSquares(const std::vector<Vector>& columns, const Vector& target) {
  for (const Vector& column : columns) {
    Vector row(lower_.size());
    for (size_t j = 0; j < row.size(); ++j) row[j] = dot(column, columns[j]);
    solve_lower(row);
    const double whole = dot(column, column), left = whole - dot(row, row);
    row.push_back(left > 1e-9 * whole && left > 1e-14 ? std::sqrt(left) : 0);
    lower_.push_back(std::move(row));
    weights_.push_back(dot(column, target));
  }
  solve_lower(weights_);
  for (size_t i = weights_.size(); i-- > 0;) {
    if (lower_[i][i] > 0) weights_[i] /= lower_[i][i];
    for (size_t j = 0; j < i; ++j) weights_[j] -= lower_[i][j] * weights_[i];
  }
}

void LeastSquares::solve_lower(Vector& x) const {
  for (size_t i = 0; i < x.size(); ++i) {
    x[i] = lower_[i][i] > 0 ? (x[i] - dot(std::span(x).first(i), lower_[i])) / lower_[i][i] : 0;
  }
}

double LeastSquares::variance_of(Vector row) const {
  solve_lower(row);
  return dot(row, row);
}

Vector minimize(FunctionRef<double(const Vector&)> cost, const Vector& start, double tolerance) {
  if (start.empty()) return start;
  struct Corner {
    double cost;
    Vector place;
  };
  const auto corner_at = [&](Vector place) {
    const double value = cost(place);
    return Corner{std::isnan(value) ? INFINITY : value, std::move(place)};
  };
  const auto toward = [](Vector from, const Vector& to, double share) {
    for (size_t i = 0; i < from.size(); ++i) from[i] += share * (to[i] - from[i]);
    return from;
  };
  std::vector<Corner> simplex = {corner_at(start)};
  for (size_t i = 0; i < start.size(); ++i) {
    Vector moved = start;
    moved[i] += 0.9;
    simplex.push_back(corner_at(moved));
  }
  for (int64_t move = 0;; ++move) {
    std::ranges::stable_sort(simplex, {}, &Corner::cost);
    Corner &best = simplex.front(), &worst = simplex.back();
    const bool is_settled = move > 2 && worst.cost - best.cost < tolerance;
    if (is_settled || move == kSimplexMovesPerParameter * std::ssize(start)) return best.place;
    Vector centre = best.place;
    for (size_t i = 1; i < start.size(); ++i) centre = toward(centre, simplex[i].place, 1 / static_cast<double>(i + 1));

    const Corner mirrored = corner_at(toward(centre, worst.place, -1));
    if (mirrored.cost < best.cost) {
      worst = std::ranges::min(mirrored, corner_at(toward(centre, worst.place, -2)), {}, &Corner::cost);
    } else if (mirrored.cost < simplex[start.size() - 1].cost) {
      worst = mirrored;
    } else if (const Corner nearer = corner_at(toward(centre, worst.place, 0.5)); nearer.cost < worst.cost) {
      worst = nearer;
    } else {
      for (size_t i = 1; i < simplex.size(); ++i) simplex[i] = corner_at(toward(best.place, simplex[i].place, 0.5));
    }
  }
}

double minimize_between(FunctionRef<double(double)> cost, double low, double high) {
  double inner = high - (high - low) / std::numbers::phi, inner_cost = cost(inner);
  for (int i = 0; i < kGoldenSections; ++i) {
    const double other = low + high - inner, other_cost = cost(other);
    const double worse = other_cost < inner_cost ? inner : other;
    if (other_cost < inner_cost) std::tie(inner, inner_cost) = std::pair(other, other_cost);
    (worse < inner ? low : high) = worse;
  }
  return inner;
}

Vector periodogram(const Vector& x) {
  Spectrum padded(x.begin(), x.end());
  padded.resize(std::bit_ceil(4 * x.size()));
  const Spectrum spectrum = fourier(std::move(padded));
  Vector strengths(spectrum.size() / 2);
  for (size_t i = 0; i < strengths.size(); ++i) strengths[i] = std::norm(spectrum[i]);
  return strengths;
}

// The normal distribution's, with the first terms of Fisher's expansion.
double student_reach(double share, double degrees_of_freedom) {
  double low = 0, high = 10;
  while (high - low > 1e-12) {
    const double middle = (low + high) / 2;
    (std::erf(middle / std::numbers::sqrt2) < share ? low : high) = middle;
  }
  const double z = low, z2 = z * z, n = degrees_of_freedom;
  return z * (1 + (z2 + 1) / (4 * n) + ((5 * z2 + 16) * z2 + 3) / (96 * n * n));
}

}  // namespace reckon::forecast
