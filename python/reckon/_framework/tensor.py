"""Tensor, Operation, and how other values become tensors."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import _reckon as core
from reckon._framework import arrays, dtypes, graph
from reckon._framework.dtypes import DType, as_dtype
from reckon._framework.shapes import Dimension, TensorShape
from reckon.errors import InvalidArgumentError, MixedDTypesError, OperatorNotAllowedInGraphError

if TYPE_CHECKING:
    from reckon._framework.session import Session

# A Tensor, a Variable, an array, a number, a string, or a list of those: whatever `convert_to_tensor` takes.
type TensorLike = Any
type Binary = Callable[[Tensor, Tensor], Tensor]


def _forward(function: Binary) -> Callable[[Operand, TensorLike], Tensor]:
    def method(self: Operand, other: TensorLike) -> Tensor:
        if getattr(other, "__array_priority__", 0) > self.__array_priority__ and hasattr(other, "_encode"):
            return NotImplemented  # type: ignore[no-any-return]
        return with_promoted(function, self, other)

    return method


def _reflected(function: Binary) -> Callable[[Operand, TensorLike], Tensor]:
    return lambda self, other: with_promoted(function, other, self)


def plus(x: Tensor, y: Tensor) -> Tensor:
    return core.string_join([x, y], "") if x.dtype is dtypes.string else core.add(x, y)


def true_divide(x: Tensor, y: Tensor) -> Tensor:
    if x.dtype.is_integer and x.dtype is y.dtype:
        wide = core.DType.float32 if x.dtype is dtypes.uint8 else core.DType.float64
        x, y = core.cast(x, wide), core.cast(y, wide)
    return core.divide(x, y)


def _matmul(a: Tensor, b: Tensor) -> Tensor:
    from reckon._ops.products import matmul

    return matmul(a, b)


class Operand:
    """Python's operators, for whatever stands for a dense tensor."""

    __slots__ = ()
    __array_priority__ = 100  # So that `array * tensor` comes here.
    __pandas_priority__ = 5000  # And `series * tensor`.

    def _as_tensor(self) -> Tensor:
        raise NotImplementedError

    @property
    def shape(self) -> TensorShape:
        raise NotImplementedError

    def get_shape(self) -> TensorShape:
        return self.shape

    @property
    def ndim(self) -> int | None:
        return self.shape.rank

    __add__, __radd__ = _forward(plus), _reflected(plus)
    __sub__, __rsub__ = _forward(core.subtract), _reflected(core.subtract)
    __mul__, __rmul__ = _forward(core.multiply), _reflected(core.multiply)
    __truediv__, __rtruediv__ = _forward(true_divide), _reflected(true_divide)
    __floordiv__, __rfloordiv__ = _forward(core.floor_div), _reflected(core.floor_div)
    __mod__, __rmod__ = _forward(core.floor_mod), _reflected(core.floor_mod)
    __pow__, __rpow__ = _forward(core.pow), _reflected(core.pow)
    __matmul__, __rmatmul__ = _forward(_matmul), _reflected(_matmul)
    __and__, __rand__ = _forward(core.logical_and), _reflected(core.logical_and)
    __or__, __ror__ = _forward(core.logical_or), _reflected(core.logical_or)
    __xor__, __rxor__ = _forward(core.logical_xor), _reflected(core.logical_xor)
    __lt__, __le__ = _forward(core.less), _forward(core.less_equal)
    __gt__, __ge__ = _forward(core.greater), _forward(core.greater_equal)

    def __neg__(self) -> Tensor:
        return core.negative(self._as_tensor())

    def __abs__(self) -> Tensor:
        return core.abs(self._as_tensor())

    def __invert__(self) -> Tensor:
        return core.logical_not(self._as_tensor())

    def __getitem__(self, key: Any) -> Tensor:
        from reckon._framework.slicing import subscript

        return subscript(self._as_tensor(), key)

    def _identity(self) -> object:
        return id(self)

    def _compare(self, other: object, function: Binary, *, if_same: bool) -> Any:
        """Element by element, but in a TF 1 graph, which an Estimator's is, by identity."""
        if other is not None and graph.executing_eagerly_outside_functions():
            try:
                return function(*promote(self, other))
            except (TypeError, ValueError):
                return not if_same
        return (isinstance(other, Operand) and other._identity() == self._identity()) == if_same

    def __eq__(self, other: object) -> Any:
        return self._compare(other, core.equal, if_same=True)

    def __ne__(self, other: object) -> Any:
        return self._compare(other, core.not_equal, if_same=False)

    def __hash__(self) -> int:
        return hash(self._identity())

    def ref(self) -> Reference:
        return Reference(self)

    def _view(self, use: str) -> NDArray[Any]:
        tensor = self._as_tensor()
        if not tensor._handle.has_value:
            raise OperatorNotAllowedInGraphError(
                f"{tensor.name} is part of a graph and has no value yet, so it cannot be {use}. Use ops on it, such as "
                "tf.cond and tf.where in place of `if`, or get its value with Session.run or tf.numpy_function."
            )
        return arrays.view_of(tensor._handle)

    def numpy(self) -> Any:
        array = self._view("turned into an array")
        return array.copy() if array.ndim else array[()]

    def _shown(self, show: Callable[[object], str]) -> str:
        text = (show if self.ndim else str)(self.numpy())
        return "\n" + text if "\n" in text else text

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        array = self._view("passed to NumPy")
        return np.array(array, dtype) if copy else np.asarray(array, dtype)

    def __bool__(self) -> bool:
        return bool(self._view("used as a bool"))

    def __int__(self) -> int:
        return int(self._view("used as an int").item())

    def __float__(self) -> float:
        return float(self._view("used as a float").item())

    def __index__(self) -> int:
        return operator.index(self._view("used as an int"))

    def __len__(self) -> int:
        sizes = self.shape.sizes
        if not sizes or sizes[0] is None:
            kind = TypeError if sizes == () else OperatorNotAllowedInGraphError
            raise kind(f"A tensor of shape {self.shape} has no known length. Use tf.shape(x)[0].")
        return sizes[0]

    def __iter__(self) -> Iterator[Tensor]:
        return map(self._as_tensor().__getitem__, range(len(self)))

    def eval(self, feed_dict: Any = None, session: Session | None = None) -> Any:
        from reckon._framework.session import require_session

        return require_session(session).run(self, feed_dict)


