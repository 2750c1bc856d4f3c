"""Showing tensors as a graph runs."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import _reckon as core
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.effects import control_dependencies, side_effect
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor, is_dense
from reckon._ops.making import identity


def _joined(groups: list[list[Any]], separator: str) -> list[Any]:
    return [piece for group in groups for piece in (separator, *group)][1:]


def _pieces(value: Any, *, is_inner: bool = False) -> list[Any]:
    """Text and tensors."""
    if is_dense(value):
        return [value]
    if isinstance(value, SparseTensor):
        return ["SparseTensor(indices=", value.indices, ", values=", value.values, ", shape=", value.dense_shape, ")"]
    if isinstance(value, RaggedTensor):
        return ["RaggedTensor(values=", *_pieces(value.values), ", row_splits=", value.row_splits, ")"]
    if isinstance(value, Mapping):
        return [
            "{",
            *_joined([[f"{key!r}: ", *_pieces(item, is_inner=True)] for key, item in value.items()], ", "),
            "}",
        ]
    if isinstance(value, list | tuple):
        brackets = "[]" if isinstance(value, list) else "()"
        return [brackets[0], *_joined([_pieces(item, is_inner=True) for item in value], ", "), brackets[1]]
    return [repr(value) if is_inner else str(value)]


def _print(pieces: list[Any], summarize: int | None, first_n: int | None, *, to_stdout: bool) -> Tensor:
    # The library writes past Python's buffer, which must not hold what came earlier.
    (sys.stdout if to_stdout else sys.stderr).flush()
    tensors = [convert_to_tensor(piece) for piece in pieces]
    return core.print_tensors(
        tensors, 3 if summarize is None else summarize, -1 if first_n is None else first_n, to_stdout
    )


def print_(
    *inputs: Any,
    output_stream: Any = None,
    summarize: int | None = 3,
    sep: str = " ",
    end: str = "\n",
    name: str | None = None,
) -> Operation | None:
    to_stdout = output_stream in (sys.stdout, "stdout")
    is_logger = callable(output_stream)  # As tf.logging.info is, which goes to the standard error too.
    if not (to_stdout or is_logger or output_stream in (None, sys.stderr, "stderr")):
        refuse(f"The output_stream {output_stream!r} of tf.print", "Use sys.stdout or sys.stderr.")
    pieces = [*_joined([_pieces(value) for value in inputs], sep), end]
    return side_effect(_print(pieces, summarize, None, to_stdout=to_stdout), name)


def Print(
    input_: TensorLike,
    data: Sequence[TensorLike],
    message: str | None = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Any:
    """`summarize` counts the entries at each end of an axis, as it does for tf.print."""
    tensors = [convert_to_tensor(item) for item in data]
    pieces = [piece for x in tensors for piece in (["[", x, "]"] if x.ndim == 0 else [x])]
    with control_dependencies([Operation(_print([message or "", *pieces, "\n"], summarize, first_n, to_stdout=False))]):
        return identity(input_, name)
