#include "ops/sizes.h"

#include <algorithm>
#include <array>

#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

// Not every pure op is looked through, since one such as Identity is there to be fed.
constexpr std::array<std::string_view, 9> kArithmetic{"AddV2",    "Sub",     "Mul",     "Neg", "FloorDiv",
                                                      "FloorMod", "Maximum", "Minimum", "Prod"};
constexpr std::array<std::string_view, 4> kMoves{"Cast", "ConcatV2", "ExpandDims", "StridedSlice"};
constexpr int kDeepestFold = 8;

// Whether `x` could be sizes, and comes from one of these ops.
bool comes_from(const Tensor& x, std::span<const std::string_view> ops) {
  const int64_t count = x.shape().num_elements();
  return (x.dtype() == DType::kInt32 || x.dtype() == DType::kInt64) && count >= 0 && count <= Shape::kMaxRank &&
         std::ranges::count(ops, x.node()->op->name) > 0;
}

// The op of `x`, run on the values that `evaluate` gives its inputs; `x` itself if one has none.
Tensor run_on_values(const Tensor& x, Tensor (*evaluate)(const Tensor&, int), int depth) {
  if (depth == 0) return x;
  Node copy = *x.node();
  for (Tensor& input : copy.inputs) {
    input = evaluate(input, depth - 1);
    if (!input.has_value()) return x;
  }
  return {run_now(copy), x.index()};
}

Tensor fold(const Tensor& x, int depth) {
  return comes_from(x, kArithmetic) || comes_from(x, kMoves) ? run_on_values(x, fold, depth) : x;
}

// The same, with -1 for each element that is not known yet, so that the others are known through slices and joins.
Tensor fold_partly(const Tensor& x, int depth) {
  const int64_t count = x.shape().num_elements();
  if (x.has_value() || count < 0 || count > Shape::kMaxRank ||
      (x.dtype() != DType::kInt32 && x.dtype() != DType::kInt64)) {
    return x;
  }
  if (x.node()->is(kShape)) return Sizes(x.node()->shape(0)).vector();
  Tensor known = comes_from(x, kMoves) ? run_on_values(x, fold_partly, depth) : fold(x, depth);
  if (known.has_value()) return known;
  Value unknown(x.dtype(), x.shape());
  std::ranges::fill(unknown.mutable_bytes(), std::byte{0xFF});
  return to_tensor(std::move(unknown));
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
    known_.push_back(fold_partly(size, kDeepestFold).item<int64_t>());
  }
  if (!std::ranges::all_of(scalars_, &Tensor::has_value)) vector_ = integer_vector(scalars_);
}

Sizes::Sizes(const Tensor& vector) {
  if (!is_integer(vector.dtype()) || !vector.shape().is_compatible_with({Shape::kUnknown})) {
    fail("Sizes must be an integer vector, not {} {}.", vector.dtype(), vector.shape());
  }
  const Tensor sizes = folded(as_indices(vector));
  if (!sizes.has_value()) vector_ = sizes;
  const Tensor known = fold_partly(sizes, kDeepestFold);
  known_ = known.has_value() ? Shape(known.data<int64_t>()) : Shape::unknown_rank();
}

Tensor Sizes::vector() const { return is_constant() ? to_tensor(Value::of(known_.dims(), {known_.rank()})) : vector_; }

Tensor Sizes::operator[](int axis) const {
  if (axis < 0 || axis >= known_.rank()) fail("The sizes {} have none for axis {}.", known_, axis);
  if (is_constant() || known_[axis] != Shape::kUnknown) return to_tensor(Value::scalar(known_[axis]));
  return scalars_.empty() ? strided_slice(vector_, {axis}) : scalars_[axis];
}

int known_rank(std::string_view op, const Tensor& x) {
  if (!x.shape().has_rank()) {
    fail("{} needs a tensor of known rank. Use ensure_shape() or reshape() to give it one.", op);
  }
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

Tensor folded(const Tensor& x) { return fold(x, kDeepestFold); }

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
