"""From records to tensors. `example_names` only ever label an error, which here quotes the record."""

from collections.abc import Mapping, Sequence
from typing import Any

import _reckon as core
from reckon._framework import dtypes, rows
from reckon._framework.arguments import static, static_int, static_ints, static_text
from reckon._framework.composites import RaggedTensor, SparseTensor, map_elements
from reckon._framework.dtypes import as_dtype
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor, named
from reckon._io.feature_specs import RaggedFeature, SparseFeature, VarLenFeature, to_library_spec

type Features = Mapping[str, Any]


def as_strings(value: TensorLike) -> Tensor:
    return convert_to_tensor(value, dtypes.string)


def _index_keys(feature: SparseFeature) -> list[str]:
    return [feature.index_key] if isinstance(feature.index_key, str) else list(feature.index_key)


def _stored(features: Features | None) -> Any:
    """The library's spec of what must be read for them."""
    plain: dict[str, Any] = {}
    for key, feature in (features or {}).items():
        if isinstance(feature, RaggedFeature):
            remedy = "Parse the lengths as a feature, and use RaggedTensor.from_row_lengths."
            refuse_if_set("RaggedFeature", remedy, partitions=feature.partitions or None)
            needs = {feature.value_key or key: VarLenFeature(feature.dtype)}
        elif isinstance(feature, SparseFeature):
            needs = dict.fromkeys(_index_keys(feature), VarLenFeature(dtypes.int64))
            needs[feature.value_key] = VarLenFeature(feature.dtype)
        else:
            needs = {key: feature}
        for stored, need in needs.items():
            if plain.setdefault(stored, need) is not need and plain[stored] != need:
                raise ValueError(f"The feature {stored!r} cannot be parsed both as {plain[stored]} and as {need}.")
    return to_library_spec(plain)


def _placed(feature: SparseFeature, parsed: Mapping[str, Any], *, has_rows: bool) -> SparseTensor:
    from reckon._sparse.arrange import reorder

    values = parsed[feature.value_key]
    columns, sizes = [parsed[key].values for key in _index_keys(feature)], static_ints(feature.size, "size")
    first = int(not has_rows)
    indices = core.stack([rows.row_ids_of(values.row_splits), *columns][first:], 1)
    sparse = SparseTensor(indices, values.values, [core.size(values.row_splits) - 1, *sizes][first:])
    return sparse if feature.already_sorted else reorder(sparse)


def _results(
    features: Features | None, parsed: Mapping[str, Any], name: str | None, *, has_rows: bool
) -> dict[str, Any]:
    def result(key: str, feature: Any) -> Any:
        if isinstance(feature, SparseFeature):
            return _placed(feature, parsed, has_rows=has_rows)
        if isinstance(feature, RaggedFeature):
            found = parsed[feature.value_key or key]
            return RaggedTensor._from_rows(found) if has_rows else found.values
        if isinstance(feature, VarLenFeature):
            return SparseTensor._from_rows(parsed[key], 1 + has_rows)
        return named(parsed[key], name)

    return {key: result(key, feature) for key, feature in (features or {}).items()}


def _require_some(*features: Features | None) -> None:
    if not any(features):
        raise ValueError("There is nothing to parse. Give a dict with a FixedLenFeature or VarLenFeature for each key.")


def parse_example(
    serialized: TensorLike, features: Features, example_names: TensorLike = None, name: str | None = None
) -> dict[str, Any]:
    _require_some(features)
    records = as_strings(serialized)
    return _results(features, core.parse_example(records, _stored(features)), name, has_rows=records.ndim != 0)


def parse_single_example(
    serialized: TensorLike, features: Features, example_names: TensorLike = None, name: str | None = None
) -> dict[str, Any]:
    _require_some(features)
    return _results(
        features, core.parse_single_example(as_strings(serialized), _stored(features)), name, has_rows=False
    )


