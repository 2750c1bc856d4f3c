#include "reckon/tensor/shape.h"

#include <algorithm>
#include <ostream>

#include "base/messages.h"

namespace reckon {

Shape Shape::unknown_rank() {
  Shape shape;
  shape.rank_ = kUnknown;
  return shape;
}

int64_t Shape::num_elements() const {
  if (!has_rank()) return kUnknown;
  int64_t count = 1;
  for (const int64_t size : dims()) {
    if (size == kUnknown) return kUnknown;
    if (__builtin_mul_overflow(count, size, &count)) {
      fail<ResourceExhausted>("A tensor of shape {} is too big for any memory. Make it smaller.", format_as(*this));
    }
  }
  return count;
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
  Shape result = *this;
  if (has_rank()) result.dims_[axis] = size;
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
