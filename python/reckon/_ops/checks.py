"""Assertions. In a graph each is an op, which must be among the control dependencies of something that runs."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

import _reckon as core
from reckon._framework.arguments import get_static_value
from reckon._framework.dtypes import DType, as_dtype
from reckon._framework.effects import no_op, side_effect
from reckon._framework.rows import checked
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor, is_dense, promote
from reckon._ops.common import elementwise, like
from reckon._ops.shaping import rank as rank_of_any
from reckon._ops.shaping import shape

type Check = Operation | None


def _spaced(data: Iterable[TensorLike]) -> list[Tensor]:
    return [convert_to_tensor(piece) for item in data for piece in (" ", item)][1:]


def Assert(
    condition: TensorLike, data: Sequence[TensorLike], summarize: int | None = None, name: str | None = None
) -> Check:
    pieces = _spaced(["Assertion failed:", *data])
    return side_effect(
        core.assert_true(convert_to_tensor(condition), pieces, 3 if summarize is None else summarize), name
    )


def require(condition: Tensor, data: Sequence[TensorLike], summarize: int | None, name: str | None) -> Check:
    """Fails at once if it can."""
    if not core.executing_eagerly() and (known := get_static_value(condition)) is not None and not np.all(known):
        shown = [piece if (value := get_static_value(piece)) is None else value for piece in data]
        with core.eager_scope():
            Assert(False, [repr(piece) if is_dense(piece) else piece for piece in shown], summarize)
    return Assert(condition, data, summarize, name)


def _values(x: TensorLike) -> Any:
    return _values(x.values) if hasattr(x, "_encode") else x


def _lead(message: TensorLike) -> list[TensorLike]:
    return [] if message is None else [message]


class Comparison:
    """One relation, and the assertions of it with TF 2's arguments and with TF 1's."""

    def __init__(self, sign: str, holds: Callable[[Tensor, Tensor], Tensor]) -> None:
        self._sign, self._holds = sign, holds

    def v1(
        self,
        x: TensorLike,
        y: TensorLike,
        data: Sequence[TensorLike] | None = None,
        summarize: int | None = None,
        message: TensorLike = None,
        name: str | None = None,
    ) -> Check:
        a, b = promote(_values(x), _values(y))
        details = [f"x {self._sign} y does not hold everywhere. x =", a, "y =", b] if data is None else data
        return require(self._holds(a, b), [*_lead(message), *details], summarize, name)

    def v2(
        self,
        x: TensorLike,
        y: TensorLike,
        message: TensorLike = None,
        summarize: int | None = None,
        name: str | None = None,
    ) -> Check:
        return self.v1(x, y, None, summarize, message, name)

    def to_zero_v1(
        self,
        x: TensorLike,
        data: Sequence[TensorLike] | None = None,
        summarize: int | None = None,
        message: TensorLike = None,
        name: str | None = None,
    ) -> Check:
        return self.v1(x, 0, data, summarize, message, name)

    def to_zero_v2(
        self, x: TensorLike, message: TensorLike = None, summarize: int | None = None, name: str | None = None
    ) -> Check:
        return self.v1(x, 0, None, summarize, message, name)


EQUAL, NONE_EQUAL = Comparison("==", core.equal), Comparison("!=", core.not_equal)
LESS, LESS_EQUAL = Comparison("<", core.less), Comparison("<=", core.less_equal)
GREATER, GREATER_EQUAL = Comparison(">", core.greater), Comparison(">=", core.greater_equal)

assert_equal = EQUAL.v2
assert_less, assert_negative = LESS.v2, LESS.to_zero_v2
assert_less_equal, assert_non_positive = LESS_EQUAL.v2, LESS_EQUAL.to_zero_v2
assert_greater, assert_positive = GREATER.v2, GREATER.to_zero_v2
assert_greater_equal, assert_non_negative = GREATER_EQUAL.v2, GREATER_EQUAL.to_zero_v2


def assert_none_equal(
    x: TensorLike, y: TensorLike, summarize: int | None = None, message: TensorLike = None, name: str | None = None
) -> Check:
    return NONE_EQUAL.v2(x, y, message, summarize, name)


def nearness(rtol: TensorLike, atol: TensorLike) -> Comparison:
    def holds(x: Tensor, y: Tensor) -> Tensor:
        default = 10 * float(np.finfo(x.dtype.as_numpy_dtype).eps)
        relative, absolute = (like(default if given is None else given, x) for given in (rtol, atol))
        return abs(x - y) < absolute + relative * abs(y)

    return Comparison("near", holds)


def assert_near(
    x: TensorLike,
    y: TensorLike,
    rtol: TensorLike = None,
    atol: TensorLike = None,
    message: TensorLike = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Check:
    return nearness(rtol, atol).v2(x, y, message, summarize, name)


def require_rank(
    x: TensorLike,
    holds: Callable[[Tensor], Tensor],
    wanted: str,
    data: Sequence[TensorLike] | None,
    summarize: int | None,
    message: TensorLike,
    name: str | None,
) -> Check:
    details = [f"The rank must be {wanted}, and the shape is", shape(x)] if data is None else data
    condition = core.reduce_any(holds(rank_of_any(x)), [], False)
    return require(condition, [*_lead(message), *details], summarize, name)


def assert_rank_in_v1(
    x: TensorLike,
    ranks: TensorLike,
    data: Sequence[TensorLike] | None = None,
    summarize: int | None = None,
    message: TensorLike = None,
    name: str | None = None,
) -> Check:
    return require_rank(x, lambda own: core.equal(own, like(ranks, own)), str(ranks), data, summarize, message, name)


def assert_rank_v1(
    x: TensorLike,
    rank: TensorLike,
    data: Sequence[TensorLike] | None = None,
    summarize: int | None = None,
    message: TensorLike = None,
    name: str | None = None,
) -> Check:
    return assert_rank_in_v1(x, rank, data, summarize, message, name)


def assert_rank_at_least_v1(
    x: TensorLike,
    rank: TensorLike,
    data: Sequence[TensorLike] | None = None,
    summarize: int | None = None,
    message: TensorLike = None,
    name: str | None = None,
) -> Check:
    return require_rank(x, lambda own: own >= rank, f"at least {rank}", data, summarize, message, name)


def assert_rank(x: TensorLike, rank: TensorLike, message: TensorLike = None, name: str | None = None) -> Check:
    return assert_rank_v1(x, rank, message=message, name=name)


def assert_rank_in(x: TensorLike, ranks: TensorLike, message: TensorLike = None, name: str | None = None) -> Check:
    return assert_rank_in_v1(x, ranks, message=message, name=name)


def assert_rank_at_least(x: TensorLike, rank: TensorLike, message: TensorLike = None, name: str | None = None) -> Check:
    return assert_rank_at_least_v1(x, rank, message=message, name=name)


def assert_scalar(tensor: TensorLike, message: str | None = None, name: str | None = None) -> None:
    if (sizes := convert_to_tensor(tensor).shape).rank != 0:
        raise ValueError(f"{message or ''} A scalar is needed, and the shape is {sizes}.".lstrip())


def _require_dtype(x: TensorLike, holds: Callable[[DType], bool], wanted: str, message: str | None) -> Check:
    if not holds(dtype := convert_to_tensor(_values(x)).dtype):
        raise TypeError(f"{message or ''} A tensor of {wanted} is needed, and this is {dtype.name}.".lstrip())
    return no_op()


def assert_type(tensor: TensorLike, tf_type: Any, message: str | None = None, name: str | None = None) -> Check:
    return _require_dtype(tensor, as_dtype(tf_type).is_compatible_with, as_dtype(tf_type).name, message)


def assert_integer(x: TensorLike, message: str | None = None, name: str | None = None) -> Check:
    return _require_dtype(x, operator.attrgetter("is_integer"), "integers", message)


def assert_same_float_dtype(tensors: Iterable[Any] | None = None, dtype: Any = None) -> DType:
    found = {as_dtype(each) for each in (dtype, *(t.dtype for t in tensors or () if t is not None)) if each is not None}
    if len(found) > 1 or not all(each.is_floating for each in found):
        raise ValueError(f"One dtype of floats is needed, not {sorted(each.name for each in found)}.")
    return found.pop() if found else as_dtype("float32")


def is_numeric_tensor(tensor: object) -> bool:
    return isinstance(tensor, Tensor) and tensor.dtype.is_numeric


def check_numerics(tensor: TensorLike, message: str, name: str | None = None) -> Any:
    """Unlike TensorFlow's, it does not check the gradient too."""

    def finite(x: Tensor) -> Tensor:
        x = checked(x, ~core.is_nan(x), f"{message} : Tensor had NaN values")
        return checked(x, ~core.is_inf(x), f"{message} : Tensor had Inf values")

    return elementwise(finite, tensor, name=name)


def assert_all_finite(x: TensorLike, message: str, name: str | None = None) -> Any:
    return check_numerics(x, message, name)
