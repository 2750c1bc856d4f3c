"""Variables, and the lists of them that a graph keeps."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import _reckon as core
from reckon._framework import dtypes, graph
from reckon._framework.arguments import as_index
from reckon._framework.dtypes import DType
from reckon._framework.effects import after_earlier_effects, initializing, note_write
from reckon._framework.graph import GraphKeys
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse
from reckon._framework.shapes import TensorShape
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Operand, Operation, Tensor, TensorLike, convert_to_tensor, named

Role = core.VariableRole

# Each of the library's variables has at most one Variable, so that `is` and attributes work.
_wrappers: weakref.WeakValueDictionary[int, Variable] = weakref.WeakValueDictionary()


class _Known(dict[str, "Variable"]):
    """A graph's variables, by name."""


class _VariableOp(Operation):
    """`variable.op`, which scripts ask for its name."""

    def __init__(self, variable: Variable) -> None:
        self._variable, self._initializes = variable, ()

    @property
    def name(self) -> str:
        return self._variable._handle.name

    @property
    def _tensor(self) -> Tensor:  # type: ignore[override]
        return self._variable._snapshot()


class Variable(Operand):
    """A tensor that can change. One made in a graph has a value in each Session, and one made eagerly holds its own.

    `caching_device`, `use_resource`, `synchronization` and `aggregation` change no result here: replicas share one
    variable, and how their writes combine is read from the graph.
    """

    _handle: core.Variable
    constraint: Callable[[Tensor], Tensor] | None = None
    _read: Tensor | None = None

    def __init__(
        self,
        initial_value: TensorLike = None,
        trainable: bool | None = None,
        *,
        collections: Iterable[str] | None = None,
        validate_shape: bool = True,
        caching_device: object = None,
        name: str | None = None,
        dtype: Any = None,
        constraint: Callable[[Tensor], Tensor] | None = None,
        use_resource: bool | None = None,
        synchronization: object = None,
        aggregation: object = None,
        shape: Any = None,
    ) -> None:
        if initial_value is None:
            raise ValueError("A Variable needs an initial_value.")
        full_name = (name if name and name.endswith("/") else graph.name_prefix() + (name or "Variable")).rstrip("/")
        with graph.init_scope(), graph.name_scope(f"{full_name}/Initializer/"):
            initial = convert_to_tensor(initial_value() if callable(initial_value) else initial_value, dtype)
        if shape is not None and TensorShape(shape) != initial.shape:
            initial.shape.assert_is_compatible_with(shape)
            refuse("A variable whose shape can change", "Leave `shape` out, and give it its largest size.")

        if trainable is None:
            trainable = getattr(synchronization, "name", None) != "ON_READ"
        keys = [GraphKeys.GLOBAL_VARIABLES] if collections is None else list(collections)
        if trainable:
            keys.append(GraphKeys.TRAINABLE_VARIABLES)
        role = Role.LOCAL if GraphKeys.GLOBAL_VARIABLES not in keys else Role.TRAINABLE if trainable else Role.STATE
        adopt_new_variables()
        self._adopt(core.make_variable(initial, full_name, role), keys)
        self.constraint = constraint

    def _adopt(self, handle: core.Variable, collections: list[str]) -> None:
        self._handle = handle
        self._is_eager = handle.initial_value is None
        self.trainable = GraphKeys.TRAINABLE_VARIABLES in collections
        _wrappers[handle.id] = self
        if not self._is_eager and not core.executing_eagerly():
            data = graph.current_data()
            data.local(_Known)[handle.name] = self
            for key in dict.fromkeys(collections):
                data.collections[key].append(self)

    @property
    def name(self) -> str:
        return f"{self._handle.name}:0"

    @property
    def dtype(self) -> DType:
        return dtypes.FROM_CORE[self._handle.dtype]

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self._handle.shape)

    def set_shape(self, shape: Any) -> None:
        self.shape.assert_is_compatible_with(shape)

    @property
    def op(self) -> Operation:
        return _VariableOp(self)

    @property
    def graph(self) -> graph.Graph:
        return graph.get_default_graph()

    @property
    def device(self) -> str:
        return ""

    @property
    def initializer(self) -> Operation | None:
        return variables_initializer([self], name=None)

    @property
    def initial_value(self) -> Tensor:
        if (initial := self._handle.initial_value) is None:
            raise RuntimeError(f"{self.name} was made eagerly, and has not kept its initial value.")
        return initial

    def initialized_value(self) -> Tensor:
        """Variables are initialized in the order of their creation, so a later one can simply read this one."""
        return self.read_value()

    def read_value(self) -> Tensor:
        if not graph.side_effects.get():
            return self._handle.read()
        with after_earlier_effects():
            return self._handle.read()

    value = _as_tensor = read_value

    def _snapshot(self) -> Tensor:
        """The same read each time, so that a Session which fetches the variable compiles one plan."""
        if core.executing_eagerly():
            return self.read_value()
        if self._is_eager:
            return graph.current_data().local(_EagerReads).of(self)
        if self._read is None:
            with graph.init_scope():
                self._read = self.read_value()
        return self._read

    def _view(self, use: str) -> Any:
        if not self._is_eager and core.executing_eagerly():
            raise TypeError(f"{self.name} belongs to a graph, so it cannot be {use}. Get its value with Session.run.")
        with core.eager_scope() if self._is_eager else graph.init_scope():
            return super()._view(use)

    def __bool__(self) -> bool:
        return super().__bool__() if self._is_eager else True

    def __copy__(self) -> Variable:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A deep copy, too, is a new variable with the present value."""
        if not self._is_eager:
            raise TypeError(f"{self.name} belongs to a graph, so it cannot be copied or pickled. Use a checkpoint.")
        return _eager_variable, (self.numpy(), self.trainable, self._handle.name, self.dtype, self.constraint)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise explain_missing_member(self, name)

    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        return named(core.gather_from_variable(self._handle, as_index(indices), None, 0), name)

    def _after(self, write: Tensor, name: str | None, read_value: bool = True) -> Any:
        if core.executing_eagerly():
            return self if read_value else None
        note_write(write)
        if not read_value:
            return Operation(named(write, name))
        with core.control_dependencies([write]):
            result = named(self.read_value(), name)
        result._effect = write
        return result

    def _fitting(self, value: TensorLike) -> Tensor:
        return convert_to_tensor(value, self.dtype)

    def _write(self, write: Callable[[Tensor], Tensor], value: TensorLike, name: str | None, read_value: bool) -> Any:
        with after_earlier_effects():
            done = write(self._fitting(value))
        return self._after(done, name, read_value)

    # Writes never overlap, so `use_locking` changes nothing.

    def assign(
        self, value: TensorLike, use_locking: bool | None = None, name: str | None = None, read_value: bool = True
    ) -> Any:
        return self._write(self._handle.assign, value, name, read_value)

    def assign_add(
        self, delta: TensorLike, use_locking: bool | None = None, name: str | None = None, read_value: bool = True
    ) -> Any:
        return self._write(self._handle.assign_add, delta, name, read_value)

    def assign_sub(
        self, delta: TensorLike, use_locking: bool | None = None, name: str | None = None, read_value: bool = True
    ) -> Any:
        return self._write(self._handle.assign_sub, delta, name, read_value)

    def _scatter(self, write: Callable[[Tensor, Tensor], Tensor], change: IndexedSlices, name: str | None) -> Any:
        ids, rows = as_index(change.indices), self._fitting(change.values)
        row_shape = self.shape.as_list()[1:]
        if ids.ndim != 1:
            ids = core.reshape(ids, core.Sizes.of_numbers([-1]))
        if rows.ndim == 0:
            rows = core.fill(core.Sizes.of_scalars([core.size(ids), *map(as_index, row_shape)]), rows)
        return self._after(write(ids, core.reshape(rows, core.Sizes.of_numbers([-1, *row_shape]))), name)

    def scatter_update(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        return self._scatter(self._handle.scatter_update, sparse_delta, name)

    def scatter_add(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        return self._scatter(self._handle.scatter_add, sparse_delta, name)

    def scatter_sub(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        return self._scatter(self._handle.scatter_sub, sparse_delta, name)

    def _combine(
        self, op: Callable[[Tensor, Tensor], Tensor], gathering: str, change: IndexedSlices, name: str | None
    ) -> Any:
        """The changes to one row are first made one, by a kind of tf.math.unsorted_segment_*."""
        from reckon import math, unique

        def write(ids: Tensor, rows: Tensor) -> Tensor:
            distinct, places = unique(ids)
            merged = getattr(math, f"unsorted_segment_{gathering}")(rows, places, core.size(distinct))
            return self._handle.scatter_update(distinct, op(self.sparse_read(distinct), merged))

        return self._scatter(write, change, name)

    def scatter_mul(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        return self._combine(core.multiply, "prod", sparse_delta, name)

    def scatter_div(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        return self._combine(core.divide, "prod", sparse_delta, name)

    def scatter_max(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        return self._combine(core.maximum, "max", sparse_delta, name)

    def scatter_min(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        return self._combine(core.minimum, "min", sparse_delta, name)

    def scatter_nd_update(self, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Any:
        from reckon._ops.v1 import scatter_nd_update

        return scatter_nd_update(self, indices, updates, name=name)

    def scatter_nd_add(self, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Any:
        from reckon._ops.v1 import scatter_nd_add

        return scatter_nd_add(self, indices, updates, name=name)

    def scatter_nd_sub(self, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Any:
        from reckon._ops.v1 import scatter_nd_sub

        return scatter_nd_sub(self, indices, updates, name=name)

    def eval(self, session: Any = None, feed_dict: Any = None) -> Any:  # type: ignore[override]
        return super().eval(feed_dict, session)

    def load(self, value: TensorLike, session: Any = None) -> None:
        from reckon._framework.session import require_session

        require_session(session)._set_value(self, self._fitting(value))

    def __getitem__(self, key: Any) -> Tensor:
        part = super().__getitem__(key)

        def assign(value: TensorLike, name: str | None = None) -> Any:
            from reckon._framework.slicing import replace_part

            return self.assign(replace_part(self.read_value(), key, self._fitting(value)), name=name)

        part.assign = assign  # type: ignore[attr-defined]
        return part

    def __repr__(self) -> str:
        value = f", numpy={self._shown(repr)}" if self._is_eager else ""
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}{value}>"


class _EagerReads(dict[int, Tensor]):
    def of(self, variable: Variable) -> Tensor:
        if variable._handle.id not in self:
            with graph.init_scope():
                self[variable._handle.id] = variable.read_value()
        return self[variable._handle.id]


def _eager_variable(value: Any, trainable: bool, name: str, dtype: DType, constraint: Any) -> Variable:
    with core.eager_scope():
        return Variable(value, trainable, name=f"{name}/", dtype=dtype, constraint=constraint)


def wrap_variable(handle: core.Variable) -> Variable:
    """The Variable for one that the library made. Call it while that variable's graph is the default one."""
    if handle.id not in _wrappers:
        adopt_new_variables()
    return _wrappers.get(handle.id) if handle.id in _wrappers else _wrap(handle)  # type: ignore[return-value]


