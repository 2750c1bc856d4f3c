"""Converting sparse tensors, and moving their entries about."""

from collections.abc import Callable, Sequence
from typing import Any

import _reckon as core
from reckon._framework import dtypes, rows
from reckon._framework.arguments import as_sizes, static_int, static_ints
from reckon._framework.composites import SparseTensor, SparseTensorValue
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named


def as_sparse(value: Any) -> SparseTensor:
    if isinstance(value, SparseTensorValue):
        return SparseTensor.from_value(value)
    if not isinstance(value, SparseTensor):
        raise TypeError(f"A SparseTensor is needed, not {value!r:.100}. Use tf.sparse.from_dense.")
    return value


def _strides(sizes: Tensor) -> Tensor:
    return core.cumprod(sizes, 0, True, True)


def element_count(sizes: Tensor) -> Tensor:
    return core.reduce_prod(sizes, [], False)


def places_of(indices: Tensor, sizes: Tensor) -> Tensor:
    """Of each entry, among all elements in row-major order."""
    holds = (indices >= 0) & (indices < sizes)
    indices = rows.checked(indices, holds, "Some of the indices ", indices, " are outside the shape ", sizes, ".")
    return core.reduce_sum(indices * _strides(sizes), [1], False)


def indices_at(places: Tensor, sizes: Tensor) -> Tensor:
    return places[:, None] // _strides(sizes) % sizes


def entries(sparse: SparseTensor, which: Tensor, name: str | None = None) -> SparseTensor:
    picked = SparseTensor(
        rows.take(sparse.indices, which), named(rows.take(sparse.values, which), name), sparse.dense_shape
    )
    picked.set_shape(sparse.shape)
    return picked


def _value_like(value: TensorLike, values: Tensor) -> Tensor:
    return core.zeros(as_sizes([]), values.dtype.core) if value is None else convert_to_tensor(value, values.dtype)


def to_dense(
    sp_input: Any, default_value: TensorLike = None, validate_indices: bool = True, name: str | None = None
) -> Tensor:
    """The indices may be in any order."""
    sparse = as_sparse(sp_input)
    filler = _value_like(default_value, sparse.values)
    if sparse._rows is not None:
        dense = sparse.values if sparse._rank == 1 else core.to_dense(sparse._rows, filler)
    else:
        places, count = places_of(sparse.indices, sparse.dense_shape), core.size(sparse.values)
        sources = core.unsorted_segment_max(rows.count_up(count) + 1, places, element_count(sparse.dense_shape))
        if validate_indices:
            holds = core.equal(core.reduce_sum(as_int64(sources > 0), [], False), count)
            sources = rows.checked(sources, holds, "Some of the indices ", sparse.indices, " are repeated.")
        elements = rows.take(core.concat([filler[None], sparse.values], 0), core.maximum(sources, as_int64(0)))
        dense = core.reshape(elements, as_sizes(sparse.dense_shape))
    known = dense.shape.merge_with(sparse.shape)
    return named(dense if known == dense.shape else core.ensure_shape(dense, known.as_list()), name)


def from_dense(tensor: TensorLike, name: str | None = None) -> SparseTensor:
    dense = convert_to_tensor(tensor)
    is_kept = core.not_equal(dense, core.zeros_like(dense))
    sparse = SparseTensor(
        core.coordinates(is_kept), named(core.boolean_mask(dense, is_kept, 0), name), core.shape(dense)
    )
    sparse.set_shape(dense.shape)
    return sparse


def to_indicator(sp_input: Any, vocab_size: TensorLike, name: str | None = None) -> Tensor:
    sparse = as_sparse(sp_input)
    marks = with_last_axis(sparse, core.ones(as_sizes(core.shape(sparse.values)), core.DType.bool), vocab_size)
    return to_dense(marks, validate_indices=False, name=name)


def with_last_axis(ids: SparseTensor, values: Tensor, size: TensorLike) -> SparseTensor:
    """`values`, at the places along the last axis that the values of `ids` name."""
    indices = core.concat([ids.indices[:, :-1], as_int64(ids.values)[:, None]], 1)
    return SparseTensor(indices, values, [*core.unstack(ids.dense_shape, 0)[:-1], as_int64(size)])


def eye(
    num_rows: TensorLike, num_columns: TensorLike = None, dtype: Any = dtypes.float32, name: str | None = None
) -> SparseTensor:
    sizes = [as_int64(num_rows), as_int64(num_rows if num_columns is None else num_columns)]
    diagonal = rows.count_up(core.minimum(*sizes))
    return SparseTensor(
        core.stack([diagonal, diagonal], 1),
        named(core.cast(core.ones_like(diagonal), dtypes.as_dtype(dtype).core), name),
        sizes,
    )


def map_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> SparseTensor:
    sparse = [each for each in (*args, *kwargs.values()) if isinstance(each, SparseTensor)]
    if not sparse:
        raise ValueError("map_values needs a SparseTensor among its arguments.")

    def values(x: Any) -> Any:
        return x.values if isinstance(x, SparseTensor) else x

    return sparse[0].with_values(op(*map(values, args), **{key: values(x) for key, x in kwargs.items()}))


def reorder(sp_input: Any, name: str | None = None) -> SparseTensor:
    sparse = as_sparse(sp_input)
    if sparse._rows is not None:
        return sparse
    return entries(sparse, core.argsort(places_of(sparse.indices, sparse.dense_shape), -1, False), name)


def retain(sp_input: Any, to_retain: TensorLike) -> SparseTensor:
    sparse = as_sparse(sp_input)
    return entries(sparse, core.boolean_mask(rows.count_up(core.size(sparse.values)), convert_to_tensor(to_retain), 0))


