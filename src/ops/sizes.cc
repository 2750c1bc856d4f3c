#include "ops/sizes.h"

#include <algorithm>
#include <array>

#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

// Not every pure op, since one such as Identity is there to be fed.
constexpr std::array<std::string_view, 10> kArithmetic{"AddV2",    "Sub",     "Mul",     "Neg",  "FloorDiv",
                                                       "FloorMod", "Maximum", "Minimum", "Cast", "Prod"};
constexpr int kDeepestFold = 8;

Tensor folded(const Tensor& x, int depth) {
  const bool is_arithmetic = std::ranges::count(kArithmetic, x.node()->op->name) > 0;
  if (x.has_value() || depth == 0 || !is_arithmetic || !is_integer(x.dtype())) return x;
  Node copy = *x.node();
  for (Tensor& input : copy.inputs) {
    input = folded(input, depth - 1);
    if (!input.has_value()) return x;
  }
  return {run_now(copy), x.index()};
}

Tensor integer_scalar(const Tensor& x) {
  if (!is_integer(x.dtype()) || x.shape().rank() > 0) {
    fail("A size or position must be an integer scalar, not {} {}.", x.dtype(), x.shape());
  }
  return reshape(folded(as_indices(x)), Shape());
}

}  // namespace

Sizes::Sizes(const Shape& shape) : known_(shape) {
  if (!shape.has_rank()) fail("A shape of unknown rank gives no sizes. shape(x) has those of x when it runs.");
}

Sizes::Sizes(const Tensors& scalars) {
  scalars_.reserve(scalars.size());
  for (const Tensor& scalar : scalars) {
    const Tensor& size = scalars_.emplace_back(integer_scalar(scalar));
    known_.push_back(size.has_value() ? value_of(size).number<int64_t>() : Shape::kUnknown);
  }
  if (!std::ranges::all_of(scalars_, &Tensor::has_value)) vector_ = integer_vector(scalars_);
}

Sizes::Sizes(const Tensor& vector) {
  if (!is_integer(vector.dtype()) || !vector.shape().is_compatible_with({Shape::kUnknown})) {
    fail("Sizes must be an integer vector, not {} {}.", vector.dtype(), vector.shape());
  }
  const Tensor sizes = folded(as_indices(vector));
  if (sizes.has_value()) {
    known_ = Shape(sizes.data<int64_t>());
    return;
  }
  vector_ = sizes;
  if (sizes.node()->is(kShape)) {
    known_ = sizes.node()->shape(0);
  } else if (sizes.shape()[0] == Shape::kUnknown) {
    known_ = Shape::unknown_rank();
  } else {
    for (int64_t axis = 0; axis < sizes.shape()[0]; ++axis) known_.push_back(Shape::kUnknown);
  }
}

Tensor Sizes::vector() const { return is_constant() ? to_tensor(Value::of(known_.dims(), {known_.rank()})) : vector_; }

Tensor Sizes::operator[](int axis) const {
  if (axis < 0 || axis >= known_.rank()) fail("The sizes {} have none for axis {}.", known_, axis);
  if (is_constant() || known_[axis] != Shape::kUnknown) return to_tensor(Value::scalar(known_[axis]));
  return scalars_.empty() ? strided_slice(vector_, {axis}) : scalars_[axis];
}

int known_rank(std::string_view op, const Tensor& x) {
  if (!x.shape().has_rank())
    fail("{} needs a tensor of known rank. Use ensure_shape() or reshape() to give it one.", op);
  return x.shape().rank();
}

int static_axis(std::string_view op, const Tensor& x, int64_t axis) {
  const int rank = known_rank(op, x);
  if (axis < -rank || axis >= rank) fail("{}: a tensor of shape {} has no axis {}.", op, x.shape(), axis);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Tensors dimensions(const Tensor& x) {
  Tensors sizes(x.shape().rank());
  for (int axis = 0; axis < x.shape().rank(); ++axis) sizes[axis] = dimension(x, axis);
  return sizes;
}

Tensor folded(const Tensor& x) { return folded(x, kDeepestFold); }

Tensor as_indices(const Tensor& x) { return is_integer(x.dtype()) ? cast(x, DType::kInt64) : x; }

Tensor checked_size(std::string_view op, const Tensor& size) {
  Tensor scalar = integer_scalar(size);
  if (scalar.has_value() && scalar.item<int64_t>() < 0) fail("{}: a size cannot be {}.", op, value_of(scalar));
  return scalar;
}

Tensor integer_vector(const Tensors& scalars) {
  Tensors entries(scalars.size());
  std::ranges::transform(scalars, entries.begin(), integer_scalar);
  if (!std::ranges::all_of(entries, &Tensor::has_value)) return stack(entries);
  std::vector<int64_t> numbers(entries.size());
  std::ranges::transform(entries, numbers.begin(), &Tensor::item<int64_t>);
  return constant(numbers);
}

Tensor closed_sizes(std::string_view op, const Sizes& sizes) {
  if (sizes.is_constant() && std::ranges::count(sizes.known().dims(), Shape::kUnknown) > 0) {
    fail("{}: the shape {} must be fully known. Give a size that is not known yet as a tensor: dimension(x, 0).", op,
         sizes.known());
  }
  return sizes.vector();
}

Shape sizes_in(const Node& node, const Value& sizes, int64_t least) {
  const auto entries = sizes.data<int64_t>();
  if (sizes.shape().rank() != 1 || sizes.size() > Shape::kMaxRank ||
      std::ranges::any_of(entries, [&](int64_t size) { return size < least; })) {
    node.reject("{} is not a vector of up to {} sizes.", sizes, Shape::kMaxRank);
  }
  return Shape(entries);
}

Tensor zero_of(DType dtype) {
  if (dtype == DType::kVoid) fail("An op without a value has no zeros.");
  return to_tensor(Value::zeros(dtype, {}));
}

}  // namespace reckon
