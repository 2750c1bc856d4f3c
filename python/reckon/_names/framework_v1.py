"""Graphs, sessions, collections and variable scopes."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import _reckon as core
from reckon._framework import graph, tensor
from reckon._framework.arguments import as_index
from reckon._framework.composites import SparseTensor, SparseTensorValue
from reckon._framework.config import ConfigProto, GPUOptions, GraphOptions, OptimizerOptions
from reckon._framework.dtypes import as_dtype
from reckon._framework.effects import group
from reckon._framework.graph import (
    GraphKeys,
    disable_eager_execution,
    disable_v2_behavior,
    enable_eager_execution,
    enable_v2_behavior,
    executing_eagerly_outside_functions,
    get_default_graph,
    reset_default_graph,
)
from reckon._framework.readiness import is_variable_initialized, report_uninitialized_variables
from reckon._framework.session import InteractiveSession, Session, get_default_session
from reckon._framework.shapes import Dimension, TensorShape, dimension_value
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Operation, Tensor, TensorLike
from reckon._framework.tracing import RunMetadata, RunOptions
from reckon._framework.variable_scope import AUTO_REUSE, VariableScope, get_variable, get_variable_scope, variable_scope
from reckon._framework.variables import (
    Variable,
    global_variables,
    global_variables_initializer,
    local_variables,
    local_variables_initializer,
    trainable_variables,
    variables_initializer,
)
from reckon._framework.variables import global_variables as all_variables
from reckon._framework.variables import global_variables_initializer as initialize_all_variables
from reckon._framework.variables import local_variables_initializer as initialize_local_variables
from reckon._framework.variables import variables_initializer as initialize_variables
from reckon.errors import OpError

__all__ = [
    "AUTO_REUSE",
    "ConfigProto",
    "Dimension",
    "GPUOptions",
    "GraphKeys",
    "GraphOptions",
    "InteractiveSession",
    "OpError",
    "OptimizerOptions",
    "RunMetadata",
    "RunOptions",
    "Session",
    "SparseTensorValue",
    "VariableScope",
    "add_to_collection",
    "add_to_collections",
    "all_variables",
    "assign",
    "assign_add",
    "assign_sub",
    "colocate_with",
    "convert_to_tensor",
    "convert_to_tensor_or_indexed_slices",
    "convert_to_tensor_or_sparse_tensor",
    "dimension_at_index",
    "dimension_value",
    "disable_control_flow_v2",
    "disable_eager_execution",
    "disable_resource_variables",
    "disable_v2_behavior",
    "disable_v2_tensorshape",
    "enable_control_flow_v2",
    "enable_eager_execution",
    "enable_resource_variables",
    "enable_v2_behavior",
    "enable_v2_tensorshape",
    "executing_eagerly_outside_functions",
    "fixed_size_partitioner",
    "get_collection",
    "get_collection_ref",
    "get_default_graph",
    "get_default_session",
    "get_local_variable",
    "get_variable",
    "get_variable_scope",
    "global_variables",
    "global_variables_initializer",
    "initialize_all_tables",
    "initialize_all_variables",
    "initialize_local_variables",
    "initialize_variables",
    "is_variable_initialized",
    "local_variables",
    "local_variables_initializer",
    "min_max_variable_partitioner",
    "model_variables",
    "moving_average_variables",
    "name_scope",
    "no_regularizer",
    "op_scope",
    "placeholder",
    "placeholder_with_default",
    "report_uninitialized_variables",
    "reset_default_graph",
    "scatter_add",
    "scatter_div",
    "scatter_max",
    "scatter_min",
    "scatter_mul",
    "scatter_sub",
    "scatter_update",
    "sparse_placeholder",
    "tables_initializer",
    "trainable_variables",
    "variable_axis_size_partitioner",
    "variable_scope",
    "variables_initializer",
]


def convert_to_tensor(
    value: TensorLike, dtype: Any = None, name: str | None = None, preferred_dtype: Any = None, dtype_hint: Any = None
) -> Tensor:
    return tensor.convert_to_tensor(value, dtype, dtype_hint or preferred_dtype, name)


def name_scope(name: str | None, default_name: str | None = None, values: object = None) -> AbstractContextManager[str]:
    return graph.name_scope(default_name if name is None else name)


def op_scope(values: object, name: str | None, default_name: str | None = None) -> AbstractContextManager[str]:
    return name_scope(name, default_name)


def convert_to_tensor_or_sparse_tensor(value: Any, dtype: Any = None, name: str | None = None) -> Any:
    is_sparse = isinstance(value, SparseTensor | SparseTensorValue)
    return SparseTensor.from_value(value) if is_sparse else convert_to_tensor(value, dtype, name)


def convert_to_tensor_or_indexed_slices(value: Any, dtype: Any = None, name: str | None = None) -> Any:
    return value if isinstance(value, IndexedSlices) else convert_to_tensor(value, dtype, name)


def dimension_at_index(shape: TensorShape, index: int) -> Dimension:
    return Dimension(None if shape.sizes is None else shape.sizes[index])


def no_regularizer(_: object) -> None:
    """Keeps a variable scope's regularizer from a variable."""


