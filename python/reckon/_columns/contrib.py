"""The columns of tf.contrib.layers, as those of tf.feature_column that replaced them.

A sparse column's `combiner` matters only in a linear model, and only where an example has several values.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from reckon._columns import columns, functions
from reckon._columns.columns import FeatureColumn
from reckon._columns.first_layers import linear_model, named_input_layer
from reckon._columns.functions import bucketized_column
from reckon._framework import dtypes
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._framework.variable_scope import variable_scope
from reckon._framework.variables import Variable

__all__ = [
    "bucketized_column",
    "create_feature_spec_for_parsing",
    "crossed_column",
    "embedding_column",
    "infer_real_valued_columns",
    "input_from_feature_columns",
    "one_hot_column",
    "real_valued_column",
    "shared_embedding_columns",
    "sparse_column_with_hash_bucket",
    "sparse_column_with_integerized_feature",
    "sparse_column_with_keys",
    "sparse_column_with_vocabulary_file",
    "weighted_sparse_column",
    "weighted_sum_from_feature_columns",
]


def _expect_sum(combiner: str | None) -> None:
    if combiner not in ("sum", None):
        refuse(f"The combiner {combiner!r} in a sparse column", "Leave it out, or give it to embedding_column.")


def real_valued_column(
    column_name: str,
    dimension: int = 1,
    default_value: Any = None,
    dtype: Any = dtypes.float32,
    normalizer: Callable[..., Any] | None = None,
) -> columns.NumericColumn:
    return functions.numeric_column(column_name, [dimension], default_value, dtype, normalizer)


def infer_real_valued_columns(features: Any) -> list[columns.NumericColumn]:
    tensors = features if isinstance(features, Mapping) else {"": features}
    typed = {key: convert_to_tensor(value) for key, value in tensors.items()}
    return [real_valued_column(key, math.prod(x.shape.as_list()[1:]), dtype=x.dtype) for key, x in typed.items()]


def sparse_column_with_keys(
    column_name: str, keys: Iterable[Any], default_value: int = -1, combiner: str = "sum", dtype: Any = None
) -> FeatureColumn:
    _expect_sum(combiner)
    return functions.categorical_column_with_vocabulary_list(column_name, keys, dtype, default_value)


def sparse_column_with_hash_bucket(
    column_name: str, hash_bucket_size: int, combiner: str = "sum", dtype: Any = dtypes.string, hash_keys: Any = None
) -> FeatureColumn:
    _expect_sum(combiner)
    refuse_if_set("sparse_column_with_hash_bucket", hash_keys=hash_keys)
    return functions.categorical_column_with_hash_bucket(column_name, hash_bucket_size, dtype)


def sparse_column_with_integerized_feature(
    column_name: str, bucket_size: int, combiner: str = "sum", dtype: Any = dtypes.int64
) -> FeatureColumn:
    """An id of `bucket_size` or more is an error, where TensorFlow took its remainder."""
    _expect_sum(combiner)
    return functions.categorical_column_with_identity(column_name, bucket_size)


def sparse_column_with_vocabulary_file(
    column_name: str,
    vocabulary_file: str,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    combiner: str = "sum",
    dtype: Any = dtypes.string,
) -> FeatureColumn:
    _expect_sum(combiner)
    options = vocab_size, dtype, default_value, num_oov_buckets
    return functions.categorical_column_with_vocabulary_file(column_name, vocabulary_file, *options)


def weighted_sparse_column(
    sparse_id_column: FeatureColumn, weight_column_name: str, dtype: Any = dtypes.float32
) -> FeatureColumn:
    return functions.weighted_categorical_column(sparse_id_column, weight_column_name, dtype)


def crossed_column(
    columns: Iterable[Any],
    hash_bucket_size: int,
    combiner: str = "sum",
    ckpt_to_load_from: str | None = None,
    tensor_name_in_ckpt: str | None = None,
    hash_key: int | None = None,
) -> FeatureColumn:
    """A hashed column is crossed by its raw feature, as it was there."""
    _expect_sum(combiner)
    refuse_if_set("crossed_column", "Use warm_start_from.", ckpt_to_load_from=ckpt_to_load_from)
    keys = [
        column.key if hasattr(column, "hash_bucket_size") and hasattr(column, "key") else column for column in columns
    ]
    return functions.crossed_column(sorted(keys, key=lambda key: getattr(key, "name", key)), hash_bucket_size, hash_key)


def one_hot_column(sparse_id_column: FeatureColumn) -> FeatureColumn:
    return functions.indicator_column(sparse_id_column)


def embedding_column(
    sparse_id_column: FeatureColumn, dimension: int, combiner: str | None = "mean", *args: Any, **options: Any
) -> FeatureColumn:
    """The other arguments are those of tf.feature_column.embedding_column."""
    return functions.embedding_column(sparse_id_column, dimension, combiner or "mean", *args, **options)


def shared_embedding_columns(
    sparse_id_columns: Iterable[FeatureColumn],
    dimension: int,
    combiner: str = "mean",
    shared_embedding_name: str | None = None,
    initializer: Any = None,
    *args: Any,
    **options: Any,
) -> tuple[FeatureColumn, ...]:
    given = sparse_id_columns, dimension, combiner, initializer, shared_embedding_name
    return tuple(functions.shared_embedding_columns(*given, *args, **options))


def create_feature_spec_for_parsing(feature_columns: Any) -> dict[str, Any]:
    return functions.make_parse_example_spec(
        feature_columns.values() if isinstance(feature_columns, Mapping) else feature_columns
    )


def input_from_feature_columns(
    columns_to_tensors: Any,
    feature_columns: Iterable[FeatureColumn],
    weight_collections: Iterable[str] | None = None,
    trainable: bool = True,
    scope: Any = None,
    cols_to_outs: dict[Any, Tensor] | None = None,
) -> Tensor:
    arguments = columns_to_tensors, set(feature_columns), weight_collections, trainable, None, cols_to_outs
    with variable_scope(scope or ""):
        return named_input_layer("input_from_feature_columns", *arguments)


def weighted_sum_from_feature_columns(
    columns_to_tensors: Any,
    feature_columns: Iterable[FeatureColumn],
    num_outputs: int,
    weight_collections: Iterable[str] | None = None,
    trainable: bool = True,
    scope: Any = None,
) -> tuple[Tensor, dict[Any, list[Variable]], Variable]:
    """The sums, each column's weights, and the bias."""
    weights: dict[Any, list[Variable]] = {}
    with variable_scope(scope or ""):
        sums = linear_model(
            columns_to_tensors, set(feature_columns), num_outputs, "sum", weight_collections, trainable, weights
        )
    return sums, weights, weights.pop("bias")[0]


def dense_to_sparse(tensor: Any, eos_token: Any = 0, scope: object = None) -> Any:
    import reckon as tf

    dense = tf.convert_to_tensor(tensor)
    places = tf.where(tf.not_equal(dense, eos_token))
    return tf.SparseTensor(places, tf.gather_nd(dense, places), tf.shape(dense, out_type=tf.int64))