def reshape(sp_input: Any, shape: TensorLike, name: str | None = None) -> SparseTensor:
    sparse, wanted = as_sparse(sp_input), as_sizes(shape)
    given, total = wanted.vector(), element_count(sparse.dense_shape)
    sizes = core.where(given < 0, total // core.maximum(abs(element_count(given)), as_int64(1)), given)
    places = places_of(sparse.indices, sparse.dense_shape)
    places = rows.checked(
        places, core.equal(element_count(sizes), total), "The shape ", sparse.dense_shape, " cannot become ", given, "."
    )
    reshaped = SparseTensor(indices_at(places, sizes), named(sparse.values, name), sizes)
    reshaped.set_shape(wanted.known)
    return reshaped


def reset_shape(sp_input: Any, new_shape: TensorLike = None) -> SparseTensor:
    sparse = as_sparse(sp_input)
    ends = core.concat([core.zeros_like(sparse.dense_shape)[None], sparse.indices + 1], 0)
    if new_shape is None:
        return SparseTensor(sparse.indices, sparse.values, core.reduce_max(ends, [0], False))
    sizes = as_int64(new_shape)
    indices = rows.checked(
        sparse.indices, sizes >= sparse.dense_shape, "The shape ", sparse.dense_shape, " cannot shrink to ", sizes, "."
    )
    return SparseTensor(indices, sparse.values, sizes)


def expand_dims(sp_input: Any, axis: TensorLike = None, name: str | None = None) -> SparseTensor:
    sparse = as_sparse(sp_input)
    at = range(sparse._known_rank() + 1)[-1 if axis is None else static_int(axis, "axis")]
    if sparse._rows is not None and sparse._rank == 1 and at == 0:
        return SparseTensor._from_rows(sparse._rows)
    indices, sizes = sparse.indices, core.unstack(sparse.dense_shape, 0)
    indices = core.concat([indices[:, :at], core.zeros_like(indices[:, :1]), indices[:, at:]], 1)
    return SparseTensor(indices, named(sparse.values, name), [*sizes[:at], 1, *sizes[at:]])


def transpose(sp_input: Any, perm: TensorLike = None, name: str | None = None) -> SparseTensor:
    sparse = as_sparse(sp_input)
    order = as_int64(static_ints(perm, "perm") or list(range(sparse._known_rank()))[::-1])
    return reorder(
        SparseTensor(core.gather(sparse.indices, order, 1, 0), sparse.values, rows.take(sparse.dense_shape, order)),
        name,
    )


def _along(sparse: SparseTensor, axis: TensorLike) -> Tensor:
    """1 for that axis, and 0 for the others."""
    axes = range(sparse._known_rank())
    return as_int64([int(each == axes[static_int(axis, "axis")]) for each in axes])


def concat(
    axis: TensorLike, sp_inputs: Sequence[Any], expand_nonconcat_dims: bool = False, name: str | None = None
) -> SparseTensor:
    parts = [as_sparse(part) for part in sp_inputs]
    along, shapes = _along(parts[0], axis), core.stack([part.dense_shape for part in parts], 0)
    starts, across = core.cumsum(shapes * along, 0, True, False), shapes * (1 - along)
    widest = core.reduce_max(across, [0], False)
    if not expand_nonconcat_dims:
        widest = rows.checked(
            widest,
            core.equal(across, widest),
            "These shapes differ in other axes than that of the joining: ",
            shapes,
            ".",
        )
    indices = core.concat([part.indices + starts[place] for place, part in enumerate(parts)], 0)
    sizes = widest + core.reduce_sum(shapes * along, [0], False)
    return reorder(SparseTensor(indices, core.concat([part.values for part in parts], 0), sizes), name)


def slice(sp_input: Any, start: TensorLike, size: TensorLike, name: str | None = None) -> SparseTensor:
    sparse, first = as_sparse(sp_input), as_int64(start)
    sizes = core.maximum(core.minimum(as_int64(size), sparse.dense_shape - first), as_int64(0))
    moved = SparseTensor(sparse.indices - first, named(sparse.values, name), sizes)
    return retain(moved, core.reduce_all((moved.indices >= 0) & (moved.indices < sizes), [1], False))


def split(
    sp_input: Any = None, num_split: Any = None, axis: TensorLike = None, name: str | None = None
) -> list[SparseTensor]:
    """If the parts cannot be equal, the first ones are longer."""
    sparse, count = as_sparse(sp_input), static_int(num_split, "num_split")
    along, sizes = _along(sparse, axis), sparse.dense_shape
    bounds = [
        along * (sizes // count * part + core.minimum(sizes % count, as_int64(part))) for part in range(count + 1)
    ]
    return [
        slice(sparse, bounds[part], bounds[part + 1] - bounds[part] + sizes * (1 - along), name)
        for part in range(count)
    ]


def fill_empty_rows(sp_input: Any, default_value: TensorLike, name: str | None = None) -> tuple[SparseTensor, Tensor]:
    sparse = as_sparse(sp_input)
    is_empty = rows.lengths_of(rows.splits_from_row_ids(sparse.indices[:, 0], sparse.dense_shape[0])) < 1
    added = core.coordinates(is_empty) * _along(sparse, 0)
    fillers = core.fill(as_sizes(core.shape(added)[:1]), _value_like(default_value, sparse.values))
    filled = SparseTensor(
        core.concat([sparse.indices, added], 0), core.concat([sparse.values, fillers], 0), sparse.dense_shape
    )
    return entries(filled, core.argsort(filled.indices[:, 0], -1, False), name), is_empty
