"""The functions that make columns. Every look-up is safe, so `use_safe_embedding_lookup` changes nothing."""

import operator
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from reckon._columns import columns
from reckon._columns.columns import FeatureColumn
from reckon._columns.library import as_columns, expect_column
from reckon._framework import dtypes
from reckon._framework.dtypes import as_dtype
from reckon._framework.refusal import refuse_if_set
from reckon._framework.shapes import TensorShape


def _key(key: object) -> str:
    if not isinstance(key, str):
        raise ValueError(f"A column's key must be a string, not {key!r:.100}.")
    return str(key)


def _count(value: Any, what: str) -> int:
    """Scripts often compute one, and get a float that is whole."""
    if not hasattr(value, "__index__") and not (isinstance(value, float | np.floating) and float(value).is_integer()):
        raise ValueError(f"{what} must be an integer, not {value!r:.100}.")
    return int(value)


def _shape(shape: Any) -> tuple[int, ...]:
    given = TensorShape(shape)
    given.assert_is_fully_defined()
    return tuple(given.as_list())


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def numeric_column(
    key: str,
    shape: Any = (1,),
    default_value: Any = None,
    dtype: Any = dtypes.float32,
    normalizer_fn: Callable[..., Any] | None = None,
) -> columns.NumericColumn:
    if normalizer_fn is not None and not callable(normalizer_fn):
        raise TypeError(f"The normalizer_fn of {key!r} must be a function, not {normalizer_fn!r:.100}.")
    sizes = _shape(shape)
    if default_value is not None:
        fallback = np.asarray(default_value)
        default_value = _as_tuples((np.full(sizes, fallback) if fallback.ndim == 0 else fallback).tolist())
    return columns.NumericColumn(_key(key), sizes, default_value, as_dtype(dtype), normalizer_fn)._checked()


def bucketized_column(source_column: Any, boundaries: Iterable[float]) -> columns.BucketizedColumn:
    return columns.BucketizedColumn(expect_column(source_column), tuple(boundaries))._checked()  # type: ignore[arg-type]


def categorical_column_with_identity(
    key: str, num_buckets: int, default_value: int | None = None
) -> columns.IdentityCategoricalColumn:
    fallback = None if default_value is None else _count(default_value, "default_value")
    return columns.IdentityCategoricalColumn(_key(key), _count(num_buckets, "num_buckets"), fallback)._checked()


def categorical_column_with_hash_bucket(
    key: str, hash_bucket_size: int, dtype: Any = dtypes.string
) -> columns.HashedCategoricalColumn:
    buckets = _count(hash_bucket_size, "hash_bucket_size")
    return columns.HashedCategoricalColumn(_key(key), buckets, as_dtype(dtype))._checked()


def categorical_column_with_keys(
    key: str, dtype: Any = dtypes.string, min_count: int = 1, max_bytes: int = 2**30, max_ids: int | None = None
) -> columns.KeyedCategoricalColumn:
    """Not in TensorFlow. Its tables give each id a row once training has met it `min_count` times."""
    caps = _count(max_bytes, "max_bytes"), None if max_ids is None else _count(max_ids, "max_ids")
    return columns.KeyedCategoricalColumn(_key(key), as_dtype(dtype), _count(min_count, "min_count"), *caps)._checked()


def categorical_column_with_vocabulary_list(
    key: str, vocabulary_list: Iterable[Any], dtype: Any = None, default_value: int = -1, num_oov_buckets: int = 0
) -> columns.VocabularyListCategoricalColumn:
    terms = tuple(term.item() if isinstance(term, np.generic) else term for term in vocabulary_list)
    is_text = any(isinstance(term, str | bytes) for term in terms)
    for term in terms:
        if not isinstance(term, str | bytes if is_text else int):
            raise ValueError(
                f"The vocabulary of {key!r} must be all strings or all integers, and it has {term!r}. Fill in or drop "
                "missing values, and convert the rest."
            )
    kind = (dtypes.string if is_text else dtypes.int64) if dtype is None else as_dtype(dtype)
    if not (kind is dtypes.string if is_text else kind.is_integer) and terms:
        raise ValueError(f"The column {key!r} has dtype {kind.name}, and its vocabulary has {terms[0]!r}.")
    unknown = operator.index(default_value), operator.index(num_oov_buckets or 0)
    return columns.VocabularyListCategoricalColumn(_key(key), terms, kind, *unknown)._checked()


def categorical_column_with_vocabulary_file(
    key: str,
    vocabulary_file: Any,
    vocabulary_size: int | None = None,
    dtype: Any = dtypes.string,
    default_value: int | None = None,
    num_oov_buckets: int = 0,
    file_format: str | None = None,
) -> columns.VocabularyFileCategoricalColumn:
    """With a `vocabulary_size`, the file is not read until the column is used."""
    refuse_if_set("categorical_column_with_vocabulary_file", "Write one term a line.", file_format=file_format)
    size = None if vocabulary_size is None else _count(vocabulary_size, "vocabulary_size")
    fallback = -1 if default_value is None else operator.index(default_value)
    column = columns.VocabularyFileCategoricalColumn(
        _key(key), os.fsdecode(vocabulary_file), size, num_oov_buckets or 0, as_dtype(dtype), fallback
    )
    if size is not None:
        return column
    if not Path(column.vocabulary_file).exists():
        raise ValueError(f"The vocabulary_file of {key!r}, {column.vocabulary_file}, does not exist.")
    return column._replace(vocabulary_size=column.num_buckets - column.num_oov_buckets)


