"""Types, variables, gradients and scopes."""

from contextlib import AbstractContextManager
from enum import Enum
from typing import Any

from reckon._autograph.function import function
from reckon._framework import graph
from reckon._framework.arguments import get_static_value
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.device_spec import DeviceSpec
from reckon._framework.dtypes import (
    DType,
    as_dtype,
    bfloat16,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
)
from reckon._framework.dtypes import bool_ as bool
from reckon._framework.dtypes import float16 as half
from reckon._framework.dtypes import float64 as double
from reckon._framework.effects import control_dependencies, group, no_op
from reckon._framework.gradients import GradientTape, UnconnectedGradients, gradients
from reckon._framework.graph import Graph, device, executing_eagerly, init_scope
from reckon._framework.graph import get_name_scope as get_current_name_scope
from reckon._framework.log import get_logger
from reckon._framework.shapes import TensorShape
from reckon._framework.slices import IndexedSlices
from reckon._framework.structure import RaggedTensorSpec, SparseTensorSpec, TensorSpec, TypeSpec
from reckon._framework.tensor import Operand, Operation, Tensor, convert_to_tensor
from reckon._framework.variables import Variable

__all__ = [
    "AggregationMethod",
    "DType",
    "DeviceSpec",
    "GradientTape",
    "Graph",
    "IndexedSlices",
    "Operation",
    "RaggedTensor",
    "RaggedTensorSpec",
    "SparseTensor",
    "SparseTensorSpec",
    "Tensor",
    "TensorShape",
    "TensorSpec",
    "TypeSpec",
    "UnconnectedGradients",
    "Variable",
    "VariableAggregation",
    "VariableSynchronization",
    "as_dtype",
    "bfloat16",
    "bool",
    "complex64",
    "complex128",
    "control_dependencies",
    "convert_to_tensor",
    "device",
    "double",
    "executing_eagerly",
    "float16",
    "float32",
    "float64",
    "function",
    "get_current_name_scope",
    "get_logger",
    "get_static_value",
    "gradients",
    "group",
    "half",
    "init_scope",
    "int8",
    "int16",
    "int32",
    "int64",
    "is_tensor",
    "name_scope",
    "newaxis",
    "no_op",
    "recompute_grad",
    "string",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]

newaxis = None

AggregationMethod = Enum(
    "AggregationMethod", {"ADD_N": 0, "DEFAULT": 0, "EXPERIMENTAL_TREE": 1, "EXPERIMENTAL_ACCUMULATE_N": 2}
)
VariableAggregation = Enum("VariableAggregation", "NONE SUM MEAN ONLY_FIRST_REPLICA", start=0)
VariableSynchronization = Enum("VariableSynchronization", "AUTO NONE ON_WRITE ON_READ", start=0)


def is_tensor(x: object) -> Any:
    return isinstance(x, Operand | SparseTensor | RaggedTensor)


def name_scope(name: str) -> AbstractContextManager[str]:
    return graph.name_scope(name)


def recompute_grad[F](f: F) -> F:
    """What the gradient needs is kept, which gives the same results."""
    return f
