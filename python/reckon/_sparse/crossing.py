"""Each combination of a value from each input, row by row."""

from collections.abc import Sequence
from typing import Any

import _reckon as core
from reckon._framework import dtypes, ragged_ops, rows
from reckon._framework.arguments import static, static_int
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.ragged_tensor import dense_or_ragged
from reckon._framework.tensor import TensorLike, named

_DEFAULT_HASH_KEY = 0xDECAFCAFFE


def _rows_of(inputs: Sequence[Any]) -> list[core.Ragged]:
    if not inputs:
        raise ValueError("A cross needs at least one input.")
    return [(x if isinstance(x, SparseTensor) else ragged_ops.as_ragged(dense_or_ragged(x)))._as_rows() for x in inputs]


def _sparse_first(inputs: Sequence[Any]) -> list[Any]:
    return sorted(inputs, key=lambda x: not isinstance(x, SparseTensor))


def _spelled(inputs: Sequence[Any], separator: str | bytes, name: str | None) -> RaggedTensor:
    keys = _rows_of(inputs)
    lengths = [rows.lengths_of(key.row_splits) for key in keys]
    splits = rows.splits_from_lengths(core.reduce_prod(core.stack(lengths, 0), [0], False))
    row_ids, rest = core.unstack(rows.coordinates_in(splits), 1)
    parts = []
    for key, length in zip(keys[::-1], lengths[::-1], strict=True):
        count = rows.take(length, row_ids)
        part = rows.take(key.values, rows.take(key.row_splits, row_ids) + rest % count)
        parts.append(part if part.dtype is dtypes.string else core.as_string(part, -1, False, False, -1, ""))
        rest //= count
    return RaggedTensor(named(core.string_join(parts[::-1], separator), name), splits)


def ragged_cross(inputs: Sequence[Any], name: str | None = None) -> RaggedTensor:
    return _spelled(inputs, "_X_", name)


def ragged_cross_hashed(
    inputs: Sequence[Any], num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> RaggedTensor:
    ids = core.cross_hashed(
        _rows_of(inputs), static_int(num_buckets, "num_buckets"), (hash_key or _DEFAULT_HASH_KEY) % 2**64
    )
    return RaggedTensor(named(ids.values, name), ids.row_splits)


def cross(inputs: Sequence[Any], name: str | None = None, separator: TensorLike = None) -> SparseTensor:
    return _spelled(
        _sparse_first(inputs), "_X_" if separator is None else static(separator, "separator"), name
    ).to_sparse()


def cross_hashed(
    inputs: Sequence[Any], num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> SparseTensor:
    return ragged_cross_hashed(_sparse_first(inputs), num_buckets, hash_key, name).to_sparse()