def categorical_column_with_vocabulary_file_v1(
    key: str,
    vocabulary_file: Any,
    vocabulary_size: int | None = None,
    num_oov_buckets: int = 0,
    default_value: int | None = None,
    dtype: Any = dtypes.string,
) -> columns.VocabularyFileCategoricalColumn:
    return categorical_column_with_vocabulary_file(
        key, vocabulary_file, vocabulary_size, dtype, default_value, num_oov_buckets
    )


def crossed_column(keys: Iterable[Any], hash_bucket_size: int, hash_key: int | None = None) -> columns.CrossedColumn:
    parts = tuple(str(key) if isinstance(key, str) else expect_column(key) for key in keys)
    return columns.CrossedColumn(parts, _count(hash_bucket_size, "hash_bucket_size"), hash_key)._checked()


def weighted_categorical_column(
    categorical_column: FeatureColumn, weight_feature_key: str, dtype: Any = dtypes.float32
) -> columns.WeightedCategoricalColumn:
    source = expect_column(categorical_column)
    return columns.WeightedCategoricalColumn(source, _key(weight_feature_key), as_dtype(dtype))._checked()


def indicator_column(categorical_column: FeatureColumn) -> columns.IndicatorColumn:
    return columns.IndicatorColumn(expect_column(categorical_column))._checked()


def embedding_column(
    categorical_column: FeatureColumn,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: str | None = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
    use_safe_embedding_lookup: bool = True,
) -> columns.EmbeddingColumn:
    if initializer is not None and not callable(initializer):
        raise ValueError(f"An embedding's initializer must be callable, not {initializer!r:.100}.")
    options = combiner, initializer, ckpt_to_load_from, tensor_name_in_ckpt, max_norm, trainable
    return columns.EmbeddingColumn(
        expect_column(categorical_column), _count(dimension, "dimension"), *options
    )._checked()


def _sharing(*, is_v1: bool) -> Callable[..., list[columns.SharedEmbeddingColumn]]:
    def shared_embeddings(
        categorical_columns: Iterable[FeatureColumn],
        dimension: int,
        combiner: str = "mean",
        initializer: Any = None,
        shared_embedding_collection_name: str | None = None,
        ckpt_to_load_from: str | None = None,
        tensor_name_in_ckpt: str | None = None,
        max_norm: float | None = None,
        trainable: bool = True,
        use_safe_embedding_lookup: bool = True,
    ) -> list[columns.SharedEmbeddingColumn]:
        sources = as_columns(categorical_columns)
        options = combiner, initializer, ckpt_to_load_from, tensor_name_in_ckpt, max_norm, trainable
        apart = [embedding_column(source, dimension, *options) for source in sources]
        if len({source._handle.num_buckets for source in sources}) != 1:
            sizes = {source.name: source._handle.num_buckets for source in sources}
            raise ValueError(f"Columns that share an embedding need equally many ids, not {sizes}.")
        name = shared_embedding_collection_name or "_".join(
            [*sorted(each.name for each in sources), "shared_embedding"]
        )
        return [columns.SharedEmbeddingColumn(*each._asdict().values(), name, is_v1) for each in apart]  # type: ignore[call-arg]

    return shared_embeddings


shared_embeddings, shared_embedding_columns = _sharing(is_v1=False), _sharing(is_v1=True)


def _as_sequence[**P](make: Callable[P, FeatureColumn]) -> Callable[P, columns.SequenceCategoricalColumn]:
    return lambda *args, **kwargs: columns.SequenceCategoricalColumn(make(*args, **kwargs))


sequence_categorical_column_with_hash_bucket = _as_sequence(categorical_column_with_hash_bucket)
sequence_categorical_column_with_identity = _as_sequence(categorical_column_with_identity)
sequence_categorical_column_with_vocabulary_file = _as_sequence(categorical_column_with_vocabulary_file_v1)
sequence_categorical_column_with_vocabulary_list = _as_sequence(categorical_column_with_vocabulary_list)


def sequence_numeric_column(
    key: str,
    shape: Any = (1,),
    default_value: float = 0.0,
    dtype: Any = dtypes.float32,
    normalizer_fn: Callable[..., Any] | None = None,
) -> columns.SequenceNumericColumn:
    return columns.SequenceNumericColumn(
        _key(key), _shape(shape), default_value, as_dtype(dtype), normalizer_fn
    )._checked()


def make_parse_example_spec(feature_columns: Iterable[FeatureColumn]) -> dict[str, Any]:
    spec: dict[str, Any] = {}
    for column in as_columns(feature_columns):
        for key, feature in column.parse_example_spec.items():
            if repr(spec.setdefault(key, feature)) != repr(feature):
                raise ValueError(
                    f"The feature {key!r} is read both as {spec[key]} and as {feature}. Make its columns agree."
                )
    return spec
