// What the kernels' property tests share: a run per Highway target, seeded draws, and matrices that catch overruns.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "base/function_ref.h"
#include "base/random.h"
#include "kernels/matrix.h"

namespace reckon::kernels {

/// Calls `body` once for each compiled target that this CPU can run, with the kernels dispatching to that target.
void on_every_target(FunctionRef<void()> body);

class Draws {
 public:
  explicit Draws(uint64_t seed) : stream_(seed) {}

  int64_t below(int64_t bound) { return static_cast<int64_t>(stream_.below(next_++, bound)); }
  int64_t one_of(std::initializer_list<int64_t> values) { return values.begin()[below(std::ssize(values))]; }
  bool coin() { return below(2) == 1; }
  float between(float low, float high) { return low + (high - low) * stream_.uniform(next_++); }

 private:
  RandomStream stream_;
  uint64_t next_ = 0;
};

/// A matrix of random numbers that touches an unreadable page at one end, chosen at random. The `gap` floats between
/// two rows are NaN, so that using one spoils the result; the destructor checks that they were not written.
class FencedMatrix : public Matrix {
 public:
  FencedMatrix(Draws& draws, int64_t height, int64_t width, int64_t gap = 0, float low = -1, float high = 1);
  ~FencedMatrix();
  FencedMatrix(const FencedMatrix&) = delete;
  FencedMatrix& operator=(const FencedMatrix&) = delete;

 private:
  std::byte* mapping_;
  size_t mapping_bytes_;
};

/// The elements, row after row.
std::vector<double> elements(ConstMatrix matrix);

/// Whether each element is within `tolerance` of the expected one, relative to the larger of that one and 1.
testing::AssertionResult is_near(ConstMatrix actual, const std::vector<double>& expected, double tolerance);

}  // namespace reckon::kernels
