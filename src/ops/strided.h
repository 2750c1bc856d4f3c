// Walking a value's elements in another order than they lie in. Transposing, slicing and broadcasting are all such
// walks. They take any dtype, and allocate nothing.
#pragma once

#include <array>
#include <initializer_list>
#include <span>

#include "base/function_ref.h"
#include "tensor/value.h"

namespace reckon {

/// Position (i, j, ...) of a shape stands for element first + i · steps[0] + j · steps[1] + ... of a value.
struct StridedView {
  int64_t first = 0;
  std::array<int64_t, Shape::kMaxRank> steps{};

  /// The elements as they lie.
  static StridedView of(const Shape& shape);
  /// `part` must broadcast to `whole`.
  static StridedView broadcast(const Shape& part, const Shape& whole);
};

/// The positions [at, at + count) of a shape, in row-major order. In view v they stand for first[v], first[v] +
/// step[v], and so on.
struct StridedRun {
  static constexpr size_t kMostViews = 3;

  int64_t at = 0;
  int64_t count = 1;
  std::array<int64_t, kMostViews> first{};
  std::array<int64_t, kMostViews> step{};
};

using RunVisitor = FunctionRef<void(const StridedRun&)>;

/// Covers `shape`, in order, with runs that are as long as the views allow.
void for_each_run(const Shape& shape, std::span<const StridedView> views, RunVisitor visit);
/// The same for operands that broadcast to the shape of `whole`. Each step is 0 or 1.
void for_each_broadcast_run(const Value& whole, std::initializer_list<const Value*> operands, RunVisitor visit);

/// Fills `count` elements of `out` from `at` on, with elements first, first + step, ... of `from`.
void copy_run(const Value& from, int64_t first, int64_t step, int64_t count, Value& out, int64_t at);
/// Fills `out` with a view of `from`.
void read_view(const Value& from, const StridedView& view, Value& out);
/// Its transpose, for floats: zeroes `out`, and adds each element of `from` to its place in the view.
void sum_into_view(const Value& from, const StridedView& view, Value& out);

}  // namespace reckon
