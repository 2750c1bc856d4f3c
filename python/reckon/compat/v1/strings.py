"""tf.compat.v1.strings."""

from typing import TYPE_CHECKING, Any

import _reckon as core
from reckon import strings
from reckon._framework import dtypes
from reckon._framework.arguments import static_text
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.namespace import namespace
from reckon._framework.ragged_tensor import dense_or_ragged
from reckon._framework.refusal import either
from reckon._framework.tensor import TensorLike, convert_to_tensor
from reckon._strings.pieces import cut_each

__all__ = ["length", "reduce_join", "split", "substr", "to_hash_bucket", "to_number"]


def _as_result(pieces: RaggedTensor, result_type: str) -> RaggedTensor | SparseTensor:
    if result_type not in ("SparseTensor", "RaggedTensor"):
        raise ValueError(f'result_type is "SparseTensor" or "RaggedTensor", not {result_type!r}.')
    return pieces.to_sparse() if result_type == "SparseTensor" else pieces


def split(
    input: TensorLike = None,
    sep: TensorLike = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: TensorLike = None,
    name: str | None = None,
) -> Any:
    x = dense_or_ragged(either(input, source, "input or source"))
    return _as_result(strings.split(x[None] if x.shape.rank == 0 else x, sep, maxsplit, name), result_type)


def string_split(
    source: TensorLike,
    sep: TensorLike = None,
    skip_empty: bool = True,
    delimiter: TensorLike = None,
    result_type: str = "SparseTensor",
    name: str | None = None,
) -> Any:
    given = either(sep, delimiter, "sep or delimiter")
    delimiters = " " if given is None else static_text(given, "sep")
    x = convert_to_tensor(source, dtypes.string)
    if x.ndim not in (1, None):
        raise ValueError(f"string_split needs a vector, not shape {x.shape}. Put a single string in a list.")
    pieces = cut_each(x, lambda each: core.string_split(each, delimiters, bool(skip_empty)), name)
    return _as_result(pieces, result_type)


def length(input: TensorLike, name: str | None = None, unit: str = "BYTE") -> Any:
    return strings.length(input, unit, name)


def substr(input: TensorLike, pos: TensorLike, len: TensorLike, name: str | None = None, unit: str = "BYTE") -> Any:
    return strings.substr(input, pos, len, unit, name)


def reduce_join(
    inputs: TensorLike,
    axis: TensorLike = None,
    keep_dims: bool | None = None,
    separator: str = "",
    name: str | None = None,
    reduction_indices: TensorLike = None,
    keepdims: bool | None = None,
) -> Any:
    axes, keeps = (
        either(axis, reduction_indices, "axis or reduction_indices"),
        either(keepdims, keep_dims, "keepdims or keep_dims"),
    )
    return strings.reduce_join(inputs, axes, bool(keeps), separator, name)


def to_hash_bucket(
    string_tensor: TensorLike = None, num_buckets: Any = None, name: str | None = None, input: TensorLike = None
) -> Any:
    return strings.to_hash_bucket(either(input, string_tensor, "input or string_tensor"), num_buckets, name)


def to_number(
    string_tensor: TensorLike = None, out_type: Any = dtypes.float32, name: str | None = None, input: TensorLike = None
) -> Any:
    return strings.to_number(either(input, string_tensor, "input or string_tensor"), out_type, name)


if TYPE_CHECKING:
    from reckon.strings import *  # type: ignore[assignment]

namespace(__name__)