class Reference:
    """Stands for a tensor or a variable as a key."""

    def __init__(self, target: Operand) -> None:
        self._target = target

    def deref(self) -> Any:
        return self._target

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and other._target._identity() == self._target._identity()

    def __hash__(self) -> int:
        return hash(self._target)


class Tensor(Operand):
    """The result of an op: a value, or in a graph what a Session will compute."""

    __slots__ = ("__dict__", "__weakref__", "_handle")

    # The tensor as it was made, if `set_shape` has since replaced it.
    _origin: Tensor | None = None
    # The assignment whose result this reads. Running that alone saves the read.
    _effect: Tensor | None = None

    def __init__(self, handle: core.TensorHandle) -> None:
        self._handle = handle

    def _as_tensor(self) -> Tensor:
        return self

    def _identity(self) -> object:
        handle = (self if self._origin is None else self._origin)._handle
        return handle.node, handle.index

    @property
    def dtype(self) -> DType:
        return dtypes.FROM_CORE[self._handle.dtype]

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self._handle.shape)

    @property
    def name(self) -> str:
        return (self if self._origin is None else self._origin)._handle.name

    @property
    def op(self) -> Operation:
        return Operation(self)

    @property
    def graph(self) -> graph.Graph:
        return graph.graph_of(self)

    @property
    def device(self) -> str:
        return ""

    def set_shape(self, shape: Any) -> None:
        """Unlike TensorFlow's, it is checked when the graph runs."""
        merged = self.shape.merge_with(shape)
        if merged != self.shape:
            if self._origin is None:
                self._origin = Tensor(self._handle)
            self._handle = core.ensure_shape(self, merged.sizes)._handle

    def __copy__(self) -> Tensor:
        return self

    def __deepcopy__(self, memo: object) -> Tensor:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return convert_to_tensor, (self._view("pickled").copy(),)

    def __format__(self, format_spec: str) -> str:
        return format(self.numpy(), format_spec) if self._handle.has_value else repr(self)

    def __str__(self) -> str:
        if not self._handle.has_value:
            return f'Tensor("{self.name}", shape={self.shape}, dtype={self.dtype.name})'
        return f"tf.Tensor({self._shown(str)}, shape={self.shape}, dtype={self.dtype.name})"

    def __repr__(self) -> str:
        if self._handle.dtype is core.DType.void:
            return repr(self.op)
        if not self._handle.has_value:
            return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"
        return f"<tf.Tensor: shape={self.shape}, dtype={self.dtype.name}, numpy={self._shown(repr)}>"


core.use_tensor_class(Tensor)


