"""tf.compat.v1.ragged."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import _reckon as core
from reckon import ragged
from reckon._framework.composites import RaggedTensor, RaggedTensorValue
from reckon._framework.namespace import namespace
from reckon._framework.shapes import TensorShape
from reckon._names import framework_v1

__all__ = ["RaggedTensorValue", "constant_value", "placeholder"]


def constant_value(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Sequence[int] | None = None,
    row_splits_dtype: Any = "int64",
) -> Any:
    with core.eager_scope():
        constant = ragged.constant(pylist, dtype, ragged_rank, inner_shape, None, row_splits_dtype)
    return constant._value() if isinstance(constant, RaggedTensor) else constant.numpy()


def placeholder(dtype: Any, ragged_rank: int, value_shape: Any = None, name: str | None = None) -> Any:
    prefix = f"{name}/" if name else ""
    values = framework_v1.placeholder(dtype, TensorShape([None]).concatenate(value_shape or []), prefix + "flat_values")
    splits = [framework_v1.placeholder("int64", [None], f"{prefix}row_splits_{level}") for level in range(ragged_rank)]
    return RaggedTensor.from_nested_row_splits(values, splits, validate=False)


if TYPE_CHECKING:
    from reckon.ragged import *

namespace(__name__)
