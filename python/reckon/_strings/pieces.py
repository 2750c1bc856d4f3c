"""Cutting strings into rows of pieces."""

from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._framework import dtypes, ragged_ops, rows
from reckon._framework.arguments import as_sizes, static_int, static_ints, static_text
from reckon._framework.composites import RaggedTensor
from reckon._framework.ragged_tensor import dense_or_ragged, row_count
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named


def cut_each(strings: TensorLike, cut: Callable[[Tensor], core.Ragged], name: str | None) -> Any:
    """Adds a ragged axis. `cut` takes a vector or a scalar, which a tensor of unknown rank must be."""
    x = dense_or_ragged(strings)
    if (x.shape.rank or 0) > 1:
        ragged = ragged_ops.as_ragged(x)
        return ragged.with_values(cut_each(ragged.values, cut, name))
    pieces = cut(x)
    values = named(pieces.values, name)
    return values if x.ndim == 0 else RaggedTensor(values, pieces.row_splits)


def split(input: TensorLike, sep: TensorLike = None, maxsplit: int = -1, name: str | None = None) -> Any:
    separator, most = "" if sep is None else static_text(sep, "sep"), static_int(maxsplit, "maxsplit")
    return cut_each(input, lambda x: core.string_split_v2(x, separator, most), name)


def bytes_split(input: TensorLike, name: str | None = None) -> Any:
    return cut_each(input, lambda x: core.string_split(x, "", False), name)


def _characters(strings: Tensor) -> core.Ragged:
    is_valid = core.regex_full_match(strings, "(?s).*")
    strings = rows.checked(strings, is_valid, "Not all of ", strings, " is UTF-8. Use tf.strings.bytes_split.")
    pieces = core.string_split(strings, "", False)
    starts = core.not_equal(
        as_int64(core.decode_raw(pieces.values, core.DType.uint8, True, 1)[:, 0]) // 64, as_int64(2)
    )
    bounds = core.concat([rows.flat(core.coordinates(starts)), core.size(starts)[None]], 0)
    characters = core.join_rows(core.Ragged(pieces.values, bounds), "")
    return core.Ragged(characters, rows.masked_splits(pieces.row_splits, starts))


def _require_utf8(encoding: str) -> None:
    if encoding.upper().replace("-", "") != "UTF8":
        refuse(f"The encoding {encoding!r}", "Convert the text to UTF-8.")


def unicode_split(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Any:
    """Text that is not UTF-8 is an error, whatever `errors` says."""
    _require_utf8(input_encoding)
    return cut_each(input, _characters, name)


def _code_points(strings: Tensor) -> core.Ragged:
    characters = _characters(strings)
    octets = core.unstack(core.cast(core.decode_raw(characters.values, core.DType.uint8, True, 4), core.DType.int32), 1)
    length = core.string_length(characters.values, core.StringUnit.BYTE)
    code = octets[0] % rows.take(convert_to_tensor([0, 128, 32, 16, 8]), length)
    for place in (1, 2, 3):
        code = core.where(length > place, code * 64 + octets[place] % 64, code)
    return core.Ragged(code, characters.row_splits)


def unicode_decode(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Text that is not UTF-8 is an error, whatever `errors` says."""
    _require_utf8(input_encoding)
    refuse_if_set(
        "unicode_decode", "Use tf.strings.regex_replace.", replace_control_characters=replace_control_characters
    )
    return cut_each(input, _code_points, name)


def _padded(words: RaggedTensor, pad_values: Any, count: int) -> RaggedTensor:
    if pad_values is None or count == 0:
        return words
    left, right = pad_values if isinstance(pad_values, list | tuple) else (pad_values, pad_values)
    before, after = (core.fill(as_sizes([row_count(words), count]), convert_to_tensor(x)) for x in (left, right))
    padded: RaggedTensor = ragged_ops.concat([before, words, after], 1)
    return padded


def ngrams(
    data: TensorLike,
    ngram_width: Any,
    separator: str = " ",
    pad_values: Any = None,
    padding_width: int | None = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> Any:
    widths = static_ints(ngram_width, "ngram_width")
    if not widths or min(widths) < 1 or (padding_width is not None and (padding_width < 1 or pad_values is None)):
        raise ValueError(
            f"ngram_width, {ngram_width}, and padding_width must be positive, and the latter needs pad_values."
        )

    def of_rows(words: RaggedTensor) -> Any:
        parts = []
        for width in widths:
            padded = _padded(words, pad_values, min(padding_width or width, width - 1))
            firsts = rows.runs(padded.row_starts(), core.maximum(padded.row_lengths() - (width - 1), as_int64(0)))
            grams = core.string_join([rows.take(padded.values, firsts.values + at) for at in range(width)], separator)
            parts.append(RaggedTensor(grams, firsts.row_splits))
        if preserve_short_sequences:
            is_short = (words.row_lengths() > 0) & (core.add_n([part.row_lengths() for part in parts]) < 1)
            wholes = core.join_rows(_padded(words, pad_values, padding_width or 0)._as_rows(), separator)
            parts.append(RaggedTensor(core.boolean_mask(wholes, is_short, 0), rows.splits_from_lengths(is_short)))
        grams = ragged_ops.concat(parts, 1)
        return grams.with_values(named(grams.values, name))

    def of(x: Any) -> Any:
        if len(x.shape) == 1:
            return of(x[None]).values
        ragged = ragged_ops.as_ragged(x)
        return of_rows(ragged) if len(x.shape) == 2 else ragged.with_values(of(ragged.values))

    words = data if isinstance(data, RaggedTensor) else convert_to_tensor(data, dtypes.string)
    grams = of(words)
    return grams.to_tensor() if isinstance(words, Tensor) and len(words.shape) > 1 else grams
