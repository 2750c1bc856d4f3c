"""Ops on the matrices in the last two axes. A real matrix's adjoint is its transpose."""

from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_sizes, reshaped, static
from reckon._framework.composites import as_int64
from reckon._framework.refusal import refuse
from reckon._framework.rows import count_up, flat
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, promote
from reckon._ops.common import like, rank_of, sizes_of, zero_like
from reckon._ops.elementwise import cast


def _offsets(rows: TensorLike, columns: TensorLike) -> Tensor:
    """How far right of the main diagonal each cell is."""
    return count_up(columns) - count_up(rows)[:, None]


def _one_diagonal(k: TensorLike) -> int:
    """With only one, `align` has nothing to align."""
    given = static(k, "`k`")
    offsets = set(given) if isinstance(given, list) else {given}
    if len(offsets) > 1:
        refuse("A range of diagonals as `k`", "Take one at a time, or use tf.linalg.band_part.")
    return int(offsets.pop())


def _with_diagonal(matrices: Tensor, diagonal: Tensor, k: int) -> Tensor:
    offsets = _offsets(core.dimension(matrices, -2), core.dimension(matrices, -1))
    # An entry for each column.
    places = core.clip_by_value(offsets[0] - max(k, 0), as_int64(0), core.dimension(diagonal, -1) - 1)
    return core.where(core.equal(offsets, as_int64(k)), core.gather(diagonal, places, -1, 0)[..., None, :], matrices)


def matrix_transpose(a: TensorLike, name: str | None = None, conjugate: bool = False) -> Tensor:
    x = convert_to_tensor(a)
    rank = rank_of(x, "matrix_transpose")
    x.shape.with_rank_at_least(2)
    return named(core.transpose(x, [*range(rank - 2), rank - 1, rank - 2]), name)


def adjoint(matrix: TensorLike, name: str | None = None) -> Tensor:
    return matrix_transpose(matrix, name)


def band_part(input: TensorLike, num_lower: TensorLike, num_upper: TensorLike, name: str | None = None) -> Tensor:
    x, lower, upper = convert_to_tensor(input), as_int64(num_lower), as_int64(num_upper)
    offsets = _offsets(core.dimension(x, -2), core.dimension(x, -1))
    inside = ((lower < 0) | (-offsets <= lower)) & ((upper < 0) | (offsets <= upper))
    return named(core.where(inside, x, zero_like(x)), name)


def diag(
    diagonal: TensorLike,
    name: str | None = None,
    k: TensorLike = 0,
    num_rows: TensorLike = -1,
    num_cols: TensorLike = -1,
    padding_value: TensorLike = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    entries, offset = convert_to_tensor(diagonal), _one_diagonal(k)
    length, rows, columns = core.dimension(entries, -1), static(num_rows, "`num_rows`"), static(num_cols, "`num_cols`")
    if rows == columns == -1:
        rows = columns = length + abs(offset)
    else:
        rows, columns = (
            length - min(offset, 0) if rows == -1 else rows,
            length + max(offset, 0) if columns == -1 else columns,
        )
    filler = (
        zero_like(entries) if isinstance(padding_value, int) and not padding_value else like(padding_value, entries)
    )
    return named(_with_diagonal(core.fill(as_sizes([rows, columns]), filler), entries, offset), name)


def set_diag(
    input: TensorLike, diagonal: TensorLike, name: str | None = None, k: TensorLike = 0, align: str = "RIGHT_LEFT"
) -> Tensor:
    x, entries = promote(input, diagonal)
    entries.shape.assert_is_compatible_with(diag_part(x, k=k).shape)
    return named(_with_diagonal(x, entries, _one_diagonal(k)), name)


def diag_part(
    input: TensorLike,
    name: str | None = None,
    k: TensorLike = 0,
    padding_value: TensorLike = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """One diagonal needs no padding."""
    x, offset = convert_to_tensor(input), _one_diagonal(k)
    *batch, rows, columns = sizes_of(x, "diag_part")
    row, column = max(-offset, 0), max(offset, 0)
    steps = count_up(core.minimum(rows - row, columns - column))
    return named(
        core.gather(reshaped(x, [*batch, rows * columns]), (steps + row) * columns + steps + column, -1, 0), name
    )


def tensor_diag(diagonal: TensorLike, name: str | None = None) -> Tensor:
    entries = convert_to_tensor(diagonal)
    return named(reshaped(diag(flat(entries)), sizes_of(entries, "tensor_diag") * 2), name)


def tensor_diag_part(input: TensorLike, name: str | None = None) -> Tensor:
    x = convert_to_tensor(input)
    sizes = sizes_of(x, "tensor_diag_part")
    half = sizes[: len(sizes) // 2]
    x.shape[: len(half)].assert_is_compatible_with(x.shape[len(half) :])
    count = core.reduce_prod(core.stack(half, 0), [], False)
    return named(reshaped(diag_part(reshaped(x, [count, count])), half), name)


def trace(x: TensorLike, name: str | None = None) -> Tensor:
    return named(core.reduce_sum(diag_part(x), [-1], False), name)


def inv(input: TensorLike, adjoint: bool = False, name: str | None = None) -> Tensor:
    return named(core.matrix_inverse(matrix_transpose(input) if adjoint else convert_to_tensor(input)), name)


def det(input: TensorLike, name: str | None = None) -> Tensor:
    return named(core.matrix_determinant(convert_to_tensor(input)), name)


def solve(matrix: TensorLike, rhs: TensorLike, adjoint: bool = False, name: str | None = None) -> Any:
    """By the inverse, in float64."""
    a, b = promote(matrix, rhs)
    return cast(inv(cast(a, dtypes.float64), adjoint) @ cast(b, dtypes.float64), a.dtype, name)


class LinearOperatorLowerTriangular:
    """Scripts make causal masks with it."""

    def __init__(self, tril: TensorLike, *, name: str | None = None) -> None:
        self._matrix = band_part(tril, -1, 0)

    def to_dense(self, name: str | None = None) -> Tensor:
        return named(self._matrix, name)
