"""Products and norms."""

import math
from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import static, static_ints
from reckon._framework.dtypes import as_dtype
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, promote, with_promoted
from reckon._ops.common import with_rank
from reckon._ops.elementwise import cast
from reckon._ops.shaping import roll


def _product(multiply: Callable[..., Tensor], *operands: TensorLike) -> Tensor:
    """Integers are multiplied as float64, which is exact up to 2^53."""
    tensors = promote(*operands)
    dtype = tensors[0].dtype
    if dtype.is_integer and all(x.dtype is dtype for x in tensors):
        return core.cast(multiply(*(cast(x, dtypes.float64) for x in tensors)), dtype.core)
    return with_promoted(multiply, *tensors)


def matmul(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: Any = None,
    name: str | None = None,
) -> Tensor:
    """`a_is_sparse` and `b_is_sparse` only tell that there are many zeros."""
    flips = bool(transpose_a or adjoint_a), bool(transpose_b or adjoint_b)
    product = _product(lambda x, y: core.matmul(x, y, *flips), a, b)
    if output_type is not None and as_dtype(output_type) is not product.dtype:
        refuse("An `output_type` of tf.matmul other than the operands'", "Cast them first.")
    return named(product, name)


def matvec(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    matrix, vector = promote(a, b)
    return named(core.squeeze(matmul(matrix, core.expand_dims(vector, -1), transpose_a or adjoint_a), [-1]), name)


def einsum(equation: str, *inputs: TensorLike, optimize: str = "greedy", name: str | None = None) -> Tensor:
    """Operands are taken from left to right, whatever `optimize` says."""
    terms = equation.replace(" ", "").partition("->")[0].split(",")

    def contract(*operands: Tensor) -> Tensor:
        pairs = zip(operands, terms, strict=False)
        ranked = [with_rank(x, len(term)) if x.ndim is None and "." not in term else x for x, term in pairs]
        return core.einsum(equation, [*ranked, *operands[len(terms) :]])

    return named(_product(contract, *inputs), name)


def tensordot(a: TensorLike, b: TensorLike, axes: TensorLike, name: str | None = None) -> Tensor:
    given = static(axes, "`axes`")
    pair = (range(-given, 0), range(given)) if isinstance(given, int) else given
    a_axes, b_axes = ([each] if isinstance(each, int) else list(each) for each in pair)
    return named(_product(lambda x, y: core.tensordot(x, y, a_axes, b_axes), a, b), name)


def cross(a: TensorLike, b: TensorLike, name: str | None = None) -> Tensor:
    x, y = promote(a, b)
    x.shape[-1:].assert_is_compatible_with([3])
    return roll(x * roll(y, -1, -1) - roll(x, -1, -1) * y, -1, -1, name)


def norm(
    tensor: TensorLike,
    ord: Any = "euclidean",
    axis: TensorLike = None,
    keepdims: bool | None = None,
    name: str | None = None,
) -> Tensor:
    x, axes = convert_to_tensor(tensor), static_ints(axis, "`axis`")
    if ord == "euclidean" or (ord == "fro" and len(axes) == 2):
        return named(core.norm(x, 2, axes, bool(keepdims)), name)
    if isinstance(ord, str):
        raise ValueError(f'The `ord` of a norm is a positive number, "euclidean" or for two axes "fro", not {ord!r}.')
    if len(axes) < 2:
        return named(core.norm(x, float(ord), axes, bool(keepdims)), name)
    if ord not in (1, math.inf):
        refuse(f"The matrix norm of order {ord}", 'Use 1, np.inf or "fro".')
    summed, compared = axes if ord == 1 else axes[::-1]
    largest = core.reduce_max(core.reduce_sum(abs(x), [summed], True), [compared], True)
    return named(largest if keepdims else core.squeeze(largest, axes), name)


def normalize(
    tensor: TensorLike, ord: Any = "euclidean", axis: TensorLike = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    x = convert_to_tensor(tensor)
    length = norm(x, ord, axis, keepdims=True)
    return named(x / length, name), length
