"""tf.strings."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import _reckon as core
from reckon._framework import dtypes, ragged_ops, rows
from reckon._framework.arguments import (
    as_sizes,
    get_static_value,
    shape_of,
    static_int,
    static_ints,
    static_text,
)
from reckon._framework.composites import RaggedTensor, map_elements
from reckon._framework.dtypes import as_dtype
from reckon._framework.namespace import namespace
from reckon._framework.ragged_tensor import dense_or_ragged
from reckon._framework.refusal import refuse
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._strings.formatting import format
from reckon._strings.pieces import bytes_split, ngrams, split, unicode_decode, unicode_split

__all__ = [
    "as_string",
    "bytes_split",
    "format",
    "join",
    "length",
    "lower",
    "ngrams",
    "reduce_join",
    "regex_full_match",
    "regex_replace",
    "split",
    "strip",
    "substr",
    "to_hash_bucket",
    "to_hash_bucket_fast",
    "to_number",
    "unicode_decode",
    "unicode_split",
    "unsorted_segment_join",
    "upper",
]


def _unit(unit: str) -> core.StringUnit:
    if unit not in core.StringUnit.__members__:
        raise ValueError(f'unit is "BYTE" or "UTF8_CHAR", not {unit!r}.')
    return core.StringUnit[unit]


def as_string(
    input: TensorLike,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Any:
    digits, padding = static_int(precision, "precision"), (static_int(width, "width"), static_text(fill, "fill"))
    return map_elements(lambda x: core.as_string(x, digits, bool(scientific), bool(shortest), *padding), input, name)


def to_number(input: TensorLike, out_type: Any = dtypes.float32, name: str | None = None) -> Any:
    return map_elements(lambda x: core.string_to_number(x, as_dtype(out_type).core), input, name)


def to_hash_bucket(input: TensorLike, num_buckets: int, name: str | None = None) -> Any:
    return map_elements(lambda x: core.string_to_hash_bucket(x, static_int(num_buckets, "num_buckets")), input, name)


def to_hash_bucket_fast(input: TensorLike, num_buckets: int, name: str | None = None) -> Any:
    return map_elements(
        lambda x: core.string_to_hash_bucket_fast(x, static_int(num_buckets, "num_buckets")), input, name
    )


def length(input: TensorLike, unit: str = "BYTE", name: str | None = None) -> Any:
    return map_elements(lambda x: core.string_length(x, _unit(unit)), input, name)


def lower(input: TensorLike, encoding: str = "", name: str | None = None) -> Any:
    if encoding not in ("", "utf-8"):
        raise ValueError(f'encoding is "utf-8", or "" for ASCII, not {encoding!r}.')
    return map_elements(lambda x: core.lower(x, _unit("UTF8_CHAR" if encoding else "BYTE")), input, name)


def upper(input: TensorLike, encoding: str = "", name: str | None = None) -> Any:
    if encoding:
        refuse("An encoding in tf.strings.upper", "Leave it out for ASCII's letters, or use tf.strings.lower.")
    return map_elements(core.upper, input, name)


def strip(input: TensorLike, name: str | None = None) -> Any:
    return map_elements(core.strip, input, name)


def regex_full_match(input: TensorLike, pattern: TensorLike, name: str | None = None) -> Any:
    return map_elements(lambda x: core.regex_full_match(x, static_text(pattern, "pattern")), input, name)


def regex_replace(
    input: TensorLike, pattern: TensorLike, rewrite: TensorLike, replace_global: bool = True, name: str | None = None
) -> Any:
    rule = static_text(pattern, "pattern"), static_text(rewrite, "rewrite")
    return map_elements(lambda x: core.regex_replace(x, *rule, bool(replace_global)), input, name)


def substr(input: TensorLike, pos: TensorLike, len: TensorLike, unit: str = "BYTE", name: str | None = None) -> Any:
    start, count = as_int64(pos), as_int64(len)
    if all(each.ndim == 0 and get_static_value(each) is not None for each in (start, count)):
        part = static_int(start, "pos"), static_int(count, "len")
        return map_elements(lambda x: core.substr(x, *part, _unit(unit)), input, name)
    return map_elements(lambda x: core.substr_each(x, start, count, _unit(unit)), input, name)


def join(inputs: Sequence[TensorLike], separator: str = "", name: str | None = None) -> Any:
    parts = [dense_or_ragged(part) for part in inputs]
    ragged = next((part for part in parts if isinstance(part, RaggedTensor)), None)
    joined = named(
        core.string_join(
            parts if ragged is None else [ragged._matching(x) for x in parts], static_text(separator, "separator")
        ),
        name,
    )
    return joined if ragged is None else ragged.with_flat_values(joined)


def unsorted_segment_join(
    inputs: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, separator: str = "", name: str | None = None
) -> Tensor:
    strings, ids, count = convert_to_tensor(inputs), as_int64(segment_ids), as_int64(num_segments)
    inner = core.shape(strings)[ids.shape.rank :]
    width = core.reduce_prod(inner, [], False)
    cells = rows.flat(rows.flat(ids)[:, None] * width + rows.count_up(width))
    pieces = rows.take(rows.flat(strings), core.argsort(cells, -1, False))
    joined = core.join_rows(
        core.Ragged(pieces, rows.splits_from_row_ids(cells, count * width)), static_text(separator, "separator")
    )
    return named(core.reshape(joined, as_sizes([count, *shape_of(strings)[ids.shape.rank :]])), name)


def reduce_join(
    inputs: TensorLike, axis: TensorLike = None, keepdims: bool = False, separator: str = "", name: str | None = None
) -> Any:
    strings, given = dense_or_ragged(inputs), static_ints(axis, "axis")
    if axis is not None and not given:
        return strings
    if isinstance(strings, RaggedTensor):
        joined = ragged_ops.reduce(strings, given, keepdims, partial(unsorted_segment_join, separator=separator))
        return map_elements(lambda x: x, joined, name)
    if axis is None and not keepdims:
        return named(
            core.join_rows(
                core.Ragged(rows.flat(strings), rows.even_splits(1, core.size(strings))),
                static_text(separator, "separator"),
            )[0],
            name,
        )
    # The axis that is listed first is joined first.
    sizes, every = shape_of(strings), range(len(strings.shape))
    axes = [every[each] for each in reversed(given)] or list(every)
    kept = [each for each in every if each not in axes]
    count, length = (core.reduce_prod(as_int64([sizes[each] for each in some]), [], False) for some in (kept, axes))
    pieces = core.Ragged(rows.flat(core.transpose(strings, kept + axes)), rows.even_splits(count, length))
    shape = [1 if each in axes else sizes[each] for each in (every if keepdims else kept)]
    return named(core.reshape(core.join_rows(pieces, separator), as_sizes(shape)), name)


namespace(__name__)
