"""`make_parse_example_spec`, with a model's label and weight added."""

from collections.abc import Iterable
from typing import Any

import _reckon as core
from reckon._estimator.heads import library_weights
from reckon._framework import dtypes
from reckon._framework.tensor import convert_to_tensor


def regressor_parse_example_spec(
    feature_columns: Iterable[Any],
    label_key: str,
    label_dtype: Any = dtypes.float32,
    label_default: Any = None,
    label_dimension: int = 1,
    weight_column: Any = None,
) -> dict[str, Any]:
    from reckon._columns.library import to_library_columns
    from reckon._io.feature_specs import from_library_spec

    dtype = dtypes.as_dtype(label_dtype)
    default: Any = None if label_default is None else convert_to_tensor(label_default, dtype)
    columns, weights = to_library_columns(feature_columns), library_weights(weight_column)
    return from_library_spec(
        core.regressor_parse_example_spec(columns, label_key, dtype.core, default, label_dimension, weights)
    )


def classifier_parse_example_spec(
    feature_columns: Iterable[Any],
    label_key: str,
    label_dtype: Any = dtypes.int64,
    label_default: Any = None,
    weight_column: Any = None,
) -> dict[str, Any]:
    return regressor_parse_example_spec(feature_columns, label_key, label_dtype, label_default, 1, weight_column)
