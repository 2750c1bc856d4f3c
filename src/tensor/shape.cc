#include "reckon/tensor/shape.h"

#include <algorithm>
#include <ostream>

#include "base/messages.h"

namespace reckon {
namespace {

// A tensor without elements needs no memory, but kernels still add up its other sizes, and step through them.
constexpr int64_t kMostEmptyParts = int64_t{1} << 48;

[[noreturn]] void refuse_size(const Shape& shape) {
  fail<ResourceExhausted>("A tensor of shape {} is too big for any memory. Make it smaller.", shape);
}

}  // namespace

Shape Shape::unknown_rank() {
  Shape shape;
  shape.rank_ = kUnknown;
  return shape;
}

int64_t Shape::num_elements() const {
  if (!has_rank()) return kUnknown;
  int64_t count = 1;
  bool is_empty = false;
  for (const int64_t size : dims()) {
    if (size == kUnknown) return kUnknown;
    is_empty |= size == 0;
    if (__builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count)) refuse_size(*this);
  }
  if (is_empty && count > kMostEmptyParts) refuse_size(*this);
  return is_empty ? 0 : count;
}

bool Shape::is_compatible_with(const Shape& other) const {
  if (!has_rank() || !other.has_rank()) return true;
  return std::ranges::equal(dims(), other.dims(),
                            [](int64_t a, int64_t b) { return a == b || a == kUnknown || b == kUnknown; });
}

Shape Shape::slice(int begin, int end) const {
  if (!has_rank()) return *this;
  end = std::min(end, rank_);
  return begin < end ? Shape(dims().subspan(begin, end - begin)) : Shape();
}

Shape Shape::with(int axis, int64_t size) const {
  if (size < kUnknown) refuse(size);
  if (!has_rank()) return *this;
  if (axis < 0 || axis >= rank_) refuse_axis(axis);
  Shape result = *this;
  result.dims_[axis] = size;
  return result;
}

Shape Shape::concatenate(const Shape& tail) const {
  if (!has_rank() || !tail.has_rank()) return unknown_rank();
  Shape result = *this;
  for (const int64_t size : tail.dims()) result.push_back(size);
  return result;
}

void Shape::refuse(int64_t size) const {
  if (size < kUnknown) fail("A dimension cannot have size {}.", size);
  fail("Shape {} cannot take another dimension; a tensor has at most {}.", format_as(*this), kMaxRank);
}

void Shape::refuse_axis(int axis) const { fail("The shape {} has no axis {}.", format_as(*this), axis); }

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << format_as(shape); }

std::string format_as(const Shape& shape) {
  if (!shape.has_rank()) return "[...]";
  std::string result = "[";
  for (const int64_t size : shape.dims()) {
    if (result.size() > 1) result += ", ";
    result += size == Shape::kUnknown ? "?" : std::to_string(size);
  }
  return result + "]";
}

}  // namespace reckon
