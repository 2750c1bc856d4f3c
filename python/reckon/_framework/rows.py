"""Arithmetic on row splits: the int64 vector in which row i reaches from `splits[i]` up to `splits[i + 1]`."""

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_sizes
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor


def as_int64(value: TensorLike) -> Tensor:
    return core.cast(convert_to_tensor(value, dtype_hint=dtypes.int64), core.DType.int64)


def flat(x: Tensor) -> Tensor:
    return core.reshape(x, as_sizes([-1]))


def count_up(count: TensorLike) -> Tensor:
    return core.range(as_int64(0), as_int64(count), as_int64(1))


def take(x: Tensor, places: Tensor) -> Tensor:
    return core.gather(x, places, 0, 0)


def checked(x: Tensor, holds: Tensor, *message: TensorLike) -> Tensor:
    """`x`, if all of `holds` is true."""
    check = core.assert_true(holds, [convert_to_tensor(piece) for piece in message], 3)
    if core.executing_eagerly():
        return x
    with core.control_dependencies([check]):
        return core.identity(x, "")


def splits_from_lengths(lengths: TensorLike) -> Tensor:
    return core.concat([as_int64([0]), core.cumsum(as_int64(lengths), 0, False, False)], 0)


def splits_from_row_ids(row_ids: Tensor, rows: Tensor) -> Tensor:
    return splits_from_lengths(core.unsorted_segment_sum(core.ones_like(row_ids), row_ids, rows))


def even_splits(rows: TensorLike, length: TensorLike) -> Tensor:
    return count_up(as_int64(rows) + 1) * as_int64(length)


def masked_splits(splits: Tensor, mask: Tensor) -> Tensor:
    """Of the values that the vector `mask` keeps."""
    return take(splits_from_lengths(mask), splits)


def lengths_of(splits: Tensor) -> Tensor:
    return splits[1:] - splits[:-1]


def longest(lengths: Tensor) -> Tensor:
    """0 if there are none."""
    return core.reduce_max(core.concat([as_int64([0]), flat(lengths)], 0), [], False)


def row_ids_of(splits: Tensor) -> Tensor:
    return core.searchsorted(splits[1:], count_up(splits[-1]), True)


def coordinates_in(splits: Tensor) -> Tensor:
    """The row and the place in it of each value, as [values, 2]."""
    rows = row_ids_of(splits)
    return core.stack([rows, count_up(splits[-1]) - take(splits, rows)], 1)


def runs(starts: Tensor, lengths: Tensor, step: int = 1) -> core.Ragged:
    """Rows of these lengths, each of which counts on from its start."""
    splits = splits_from_lengths(lengths)
    rows, places = core.unstack(coordinates_in(splits), 1)
    return core.Ragged(take(starts, rows) + places * step, splits)