def parse_single_sequence_example(
    serialized: TensorLike,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_name: TensorLike = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    _require_some(context_features, sequence_features)
    specs = _stored(context_features), _stored(sequence_features)
    context, lists = core.parse_single_sequence_example(as_strings(serialized), *specs)
    return _results(context_features, context, name, has_rows=False), _results(
        sequence_features, lists, name, has_rows=True
    )


def _by_example(steps: Any, lengths: Tensor) -> Any:
    """From a row for each step of each example, of which all have been padded to the longest."""
    count, most = core.size(lengths), rows.longest(lengths)
    if isinstance(steps, RaggedTensor):
        real = rows.runs(rows.count_up(count) * most, lengths)
        return RaggedTensor(
            RaggedTensor(steps.values, rows.splits_from_lengths(rows.take(steps.row_lengths(), real.values))),
            real.row_splits,
        )
    row_ids, places = core.unstack(steps.indices, 1)
    indices = core.stack([row_ids // most, row_ids % most, places], 1)
    return SparseTensor(indices, steps.values, [count, most, steps.dense_shape[1]])


def parse_sequence_example(
    serialized: TensorLike,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_names: TensorLike = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    _require_some(context_features, sequence_features)
    records = as_strings(serialized)
    if records.ndim == 0:
        single, steps = parse_single_sequence_example(records, context_features, sequence_features, name=name)
        return single, steps, {key: core.dimension(x, 0) for key, x in steps.items() if isinstance(x, Tensor)}
    context, parsed, lengths = core.parse_sequence_example(
        records, _stored(context_features), _stored(sequence_features)
    )
    lists = _results(sequence_features, parsed, name, has_rows=True)
    dense = {key: lengths[key] for key, x in lists.items() if isinstance(x, Tensor)}
    for key, feature in (sequence_features or {}).items():
        if key not in dense:
            lists[key] = _by_example(lists[key], lengths[getattr(feature, "value_key", None) or key])
    return _results(context_features, context, name, has_rows=True), lists, dense


def decode_csv(
    records: TensorLike,
    record_defaults: Sequence[TensorLike],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
    name: str | None = None,
) -> list[Tensor]:
    delimiter = field_delim.decode() if isinstance(field_delim, bytes) else field_delim
    if len(delimiter.encode()) != 1:
        raise ValueError(f"field_delim must be one ASCII character, not {field_delim!r}. Use tf.strings.split.")
    defaults = [convert_to_tensor(default) for default in record_defaults]
    columns = static_ints(select_cols, "select_cols")
    missing = static_text(na_value, "na_value")
    fields = core.decode_csv(as_strings(records), defaults, delimiter, bool(use_quote_delim), missing, columns)
    return [named(field, name) for field in fields]


def decode_raw(
    input_bytes: TensorLike,
    out_type: Any,
    little_endian: bool = True,
    fixed_length: TensorLike = None,
    name: str | None = None,
) -> Any:
    length = None if fixed_length is None else static_int(fixed_length, "fixed_length")
    return map_elements(
        lambda x: core.decode_raw(x, as_dtype(out_type).core, bool(little_endian), length), input_bytes, name
    )


def encode_base64(input: TensorLike, pad: bool = False, name: str | None = None) -> Any:
    return map_elements(lambda x: core.encode_base64(x, bool(pad)), input, name)


def decode_base64(input: TensorLike, name: str | None = None) -> Any:
    return map_elements(core.decode_base64, input, name)


def serialize_tensor(tensor: TensorLike, name: str | None = None) -> Tensor:
    return named(core.serialize_tensor(convert_to_tensor(tensor)), name)


def parse_tensor(serialized: TensorLike, out_type: Any, name: str | None = None) -> Tensor:
    return named(core.parse_tensor(as_strings(serialized), as_dtype(out_type).core), name)


def read_file(filename: TensorLike, name: str | None = None) -> Tensor:
    return named(core.read_file(as_strings(filename)), name)


def write_file(filename: TensorLike, contents: TensorLike, name: str | None = None) -> Operation | None:
    written = core.write_to_file(as_strings(filename), as_strings(contents))
    return None if core.executing_eagerly() else Operation(named(written, name))


def matching_files(pattern: TensorLike, name: str | None = None) -> Tensor:
    """The files are listed at once, also in a graph."""
    from reckon.io.gfile import glob

    return named(as_strings(sorted(glob(static(pattern, "a file pattern")))), name)
