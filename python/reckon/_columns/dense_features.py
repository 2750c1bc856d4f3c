"""The Keras layers that read feature columns."""

import math
import re
from contextlib import nullcontext
from functools import cached_property
from typing import Any

import _reckon as core
from reckon._columns.columns import EmbeddingColumn, FeatureColumn, SequenceNumericColumn, SharedEmbeddingColumn
from reckon._columns.library import as_columns, features_for_columns, is_keyed, is_sequence, lineage
from reckon._framework import dtypes, graph
from reckon._framework.arguments import as_sizes
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.refusal import refuse
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._framework.variable_scope import EagerVariableStore, library_scope
from reckon._framework.variables import Variable, global_variables
from reckon._layers.layer import Layer


class _FeaturesLayer(Layer):
    """A cluster splits large tables itself, so a `partitioner` changes nothing."""

    _reads_sequences = False

    def __init__(
        self,
        feature_columns: Any,
        trainable: bool = True,
        name: str | None = None,
        partitioner: object = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable=trainable, name=name, **kwargs)
        columns = sorted(as_columns(feature_columns), key=lambda column: column.name)
        names = [column.name for column in columns]
        if not names or len(set(names)) < len(names):
            raise ValueError(
                f"{type(self).__name__} needs at least one column, and no two of one name. It has {names}."
            )
        for column in columns:
            if column._handle.width is None:
                raise ValueError(
                    f"The column {column.name} is categorical. Wrap it in an embedding or indicator column."
                )
            if is_sequence(column) != self._reads_sequences:
                raise ValueError(
                    f"SequenceFeatures takes the sequence columns and DenseFeatures the others: {column.name}."
                )
        self._feature_columns = columns

    def build(self, input_shape: Any = None) -> None:
        for column in self._feature_columns:
            if type(column) is EmbeddingColumn and not is_keyed(column):
                self._add_table(column)

    def _add_table(self, column: EmbeddingColumn) -> None:
        self.add_weight(
            _table_name(column),
            [column.categorical_column.num_buckets, column.dimension],
            dtypes.float32,
            lambda shape, dtype=None: column._handle.initial_embeddings(),
            trainable=column.trainable and self.trainable,
        )

    def _table(self, column: FeatureColumn) -> Variable:
        return next(variable for name, variable, _ in self._ledger.added if name == _table_name(column))

    @cached_property
    def _keyed_tables(self) -> EagerVariableStore:
        return EagerVariableStore()

    def _keyed(self, column: FeatureColumn, rows: Any) -> Tensor:
        """The library makes the table, in the first call."""
        if not core.executing_eagerly() and graph.executing_eagerly_outside_functions():
            refuse(f"Tracing the keyed column {column.name} in eager code", "Call the layer eagerly, or in a model_fn.")
        with self._keyed_tables.as_default() if core.executing_eagerly() else nullcontext(), library_scope(reuses=True):
            result, used, _ = core.input_layer(rows, [column._handle], self.name)
        weights = used[column.name][0].name
        for variable in self._keyed_tables.variables() if core.executing_eagerly() else global_variables():
            if (name := variable.name.removesuffix(":0")).startswith(weights) and "/" not in name[len(weights) :]:
                self._track(_table_name(column) + name[len(weights) :], variable, trainable=variable.trainable)
        return result

    def _dense(self, column: FeatureColumn, rows: Any) -> Tensor:
        if type(column) is EmbeddingColumn and is_keyed(column):
            return self._keyed(column, rows)
        if type(column) is EmbeddingColumn:
            return column._handle.embed(rows, self._table(column)._handle)
        if isinstance(column, SharedEmbeddingColumn) and graph.executing_eagerly_outside_functions():
            refuse("Outside a graph, a shared embedding column", "Call one tf.keras.layers.Embedding for each feature.")
        with library_scope(reuses=True):
            return core.input_layer(rows, [column._handle], self.name)[0]

    def _width(self) -> int:
        return sum(column._handle.width or 0 for column in self._feature_columns)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"feature_columns": self._feature_columns}


