"""The columns: descriptions with TensorFlow's fields, each of which makes the library's column when that is needed."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import _reckon as core
from reckon._framework import arrays, dtypes
from reckon._framework.dtypes import DType
from reckon._framework.nearest import explain_missing_member
from reckon._framework.shapes import TensorShape
from reckon._framework.structure import key_text
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._framework.variable_scope import library_initializer


def _core_dtype(dtype: DType) -> core.DType:
    return dtypes.as_dtype(arrays.WIDER.get(dtype.name, dtype)).core


def combiner_of(name: str) -> core.Combiner:
    if name not in core.Combiner.__members__:
        raise ValueError(f'The combiner is {name!r}; it must be "sum", "mean" or "sqrtn".')
    return core.Combiner[name]


@dataclass(frozen=True)
class FeatureColumn:
    def _build(self) -> core.FeatureColumn:
        raise NotImplementedError

    @cached_property
    def _handle(self) -> core.FeatureColumn:
        return self._build()

    def _checked(self) -> Self:
        _ = self._handle
        return self

    @property
    def name(self) -> str:
        return self._handle.name

    @property
    def parents(self) -> list[Any]:
        """The columns and the keys of the features that it reads."""
        values = vars(self)
        inner = [
            values[name]
            for name in ("key", "source_column", "categorical_column", "weight_feature_key")
            if name in values
        ]
        return [*values.get("keys", ()), *inner]

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        from reckon._io.feature_specs import from_library_spec

        return from_library_spec(core.make_parse_example_spec([self._handle]))

    def _replace(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def _asdict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __lt__(self, other: FeatureColumn) -> bool:
        return self.name < other.name

    def __getstate__(self) -> dict[str, Any]:
        return self._asdict()

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getattr__(self, name: str) -> Any:
        # TF 1's columns had these under private names.
        if name in ("_num_buckets", "_variable_shape", "_parse_example_spec"):
            return getattr(self, name[1:])
        raise AttributeError(name) if name.startswith("_") else explain_missing_member(self, name)


class DenseColumn(FeatureColumn):
    @property
    def variable_shape(self) -> TensorShape:
        return TensorShape([self._handle.width])


class CategoricalColumn(FeatureColumn):
    @property
    def num_buckets(self) -> int:
        return self._handle.num_buckets or 0


@dataclass(frozen=True)
class NumericColumn(DenseColumn):
    key: str
    shape: tuple[int, ...]
    default_value: Any
    dtype: DType
    normalizer_fn: Callable[[Tensor], Any] | None

    def _build(self) -> core.FeatureColumn:
        dtype, normalize = _core_dtype(self.dtype), self.normalizer_fn
        fallback = (
            None if self.default_value is None else arrays.from_value(self.default_value, dtypes.FROM_CORE[dtype])
        )
        normalizer = None if normalize is None else lambda x: convert_to_tensor(normalize(x))
        return core.FeatureColumn.numeric(key_text(self.key), self.shape, fallback, dtype, normalizer)

    @property
    def variable_shape(self) -> TensorShape:
        return TensorShape(self.shape)

    @property
    def dimension(self) -> int:
        """What tf.contrib.layers had in place of a shape."""
        return self.variable_shape.num_elements() or 0

    @property
    def column_name(self) -> str:
        return self.key


@dataclass(frozen=True)
class BucketizedColumn(DenseColumn, CategoricalColumn):
    source_column: NumericColumn
    boundaries: tuple[float, ...]

    def _build(self) -> core.FeatureColumn:
        return self.source_column._handle.bucketized([float(edge) for edge in self.boundaries])

    @property
    def variable_shape(self) -> TensorShape:
        return TensorShape([*self.source_column.shape, len(self.boundaries) + 1])


@dataclass(frozen=True)
class IdentityCategoricalColumn(CategoricalColumn):
    key: str
    number_buckets: int
    default_value: int | None

    def _build(self) -> core.FeatureColumn:
        return core.FeatureColumn.identity(self.key, self.number_buckets, self.default_value)


@dataclass(frozen=True)
class HashedCategoricalColumn(CategoricalColumn):
    key: str
    hash_bucket_size: int
    dtype: DType

    def _build(self) -> core.FeatureColumn:
        return core.FeatureColumn.hash_bucket(self.key, self.hash_bucket_size, _core_dtype(self.dtype))


@dataclass(frozen=True)
class KeyedCategoricalColumn(CategoricalColumn):
    key: str
    dtype: DType
    min_count: int
    max_bytes: int
    max_ids: int | None

    def _build(self) -> core.FeatureColumn:
        return core.keyed_column(self.key, _core_dtype(self.dtype), self.min_count, self.max_bytes, self.max_ids)


@dataclass(frozen=True)
class VocabularyListCategoricalColumn(CategoricalColumn):
    key: str
    vocabulary_list: tuple[Any, ...]
    dtype: DType
    default_value: int
    num_oov_buckets: int

    def _build(self) -> core.FeatureColumn:
        make = core.FeatureColumn.strings if self.dtype is dtypes.string else core.FeatureColumn.integers
        return make(self.key, self.vocabulary_list, self.default_value, self.num_oov_buckets)


@dataclass(frozen=True)
class VocabularyFileCategoricalColumn(CategoricalColumn):
    key: str
    vocabulary_file: str
    vocabulary_size: int | None
    num_oov_buckets: int
    dtype: DType
    default_value: int

    def _build(self) -> core.FeatureColumn:
        unknown = self.default_value, self.num_oov_buckets
        return core.FeatureColumn.vocabulary_file(
            self.key, self.vocabulary_file, self.vocabulary_size, _core_dtype(self.dtype), *unknown
        )


@dataclass(frozen=True)
class CrossedColumn(CategoricalColumn):
    keys: tuple[str | FeatureColumn, ...]
    hash_bucket_size: int
    hash_key: int | None

    def _build(self) -> core.FeatureColumn:
        keys = [key if isinstance(key, str) else key._handle for key in self.keys]
        return core.FeatureColumn.crossed(keys, self.hash_bucket_size, (self.hash_key or 0) % 2**64)


@dataclass(frozen=True)
class WeightedCategoricalColumn(CategoricalColumn):
    categorical_column: FeatureColumn
    weight_feature_key: str
    dtype: DType

    def _build(self) -> core.FeatureColumn:
        return self.categorical_column._handle.weighted(self.weight_feature_key)


@dataclass(frozen=True)
class IndicatorColumn(DenseColumn):
    categorical_column: FeatureColumn

    def _build(self) -> core.FeatureColumn:
        return self.categorical_column._handle.indicator()

    @property
    def variable_shape(self) -> TensorShape:
        return TensorShape([1, self._handle.width])


@dataclass(frozen=True)
class EmbeddingColumn(DenseColumn):
    categorical_column: FeatureColumn
    dimension: int
    combiner: str
    initializer: Any = field(hash=False)
    ckpt_to_load_from: str | None
    tensor_name_in_ckpt: str | None
    max_norm: float | None
    trainable: bool

    def _options(self) -> core.EmbeddingOptions:
        stored = os.fsdecode(self.ckpt_to_load_from or ""), self.tensor_name_in_ckpt or ""
        initializer: Any = library_initializer(self.initializer)
        return core.EmbeddingOptions(
            combiner_of(self.combiner), initializer, *stored, self.max_norm, bool(self.trainable)
        )

    def _build(self) -> core.FeatureColumn:
        return self.categorical_column._handle.embedding(self.dimension, self._options())


@dataclass(frozen=True)
class SharedEmbeddingColumn(EmbeddingColumn):
    """Columns find their table by its name."""

    shared_embedding_collection_name: str
    is_v1: bool = field(repr=False)

    def _build(self) -> core.FeatureColumn:
        table = self.shared_embedding_collection_name, self.is_v1
        return core.FeatureColumn.shared_embeddings(
            [self.categorical_column._handle], self.dimension, self._options(), *table
        )[0]


@dataclass(frozen=True)
class SequenceCategoricalColumn(CategoricalColumn):
    """SequenceFeatures takes each step for an example of the column inside."""

    categorical_column: FeatureColumn

    def _build(self) -> core.FeatureColumn:
        return self.categorical_column._handle


@dataclass(frozen=True)
class SequenceNumericColumn(DenseColumn):
    key: str
    shape: tuple[int, ...]
    default_value: float
    dtype: DType
    normalizer_fn: Callable[[Any], Any] | None

    def _build(self) -> core.FeatureColumn:
        return core.FeatureColumn.numeric(self.key, [math.prod(self.shape)], None, core.DType.float32, None)

    @property
    def variable_shape(self) -> TensorShape:
        return TensorShape(self.shape)

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        from reckon import io

        return {self.key: io.VarLenFeature(self.dtype)}
