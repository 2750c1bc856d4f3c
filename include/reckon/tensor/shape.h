#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <string>

namespace reckon {

/// The sizes of a tensor's dimensions. While a graph is built, a size or even the rank may be unknown.
/// `Shape{}` is a scalar's. A shape never allocates.
class Shape {
 public:
  static constexpr int kMaxRank = 8;
  static constexpr int64_t kUnknown = -1;

  Shape() = default;
  Shape(std::initializer_list<int64_t> dims) : Shape(std::span(dims.begin(), dims.size())) {}
  explicit Shape(std::span<const int64_t> dims) {
    for (const int64_t size : dims) push_back(size);
  }
  static Shape unknown_rank();

  [[nodiscard]] bool has_rank() const { return rank_ >= 0; }
  /// kUnknown if the rank is not known.
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] std::span<const int64_t> dims() const { return std::span(dims_).first(has_rank() ? rank_ : 0); }
  /// A negative axis counts from the end, and one that is not there throws InvalidArgument. Every size of a shape
  /// without a rank is kUnknown.
  [[nodiscard]] int64_t operator[](int axis) const {
    if (!has_rank()) return kUnknown;
    if (axis >= rank_ || axis < -rank_) refuse_axis(axis);
    return dims_[axis < 0 ? axis + rank_ : axis];
  }
  [[nodiscard]] int64_t back() const { return (*this)[-1]; }

  [[nodiscard]] bool is_fully_defined() const { return num_elements() != kUnknown; }
  /// kUnknown unless every size is known. Throws ResourceExhausted if the count does not fit 64 bits.
  [[nodiscard]] int64_t num_elements() const;
  /// Whether one tensor could have both shapes.
  [[nodiscard]] bool is_compatible_with(const Shape& other) const;

  /// The dimensions in [begin, end); by default to the last.
  [[nodiscard]] Shape slice(int begin, int end = kMaxRank) const;
  [[nodiscard]] Shape with(int axis, int64_t size) const;
  [[nodiscard]] Shape concatenate(const Shape& tail) const;
  /// Throws InvalidArgument past kMaxRank dimensions, or for a size below kUnknown.
  void push_back(int64_t size) {
    if (rank_ < 0 || rank_ == kMaxRank || size < kUnknown) refuse(size);
    dims_[rank_++] = size;
  }

  bool operator==(const Shape&) const = default;

 private:
  [[noreturn]] void refuse(int64_t size) const;
  [[noreturn]] void refuse_axis(int axis) const;

  std::array<int64_t, kMaxRank> dims_{};
  int rank_ = 0;
};

/// "[?, 3]".
std::string format_as(const Shape& shape);
std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace reckon
