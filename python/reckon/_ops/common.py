"""What the ops share: their way into sparse and ragged tensors, and sizes as int64."""

from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._framework.arguments import as_sizes
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, with_promoted


def called[F: Callable[..., Any]](name: str, function: F) -> F:
    """For a function that another one makes, so that errors and help() show its own name."""
    function.__name__ = function.__qualname__ = name
    return function


def over_values(function: Callable[..., Tensor], *operands: TensorLike, name: str | None = None) -> Any:
    """Calls an element-wise function with the values of ragged operands, if there are any, and keeps their rows."""
    ragged = next((x for x in operands if isinstance(x, RaggedTensor)), None)
    if ragged is None:
        return named(function(*operands), name)
    return ragged.with_flat_values(named(function(*map(ragged._matching, operands)), name))


def elementwise(function: Callable[..., Tensor], *operands: TensorLike, name: str | None = None) -> Any:
    """The same for a function of tensors that share a dtype."""
    return over_values(lambda *values: with_promoted(function, *values), *operands, name=name)


def on_stored_values(function: Callable[[Tensor], Tensor], x: TensorLike, name: str | None = None) -> Any:
    """For a function that leaves zeros as they are, and so a sparse tensor sparse."""
    if isinstance(x, SparseTensor):
        return x.with_values(function(x.values))
    if isinstance(x, IndexedSlices):
        return IndexedSlices(function(convert_to_tensor(x.values)), x.indices, x.dense_shape)
    return elementwise(function, x, name=name)


def rank_of(x: Tensor, op: str) -> int:
    if x.ndim is None:
        raise ValueError(f"{op} needs a tensor of known rank. Give it one with set_shape() or tf.reshape.")
    return x.ndim


def axis_of(x: Tensor, axis: int, op: str) -> int:
    """Counted from the front."""
    rank = rank_of(x, op)
    if not -rank <= axis < rank:
        raise ValueError(f"{op}: a tensor of shape {x.shape} has no axis {axis}.")
    return axis % rank


def with_rank(x: Tensor, rank: int) -> Tensor:
    return x if x.ndim == rank else core.ensure_shape(x, [None] * rank)


def sizes_of(x: Tensor, op: str) -> list[Tensor]:
    """Scalars, of which those that are known already are constants."""
    return [core.dimension(x, axis) for axis in range(rank_of(x, op))]


def like(number: TensorLike, x: Tensor) -> Tensor:
    """A number of the dtype of `x`."""
    return convert_to_tensor(number, x.dtype)


def zero_like(x: Tensor) -> Tensor:
    """0, False or ""."""
    return core.zeros(as_sizes([]), x.dtype.core)