def _table_name(column: FeatureColumn) -> str:
    return re.sub(r"[^A-Za-z0-9_.\-]", "_", column.name) + "/embedding_weights"


class DenseFeatures(_FeaturesLayer):
    """The columns side by side, in the order of their names."""

    def call(
        self, features: Any, cols_to_output_tensors: dict[Any, Tensor] | None = None, training: Any = None
    ) -> Tensor:
        rows = features_for_columns(features, self._feature_columns)
        parts = [self._dense(column, rows) for column in self._feature_columns]
        if cols_to_output_tensors is not None:
            cols_to_output_tensors.update(zip(self._feature_columns, parts, strict=True))
        return core.concat(parts, 1)

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        return TensorShape([None, self._width()])


def _padded(feature: Any, filler: Any) -> tuple[Tensor, Tensor]:
    """As [batch, steps, values in a step], and where in that the feature has values."""
    from reckon import sparse

    if isinstance(feature, RaggedTensor):
        feature = feature.to_sparse()
    if isinstance(feature, SparseTensor):
        marks = feature.with_values(core.fill(as_sizes(core.shape(feature.values)), convert_to_tensor(True)))
        dense, is_there = sparse.to_dense(feature, filler), sparse.to_dense(marks, False)
    else:
        dense = convert_to_tensor(feature)
        is_there = core.not_equal(dense, convert_to_tensor(filler, dense.dtype))
    sizes = core.shape(dense)
    shape = as_sizes([sizes[0], sizes[1], core.reduce_prod(sizes[2:], [], False)])
    return core.reshape(dense, shape), core.reshape(is_there, shape)


def _lengths(is_there: Tensor) -> Tensor:
    """Up to the last step that has a value."""
    counts = core.reduce_sum(core.cast(is_there, core.DType.int64), [2], False)
    return core.reduce_sum(core.cast(core.cumsum(counts, 1, False, True) > 0, core.DType.int64), [1], False)


class SequenceFeatures(_FeaturesLayer):
    """Gives the columns side by side as [batch, steps, width], and each example's number of steps."""

    _reads_sequences = True

    def call(self, features: Any, training: Any = None) -> tuple[Tensor, Tensor]:
        parts = [
            self._numbers(column, features)
            if isinstance(column, SequenceNumericColumn)
            else self._ids(column, features)
            for column in self._feature_columns
        ]
        return core.concat([steps for steps, _ in parts], 2), parts[0][1]

    def _numbers(self, column: SequenceNumericColumn, features: Any) -> tuple[Tensor, Tensor]:
        feature, width = features[column.key], math.prod(column.shape)
        if not isinstance(feature, SparseTensor | RaggedTensor):
            raise ValueError(f"The feature {column.key!r} must be sparse, so that its sequences have lengths.")
        feature = feature if column.normalizer_fn is None else column.normalizer_fn(feature)
        dense, is_there = _padded(
            feature.with_values(core.cast(feature.values, core.DType.float32)), column.default_value
        )
        shape = as_sizes([core.dimension(dense, 0), -1, width])
        return core.reshape(dense, shape), _lengths(core.reshape(is_there, shape))

    def _ids(self, column: FeatureColumn, features: Any) -> tuple[Tensor, Tensor]:
        keys = [each for each in lineage(column) if isinstance(each, str)]
        if len(keys) > 1:
            refuse(f"A sequence column that reads several features, as {column.name} does,", "Give each its own.")
        feature = features[keys[0]]
        feature = feature if isinstance(feature, SparseTensor | RaggedTensor) else convert_to_tensor(feature)
        dense, is_there = _padded(feature, "" if feature.dtype is dtypes.string else -1)
        batch, steps, each = (core.dimension(dense, axis) for axis in range(3))
        rows = self._dense(column, {keys[0]: core.reshape(dense, as_sizes([batch * steps, each]))})
        return core.reshape(rows, as_sizes([batch, steps, column._handle.width])), _lengths(is_there)