def _require_graph() -> None:
    if core.executing_eagerly():
        raise RuntimeError(
            "A placeholder needs a graph. Call tf.compat.v1.disable_v2_behavior() at the script's start."
        )


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    _require_graph()
    return graph.remembered(core.placeholder(as_dtype(dtype).core, TensorShape(shape).sizes, name or ""))


def placeholder_with_default(input: TensorLike, shape: Any, name: str | None = None) -> Tensor:
    default = tensor.convert_to_tensor(input)
    return graph.remembered(core.placeholder_with_default(default, TensorShape(shape).sizes, name or ""))


def sparse_placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> SparseTensor:
    rank, prefix = TensorShape(shape).rank, f"{name}/" if name else ""
    indices = placeholder("int64", [None, rank], prefix + "indices")
    values, sizes = placeholder(dtype, [None], prefix + "values"), placeholder("int64", [rank], prefix + "shape")
    return SparseTensor(indices, values, sizes)


def add_to_collection(name: Any, value: Any) -> None:
    get_default_graph().add_to_collection(name, value)


def add_to_collections(names: Any, value: Any) -> None:
    get_default_graph().add_to_collections(names, value)


def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    return get_default_graph().get_collection(key, scope)


def get_collection_ref(key: Any) -> list[Any]:
    return get_default_graph().get_collection_ref(key)


def model_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.MODEL_VARIABLES, scope)


def moving_average_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, scope)


def get_local_variable(*args: Any, collections: Iterable[str] = (), **kwargs: Any) -> Variable:
    kwargs.update(trainable=False, collections=[*collections, GraphKeys.LOCAL_VARIABLES])
    return get_variable(*args, **kwargs)


def tables_initializer(name: str = "init_all_tables") -> Operation | None:
    """A table is ready when it is made, so this runs only what a script has put in the collection."""
    return group(get_collection(GraphKeys.TABLE_INITIALIZERS), name=name)


initialize_all_tables = tables_initializer


def assign(
    ref: Variable,
    value: TensorLike,
    validate_shape: bool | None = None,
    use_locking: bool | None = None,
    name: str | None = None,
) -> Any:
    return ref.assign(value, name=name)


def assign_add(ref: Variable, value: TensorLike, use_locking: bool | None = None, name: str | None = None) -> Any:
    return ref.assign_add(value, name=name)


def assign_sub(ref: Variable, value: TensorLike, use_locking: bool | None = None, name: str | None = None) -> Any:
    return ref.assign_sub(value, name=name)


def scatter_update(
    ref: Variable, indices: TensorLike, updates: TensorLike, use_locking: bool = True, name: str | None = None
) -> Any:
    return ref.scatter_update(IndexedSlices(updates, as_index(indices)), name=name)


def scatter_add(
    ref: Variable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
) -> Any:
    return ref.scatter_add(IndexedSlices(updates, as_index(indices)), name=name)


def scatter_sub(
    ref: Variable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
) -> Any:
    return ref.scatter_sub(IndexedSlices(updates, as_index(indices)), name=name)


def _scattering(method: str) -> Any:
    def scatter(
        ref: Variable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return getattr(ref, method)(IndexedSlices(updates, as_index(indices)), name=name)

    return scatter


scatter_mul, scatter_div = _scattering("scatter_mul"), _scattering("scatter_div")
scatter_max, scatter_min = _scattering("scatter_max"), _scattering("scatter_min")


def disable_v2_tensorshape() -> None:
    TensorShape.gives_dimensions = True


def enable_v2_tensorshape() -> None:
    TensorShape.gives_dimensions = False


# The rest change where or how TensorFlow computes something, and never what.


def _one_kind_only() -> None:
    """There is one kind of variable, and one of control flow."""


enable_resource_variables = disable_resource_variables = _one_kind_only
enable_control_flow_v2 = disable_control_flow_v2 = _one_kind_only


def colocate_with(op: object, ignore_existing: bool = False) -> AbstractContextManager[None]:
    return nullcontext()


def _partitioner(*args: object, **kwargs: object) -> Any:
    """A cluster splits large tables itself, and a checkpoint holds each variable whole."""
    return lambda shape, dtype: [1] * len(shape)


fixed_size_partitioner = min_max_variable_partitioner = variable_axis_size_partitioner = _partitioner
