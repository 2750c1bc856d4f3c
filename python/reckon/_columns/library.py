"""A user's columns and features, as the library takes them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import _reckon as core
from reckon._columns.columns import (
    FeatureColumn,
    KeyedCategoricalColumn,
    SequenceCategoricalColumn,
    SequenceNumericColumn,
)
from reckon._framework.structure import encode, with_lists_as_tensors


def expect_column(value: object) -> FeatureColumn:
    if not isinstance(value, FeatureColumn):
        raise ValueError(f"A column from tf.feature_column is needed, not {value!r:.100}.")
    return value


def as_columns(columns: Any) -> list[FeatureColumn]:
    """From one column, or from any iterable of them."""
    if isinstance(columns, Mapping):
        raise ValueError("The feature columns are in a dict. Pass its values().")
    return [expect_column(column) for column in (columns if isinstance(columns, Iterable) else [columns])]


def lineage(column: FeatureColumn) -> Iterator[FeatureColumn | str]:
    """The column, those that it is made from, and the keys of their features."""
    yield column
    for parent in column.parents:
        yield from [parent] if isinstance(parent, str) else lineage(parent)


def is_sequence(column: FeatureColumn) -> bool:
    return any(isinstance(each, SequenceCategoricalColumn | SequenceNumericColumn) for each in lineage(column))


def is_keyed(column: FeatureColumn) -> bool:
    return any(isinstance(each, KeyedCategoricalColumn) for each in lineage(column))


def to_library_columns(columns: Any) -> list[core.FeatureColumn]:
    """None gives none."""
    given = [] if columns is None else as_columns(columns)
    for column in filter(is_sequence, given):
        raise ValueError(f"{column.name} is a sequence column. Pass it to tf.keras.experimental.SequenceFeatures.")
    return [column._handle for column in given]


def features_for_columns(features: Any, columns: Iterable[FeatureColumn] | None = None) -> Any:
    """Sparse and ragged features become rows. With `columns`, those that none of them reads are left out."""
    if not hasattr(features, "keys"):
        raise ValueError(f"Feature columns need the features as a dict, not {features!r:.100}.")
    keys = features.keys()
    if columns is not None:
        read = {each for column in columns for each in lineage(column) if isinstance(each, str)}
        # For a feature that is missing, the library suggests one of the others.
        keys = read if read <= set(keys) else keys
    return encode(with_lists_as_tensors({key: features[key] for key in keys}), as_rows=True)
