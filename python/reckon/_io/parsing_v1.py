"""TF 1 has `name` earlier among the arguments."""

from collections.abc import Sequence
from typing import Any

from reckon._framework.refusal import either
from reckon._framework.tensor import Tensor, TensorLike
from reckon._io import parsing
from reckon._io.parsing import Features


def parse_example(
    serialized: TensorLike, features: Features, name: str | None = None, example_names: TensorLike = None
) -> dict[str, Any]:
    return parsing.parse_example(serialized, features, example_names, name)


def parse_single_example(
    serialized: TensorLike, features: Features, name: str | None = None, example_names: TensorLike = None
) -> dict[str, Any]:
    return parsing.parse_single_example(serialized, features, example_names, name)


def decode_csv(
    records: TensorLike,
    record_defaults: Sequence[TensorLike],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
) -> list[Tensor]:
    return parsing.decode_csv(records, record_defaults, field_delim, use_quote_delim, na_value, select_cols, name)


def decode_raw(
    input_bytes: TensorLike = None,
    out_type: Any = None,
    little_endian: bool = True,
    name: str | None = None,
    bytes: TensorLike = None,
) -> Any:
    return parsing.decode_raw(either(input_bytes, bytes, "input_bytes or bytes"), out_type, little_endian, name=name)
