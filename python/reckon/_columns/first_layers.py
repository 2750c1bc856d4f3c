"""TF 1's functions from features to a model's first tensor."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import _reckon as core
from reckon._columns.columns import EmbeddingColumn, FeatureColumn, combiner_of
from reckon._columns.library import as_columns, features_for_columns, to_library_columns
from reckon._framework import graph
from reckon._framework import variable_scope as scopes
from reckon._framework.tensor import Tensor
from reckon._framework.variables import Variable, global_variables, wrap_variable


@contextmanager
def _layer_scope(default_name: str, collections: Iterable[str] | None) -> Iterator[str]:
    """Gives the layer's name, and treats the variables that the library makes as `get_variable` would."""
    name = scopes.unused_scope_name(default_name)
    with scopes.variable_scope(name, auxiliary_name_scope=False):
        regularizer = scopes.get_variable_scope().regularizer
    earlier = len(global_variables())
    with scopes.library_scope():
        yield name
    standard = graph.GraphKeys.GLOBAL_VARIABLES, graph.GraphKeys.TRAINABLE_VARIABLES
    keys = [key for key in [*(collections or ()), graph.GraphKeys.MODEL_VARIABLES] if key not in standard]
    for variable in global_variables()[earlier:]:
        graph.get_default_graph().add_to_collections(keys, variable)
        if regularizer is not None and variable.dtype.is_floating:
            scopes._regularize(variable, regularizer)


def _frozen(column: FeatureColumn) -> FeatureColumn:
    return column._replace(trainable=False) if isinstance(column, EmbeddingColumn) else column


def _report(
    columns: list[FeatureColumn], used: dict[str, list[core.Variable]], out: dict[Any, list[Variable]] | None
) -> None:
    if out is not None:
        by_name: dict[str, Any] = {column.name: column for column in columns}
        out.update({by_name.get(name, name): list(map(wrap_variable, used[name])) for name in used})


def named_input_layer(
    name: str,
    features: Any,
    feature_columns: Any,
    weight_collections: Iterable[str] | None = None,
    trainable: bool = True,
    cols_to_vars: dict[Any, list[Variable]] | None = None,
    cols_to_output_tensors: dict[Any, Tensor] | None = None,
) -> Tensor:
    columns = as_columns(feature_columns)
    handles = to_library_columns(columns if trainable else map(_frozen, columns))
    inputs = features_for_columns(features, columns)
    with _layer_scope(name, weight_collections) as scope:
        joined, used, parts = core.input_layer(inputs, handles, scope)
    _report(columns, used, cols_to_vars)
    if cols_to_output_tensors is not None:
        cols_to_output_tensors.update({column: parts[column.name] for column in columns})
    return joined


def input_layer(
    features: Any,
    feature_columns: Any,
    weight_collections: Iterable[str] | None = None,
    trainable: bool = True,
    cols_to_vars: dict[Any, list[Variable]] | None = None,
    cols_to_output_tensors: dict[Any, Tensor] | None = None,
) -> Tensor:
    options = weight_collections, trainable, cols_to_vars, cols_to_output_tensors
    return named_input_layer("input_layer", features, feature_columns, *options)


def linear_model(
    features: Any,
    feature_columns: Any,
    units: int = 1,
    sparse_combiner: str = "sum",
    weight_collections: Iterable[str] | None = None,
    trainable: bool = True,
    cols_to_vars: dict[Any, list[Variable]] | None = None,
) -> Tensor:
    columns = as_columns(feature_columns)
    handles = to_library_columns(columns if trainable else map(_frozen, columns))
    inputs = features_for_columns(features, columns)
    with _layer_scope("linear_model", weight_collections) as scope:
        sums, used = core.linear_model(inputs, handles, units, combiner_of(sparse_combiner), bool(trainable), scope)
    _report(columns, used, cols_to_vars)
    return sums