class Operation:
    """A node that is run for its effect. The library holds one as a tensor, which may be without a dtype."""

    def __init__(self, tensor: Tensor, initializes: tuple[core.Variable, ...] = ()) -> None:
        self._tensor = tensor if tensor._effect is None else tensor._effect
        # The variables that a Session initializes before it runs the node.
        self._initializes = initializes

    @property
    def name(self) -> str:
        return self._tensor.name.rpartition(":")[0]

    @property
    def type(self) -> str:
        return core.op_type(self._tensor)

    @property
    def inputs(self) -> list[Tensor]:
        return core.op_inputs(self._tensor)

    @property
    def outputs(self) -> list[Tensor]:
        return [each for each in core.op_outputs(self._tensor) if each._handle.dtype is not core.DType.void]

    def values(self) -> tuple[Tensor, ...]:
        return tuple(self.outputs)

    @property
    def graph(self) -> graph.Graph:
        return self._tensor.graph

    def run(self, feed_dict: Any = None, session: Session | None = None) -> None:
        from reckon._framework.session import require_session

        require_session(session).run(self, feed_dict)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Operation) and other._tensor._handle.node == self._tensor._handle.node

    def __hash__(self) -> int:
        return self._tensor._handle.node

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"


def is_dense(value: object) -> bool:
    """Whether it is a tensor or stands for one, as opposed to being data that can become one."""
    return hasattr(type(value), "_as_tensor")


def first_dense_in(value: Any) -> Any:
    """`value` if it is dense, or the first such in a list of any depth, or else None."""
    if isinstance(value, list | tuple):
        kinds = set(map(type, value))
        if not any(issubclass(kind, list | tuple) or hasattr(kind, "_as_tensor") for kind in kinds):
            return None
        return next((found for item in value if (found := first_dense_in(item)) is not None), None)
    return value if is_dense(value) else None


def convert_to_tensor(value: TensorLike, dtype: Any = None, dtype_hint: Any = None, name: str | None = None) -> Tensor:
    if type(value) is Tensor and dtype is None:
        return value
    wanted = None if dtype is None else as_dtype(dtype)
    if is_dense(value):
        tensor: Tensor = value._as_tensor()
        if wanted is not None and tensor.dtype is not wanted:
            raise ValueError(f"A tensor of {wanted.name} is needed, and this is {tensor.dtype.name}. Use tf.cast.")
        return tensor
    if hasattr(value, "_encode"):
        raise TypeError(f"A {type(value).__name__} is no dense tensor. Use tf.sparse.to_dense or to_tensor().")
    if isinstance(value, Operation):
        raise TypeError(f"{value} gives no value, so it is no tensor. To run it first, use tf.control_dependencies.")
    if (inner := first_dense_in(value)) is not None:
        parts = [convert_to_tensor(item, wanted, inner.dtype) for item in value]
        return named(core.stack(parts, 0), name)
    return arrays.from_value(_without_shapes(value, wanted), wanted, dtype_hint and as_dtype(dtype_hint))


def _without_shapes(value: Any, dtype: DType | None) -> Any:
    if isinstance(value, TensorShape):
        value.assert_is_fully_defined()
        return value.as_list() or np.zeros(0, (dtype or dtypes.int32).as_numpy_dtype)
    if isinstance(value, list | tuple) and len(value) <= core.MAX_RANK and any(type(x) is Dimension for x in value):
        return [int(item) if type(item) is Dimension else item for item in value]
    return int(value) if isinstance(value, Dimension) else value


def promote(*values: TensorLike) -> list[Tensor]:
    """Tensors for the operands of one op. Those that are not tensors yet take the dtype of the first that is."""
    leader = first_dense_in(values)
    if leader is not None:
        return [convert_to_tensor(value, None, leader.dtype) for value in values]
    tensors = [convert_to_tensor(value) for value in values]
    typed = [tensor for tensor, value in zip(tensors, values, strict=True) if hasattr(value, "__array__")]
    floats = [tensor for tensor in (*typed, *tensors) if tensor.dtype.is_floating]
    hint = (floats or typed or tensors)[0].dtype if tensors else None
    return [t if t.dtype is hint else convert_to_tensor(v, None, hint) for t, v in zip(tensors, values, strict=True)]


def with_promoted(function: Callable[..., Tensor], *values: TensorLike) -> Tensor:
    """Calls an op whose operands must share a dtype."""
    tensors = promote(*values)
    try:
        return function(*tensors)
    except InvalidArgumentError as error:
        if len({tensor.dtype for tensor in tensors}) > 1:
            raise MixedDTypesError(message=error.message) from None
        raise


def named(tensor: Tensor, name: str | None) -> Tensor:
    """An op's result under the `name` that it was given, by which a hook or a Session can find it."""
    if not name or core.executing_eagerly():
        return tensor
    if not name.endswith("/"):
        return graph.remembered(core.identity(tensor, name))
    with graph.name_scope(None):
        return graph.remembered(core.identity(tensor, name[:-1]))
