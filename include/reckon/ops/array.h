// Making tensors, and moving their elements about. These ops take any dtype, and a negative axis counts from the end.
// Indices and sizes may be of any integer dtype; those that an op returns are int64.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "reckon/graph/tensor.h"
#include "reckon/ops/sizes.h"

namespace reckon {

class Variable;

/// The scalar `value`, repeated.
Tensor fill(const Sizes& shape, const Tensor& value);
/// A string's zero is "".
Tensor zeros(const Sizes& shape, DType dtype = DType::kFloat32);
Tensor ones(const Sizes& shape, DType dtype = DType::kFloat32);
Tensor zeros_like(const Tensor& x);
Tensor ones_like(const Tensor& x);
Tensor broadcast_to(const Tensor& x, const Sizes& shape);
/// `x`, broadcast to the shape that `like` has when it runs.
Tensor broadcast_like(const Tensor& x, const Tensor& like);

/// The numbers from `start`, or 0, in steps of `delta`, that come before `limit`.
Tensor range(const Tensor& limit);
Tensor range(const Tensor& start, const Tensor& limit, const Tensor& delta = 1);

struct OneHotOptions {
  Tensor on_value;   ///< Unset: 1.
  Tensor off_value;  ///< Unset: 0.
  int64_t axis = -1;
  std::optional<DType> dtype = std::nullopt;  ///< Unset: that of the values, or float32.
};
/// Adds an axis of size `depth`. An index outside it gives `off_value` all along.
Tensor one_hot(const Tensor& indices, const Tensor& depth, const OneHotOptions& options = {});
/// Adds a last axis of size `maxlen`, by default the largest of `lengths`, along which the first `lengths` are true.
Tensor sequence_mask(const Tensor& lengths, const Tensor& maxlen = {}, DType dtype = DType::kBool);

/// `x` under a name, by which a Session or hook can find it.
Tensor identity(const Tensor& x, std::string_view name = "");
/// `x`, as a constant to `gradients`.
Tensor stop_gradient(const Tensor& x);

/// The sizes that `x` has when it runs, as a vector. `x.shape()` has those that are known before.
Tensor shape(const Tensor& x);
/// The size of one axis.
Tensor dimension(const Tensor& x, int64_t axis);
/// The number of elements.
Tensor size(const Tensor& x);
Tensor rank(const Tensor& x);
/// `x`, known from now on to have this shape, in which -1 is any size. Each run checks that it has.
Tensor ensure_shape(const Tensor& x, const Shape& shape);

/// One size may be -1, for whatever is left.
Tensor reshape(const Tensor& x, const Sizes& shape);
Tensor expand_dims(const Tensor& x, int64_t axis);
/// Removes axes of size 1; by default all of them.
Tensor squeeze(const Tensor& x, const Axes& axis = {});
/// Axis i of the result is axis perm[i] of `x`. By default the axes are reversed.
Tensor transpose(const Tensor& x, const Axes& perm = {});
Tensor reverse(const Tensor& x, const Axes& axis);
/// `x`, repeated multiples[i] times along each axis i.
Tensor tile(const Tensor& x, const Sizes& multiples);

enum class PadMode {
  kConstant,
  kReflect,    ///< c b | a b c | b a
  kSymmetric,  ///< b a | a b c | c b
};
struct PadOptions {
  PadMode mode = PadMode::kConstant;
  Tensor constant_values;  ///< A scalar. Unset: 0.
};
/// `paddings` says for each axis how many entries go before and after it: {{0, 0}, {1, 2}}.
Tensor pad(const Tensor& x, const std::vector<std::pair<int64_t, int64_t>>& paddings, const PadOptions& options = {});

Tensor concat(const Tensors& parts, int64_t axis);
/// Joins tensors of one shape along a new axis.
Tensor stack(const Tensors& parts, int64_t axis = 0);
/// Into `count` equal parts.
Tensors split(const Tensor& x, int64_t count, int64_t axis = 0);
/// Into parts of these sizes, of which one may be -1, for whatever is left.
Tensors split(const Tensor& x, const std::vector<int64_t>& sizes, int64_t axis = 0);
/// The entries of `axis`, whose size must be known.
Tensors unstack(const Tensor& x, int64_t axis = 0);

/// Python's start:stop:step. A negative end counts from the back, and one beyond the axis is moved to its edge.
struct Range {
  std::optional<int64_t> start = std::nullopt;
  std::optional<int64_t> stop = std::nullopt;
  int64_t step = 1;
};
struct NewAxis {};
struct Ellipsis {};
inline constexpr Range kAll;
inline constexpr NewAxis kNewAxis;
inline constexpr Ellipsis kEllipsis;
using Subscript = std::variant<int64_t, Range, NewAxis, Ellipsis>;

/// NumPy's slicing. x[:, None, 0, 1::2] is
///   strided_slice(x, {kAll, kNewAxis, 0, Range{1, {}, 2}})
Tensor strided_slice(const Tensor& x, const std::vector<Subscript>& subscripts);
/// The block that starts at `begin`, which must lie within `x`. A size of -1 reaches to the end of its axis.
Tensor slice(const Tensor& x, const Sizes& begin, const Sizes& size);
/// `count` entries of `axis`, starting at `first`.
Tensor slice(const Tensor& x, int64_t axis, int64_t first, int64_t count);

struct GatherOptions {
  std::optional<int64_t> axis = std::nullopt;  ///< Unset: the first after the batch's.
  int64_t batch_dims = 0;                      ///< The leading axes that `params` and `indices` share.
};
/// For each of `indices`, that entry of the axis. An index outside it is an error.
Tensor gather(const Tensor& params, const Tensor& indices, const GatherOptions& options = {});
/// Along the first axis, a variable's gradient is sparse.
Tensor gather(const Variable& params, const Tensor& indices, const GatherOptions& options = {});
/// The last axis of `indices`, whose size must be known, holds coordinates in the leading axes of `params`.
Tensor gather_nd(const Tensor& params, const Tensor& indices);
/// The entries where `mask` is true. The mask covers the axes of `x` from `axis` on, which become one.
Tensor boolean_mask(const Tensor& x, const Tensor& mask, int64_t axis = 0);

/// [rows, the longest row's length], filled up with `default_value`, or with zeros.
Tensor to_dense(const RaggedTensor& ragged, const Tensor& default_value = {});

}  // namespace reckon
