"""How to parse each feature of an Example."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.dtypes import as_dtype
from reckon._framework.refusal import refuse
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, convert_to_tensor

type LibrarySpec = dict[str, core.FixedLenFeature | core.VarLenFeature | core.FixedLenSequenceFeature]


class FixedLenFeature(NamedTuple):
    shape: Any
    dtype: Any
    default_value: Any = None


class VarLenFeature(NamedTuple):
    dtype: Any


class FixedLenSequenceFeature(NamedTuple):
    shape: Any
    dtype: Any
    allow_missing: bool = False
    default_value: Any = None


class SparseFeature(NamedTuple):
    index_key: Any
    value_key: str
    dtype: Any
    size: Any
    already_sorted: bool = False


class RaggedFeature(NamedTuple):
    """The row splits are int64, whatever `row_splits_dtype` says. Without partitions there is nothing to validate."""

    dtype: Any
    value_key: str | None = None
    partitions: Any = ()
    row_splits_dtype: Any = dtypes.int32
    validate: bool = False


def _default_of(key: str, feature: FixedLenFeature | FixedLenSequenceFeature) -> Any:
    if feature.default_value is None:
        return None
    if (known := core.static_value(convert_to_tensor(feature.default_value, feature.dtype))) is None:
        refuse(f"A default for the feature {key!r} that is not known until the graph runs", "Give a constant.")
    return known


def _to_library(key: str, feature: Any) -> Any:
    if isinstance(feature, SparseFeature | RaggedFeature):
        refuse(f"Here, the {type(feature).__name__} {key!r}", "Use a VarLenFeature, or call tf.io.parse_example.")
    if not isinstance(feature, FixedLenFeature | VarLenFeature | FixedLenSequenceFeature):
        raise ValueError(f"The feature {key!r} needs a FixedLenFeature or one of its kin, not {feature!r}.")
    dtype = as_dtype(feature.dtype).core
    if isinstance(feature, VarLenFeature):
        return core.VarLenFeature(dtype)
    shape: Any = TensorShape(feature.shape).sizes
    if isinstance(feature, FixedLenFeature):
        return core.FixedLenFeature(shape, dtype, _default_of(key, feature))
    return core.FixedLenSequenceFeature(shape, dtype, bool(feature.allow_missing), _default_of(key, feature))


def to_library_spec(features: Mapping[str, Any] | None) -> LibrarySpec:
    return {key: _to_library(key, feature) for key, feature in (features or {}).items()}


def _plain_default(default: Tensor | None) -> Any:
    return None if default is None else default._view("a default").tolist()


def _from_library(feature: Any) -> Any:
    dtype = dtypes.FROM_CORE[feature.dtype]
    if isinstance(feature, core.VarLenFeature):
        return VarLenFeature(dtype)
    default = _plain_default(feature.default_value)
    if isinstance(feature, core.FixedLenFeature):
        return FixedLenFeature(feature.shape, dtype, default)
    return FixedLenSequenceFeature(feature.shape, dtype, feature.allow_missing, default)


def from_library_spec(spec: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _from_library(feature) for key, feature in spec.items()}