def _wrap(handle: core.Variable) -> Variable:
    keys = {
        Role.TRAINABLE: [GraphKeys.GLOBAL_VARIABLES, GraphKeys.TRAINABLE_VARIABLES],
        Role.LOCAL: [GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES],
    }.get(handle.role, [GraphKeys.GLOBAL_VARIABLES])
    if handle.name == "global_step":
        keys.append(GraphKeys.GLOBAL_STEP)
    variable = _wrappers.get(handle.id) if handle.id in _wrappers else Variable.__new__(Variable)
    assert variable is not None
    variable._adopt(handle, keys)
    return variable


def adopt_new_variables() -> None:
    """Lists the variables that the library has made in the default graph, as columns, metrics and optimizers do."""
    if not core.executing_eagerly():
        for handle in core.variables_from(len(graph.current_data().local(_Known))):
            _wrap(handle)


def find_variable(name: str) -> Variable | None:
    """In the default graph, by a name without ":0"."""
    adopt_new_variables()
    return graph.current_data().local(_Known).get(name)


def global_variables(scope: str | None = None) -> list[Variable]:
    return graph.get_default_graph().get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Variable]:
    return graph.get_default_graph().get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Variable]:
    return graph.get_default_graph().get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def variables_initializer(var_list: Iterable[Variable], name: str | None = "init") -> Operation | None:
    return None if core.executing_eagerly() else initializing([variable._handle for variable in var_list], name)


def global_variables_initializer() -> Operation | None:
    return variables_initializer(global_variables())


def local_variables_initializer() -> Operation | None:
    return variables_initializer(local_variables())
