// Two kinds of argument that many ops take.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "reckon/graph/tensor.h"

namespace reckon {

/// One axis, or a list of them: `1`, `{0, -1}`. A negative axis counts from the end.
struct Axes : std::vector<int64_t> {
  Axes() = default;
  Axes(std::integral auto axis) : vector{static_cast<int64_t>(axis)} {}
  Axes(std::initializer_list<int64_t> axes) : vector(axes) {}
  Axes(std::vector<int64_t> axes) : vector(std::move(axes)) {}
};

/// A size for each axis, any of which may be known only when the graph runs: a Shape, a list of integers and scalar
/// tensors, or an integer vector.
///   zeros({2, 3})    zeros({dimension(x, 0), 3})    zeros(shape(x))
class Sizes {
 public:
  Sizes() = default;
  Sizes(const Shape& shape);
  Sizes(const std::vector<int64_t>& sizes) : Sizes(Shape(sizes)) {}
  Sizes(std::initializer_list<Tensor> scalars) : Sizes(Tensors(scalars)) {}
  Sizes(const Tensors& scalars);
  Sizes(const Tensor& vector);

  /// Whether all are known already.
  [[nodiscard]] bool is_constant() const { return !vector_.defined(); }
  /// Those that are known already.
  [[nodiscard]] const Shape& known() const { return known_; }
  /// As an int64 vector.
  [[nodiscard]] Tensor vector() const;
  /// As an int64 scalar. Their number must be known, and above `axis`.
  [[nodiscard]] Tensor operator[](int axis) const;

 private:
  Shape known_;
  Tensor vector_;
  Tensors scalars_;
};

}  // namespace reckon
