"""One embedding for each row of ids. The gradient for a variable is sparse.

A table is one variable, so `partition_strategy` changes nothing, and neither does `allow_fast_lookup`.
"""

from typing import Any

import _reckon as core
from reckon._framework import rows
from reckon._framework.arguments import as_sizes, shape_of
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, TensorLike, named
from reckon._nn.linear import embedding_lookup
from reckon._sparse.arithmetic import combine_segments
from reckon._sparse.arrange import as_sparse, element_count, places_of


def _as_entries(x: Any) -> SparseTensor:
    return x.to_sparse() if isinstance(x, RaggedTensor) else as_sparse(x)


def _weights_of(weights: Any) -> Tensor | None:
    return None if weights is None else _as_entries(weights).values


def _rows_of(ids: SparseTensor) -> Tensor:
    """Of each entry, with all axes but the last taken as one."""
    if ids._rows is not None:
        return rows.row_ids_of(ids._rows.row_splits)
    return places_of(ids.indices[:, :-1], ids.dense_shape[:-1])


def embedding_lookup_sparse_v1(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    combiner: str | None = None,
    max_norm: TensorLike = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    """As in TensorFlow, the result ends with the last row that has an id."""
    ids = _as_entries(sp_ids)
    segments = _rows_of(ids) if ids._rank == 2 else ids.indices[:, 0]
    terms = embedding_lookup(params, ids.values, max_norm)
    return named(
        combine_segments(terms, segments, rows.longest(segments + 1), combiner or "mean", _weights_of(sp_weights)), name
    )


def embedding_lookup_sparse(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    combiner: str | None = None,
    max_norm: TensorLike = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    return embedding_lookup_sparse_v1(params, sp_ids, sp_weights, "div", name, combiner, max_norm)


def safe_embedding_lookup_sparse_v1(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str | None = "mean",
    default_id: TensorLike = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: TensorLike = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    sparse, weights = _as_entries(sparse_ids), _weights_of(sparse_weights)
    outer = sparse.dense_shape[:-1]
    is_kept = sparse.values >= 0
    if weights is not None and combiner != "sum":
        is_kept &= weights > 0
    ids, segments = (core.boolean_mask(x, is_kept, 0) for x in (as_int64(sparse.values), _rows_of(sparse)))

    # An empty row looks up an id too, so row 0 of the table counts as used, as it does in TensorFlow.
    is_empty = rows.lengths_of(rows.splits_from_row_ids(segments, element_count(outer))) < 1
    empty = rows.flat(core.coordinates(is_empty))
    ids = core.concat([ids, core.zeros_like(empty) + as_int64(0 if default_id is None else default_id)], 0)
    if weights is not None:
        weights = core.concat(
            [core.boolean_mask(weights, is_kept, 0), core.cast(core.ones_like(empty), weights.dtype.core)], 0
        )
    terms = embedding_lookup(embedding_weights, ids, max_norm)
    result = combine_segments(
        terms, core.concat([segments, empty], 0), element_count(outer), combiner or "mean", weights
    )
    if default_id is None:
        result = core.where(is_empty[:, *[None] * (len(result.shape) - 1)], core.zeros_like(result), result)
    known = sparse.shape.with_rank(sparse._known_rank()).as_list()[:-1]
    sizes = [outer[axis] if size is None else size for axis, size in enumerate(known)]
    return named(core.reshape(result, as_sizes([*sizes, *shape_of(result)[1:]])), name)


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str | None = "mean",
    default_id: TensorLike = None,
    max_norm: TensorLike = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    return safe_embedding_lookup_sparse_v1(
        embedding_weights, sparse_ids, sparse_weights, combiner, default_id, name, "div", max_norm
    )
