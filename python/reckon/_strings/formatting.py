"""tf.strings.format."""

from typing import Any

import _reckon as core
from reckon._framework import dtypes, rows
from reckon._framework.arguments import as_sizes, shape_of
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, convert_to_tensor, named

# The fewer are shown if they give the number back.
_DIGITS = {dtypes.float32: (6, 9), dtypes.float64: (15, 17)}


def _joined(*parts: Any) -> Tensor:
    return core.string_join([convert_to_tensor(part) for part in parts], "")


def _bracketed(cells: Tensor, separator: str, summarize: int) -> Tensor:
    """Joins the last axis, of which `summarize` entries at each end are shown."""
    *outer, count = shape_of(cells)
    count = as_int64(count)
    if summarize >= 0:
        places = rows.count_up(core.minimum(count, as_int64(2 * summarize + 1)))
        late = core.where(places > summarize, count - (2 * summarize + 1) + places, count)
        cells = core.concat([cells, core.fill(as_sizes([*outer, 1]), convert_to_tensor("..."))], -1)
        cells = core.gather(cells, core.where((places < summarize) | (count <= 2 * summarize), places, late), -1, 0)
    splits = rows.even_splits(core.reduce_prod(as_int64(outer), [], False), core.dimension(cells, -1))
    return _joined(
        "[", core.reshape(core.join_rows(core.Ragged(rows.flat(cells), splits), separator), as_sizes(outer)), "]"
    )


def _text_of(x: Tensor, summarize: int) -> Tensor:
    rank = len(x.shape)
    if x.dtype is dtypes.string:
        text = _joined('"', x, '"')
    elif x.dtype.is_floating:
        short, long = (core.as_string(x, digits, False, True, -1, "") for digits in _DIGITS[x.dtype])
        text = core.where(core.equal(core.string_to_number(short, x.dtype.core), x), short, long)
    else:
        text = core.as_string(as_int64(x), -1, False, False, -1, "")
    for axis in reversed(range(rank)):
        text = _bracketed(text, "\n" * (rank - axis - 1) + " " * (axis + 1) if axis < rank - 1 else " ", summarize)
    return text


def format(template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None) -> Tensor:
    values = list(inputs) if isinstance(inputs, list | tuple) else [inputs]
    first, *rest = template.split(placeholder)
    if len(rest) != len(values):
        raise ValueError(f"The template {template!r} has {len(rest)} placeholders, for {len(values)} inputs.")
    pairs = zip((_text_of(convert_to_tensor(value), summarize) for value in values), rest, strict=True)
    return named(_joined(first, *(part for pair in pairs for part in pair)), name)
