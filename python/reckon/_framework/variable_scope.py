"""TF 1's way to name and share variables."""

from __future__ import annotations

import copy
import inspect
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import Enum
from typing import Any

import _reckon as core
from reckon._framework import deferred, dtypes, graph
from reckon._framework.dtypes import DType, as_dtype
from reckon._framework.graph import GraphKeys
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, convert_to_tensor, named
from reckon._framework.variables import Variable, find_variable, wrap_variable


class _Reuse(Enum):
    AUTO_REUSE = 1


AUTO_REUSE = _Reuse.AUTO_REUSE


@dataclass(eq=False)
class VariableScope:
    """A prefix, and defaults for `get_variable`. A partitioner is only kept: a cluster splits tables itself."""

    reuse: Any = False
    name: str = ""
    initializer: Any = None
    regularizer: Any = None
    partitioner: Any = None
    custom_getter: Any = None
    dtype: DType = dtypes.float32
    constraint: Any = None
    original_name_scope: str = ""

    def reuse_variables(self) -> None:
        self.reuse = True

    def set_initializer(self, initializer: Any) -> None:
        self.initializer = initializer

    def set_regularizer(self, regularizer: Any) -> None:
        self.regularizer = regularizer

    def set_partitioner(self, partitioner: Any) -> None:
        self.partitioner = partitioner

    def set_custom_getter(self, custom_getter: Any) -> None:
        self.custom_getter = custom_getter

    caching_device = None

    def set_caching_device(self, caching_device: object) -> None:
        """Where a value is read changes no result."""

    def set_dtype(self, dtype: Any) -> None:
        self.dtype = as_dtype(dtype)

    def get_collection(self, name: str) -> list[Any]:
        return graph.get_default_graph().get_collection(name, self.name + "/")

    def trainable_variables(self) -> list[Variable]:
        return self.get_collection(GraphKeys.TRAINABLE_VARIABLES)

    def global_variables(self) -> list[Variable]:
        return self.get_collection(GraphKeys.GLOBAL_VARIABLES)

    def _inner(self, name: str) -> str:
        return f"{self.name}/{name}" if self.name and name else self.name or name


class _Scopes:
    """Those that are open, and how often each name has been."""

    def __init__(self) -> None:
        self.current = VariableScope()
        self.counts: Counter[str] = Counter()


class _GraphVariables(dict[str, Variable]):
    """Those that `get_variable` made in a graph, by the names that were asked for."""


class EagerVariableStore:
    """Keeps the variables that code makes by name, so that the next call of that code finds them."""

    def __init__(self) -> None:
        self._by_name: dict[str, Variable] = {}
        self._library = core.VariableStore()
        self._penalties: list[Callable[[], Tensor]] = []

    @contextmanager
    def as_default(self) -> Iterator[None]:
        """Layers without a name are numbered anew each time, so open it for each call of the model."""
        scopes = _scopes()
        outer = _thread.store, scopes.counts
        _thread.store, scopes.counts = self, Counter()
        try:
            yield
        finally:
            _thread.store, scopes.counts = outer

    def variables(self) -> list[Variable]:
        everything = [*self._by_name.values(), *map(wrap_variable, self._library.variables())]
        return sorted(everything, key=lambda variable: variable.name)

    def trainable_variables(self) -> list[Variable]:
        return [variable for variable in self.variables() if variable.trainable]

    def non_trainable_variables(self) -> list[Variable]:
        return [variable for variable in self.variables() if not variable.trainable]

    def regularization_losses(self) -> list[Tensor]:
        return [penalty() for penalty in self._penalties]


class _Thread(threading.local):
    def __init__(self) -> None:
        self.eager_scopes = _Scopes()
        self.store: EagerVariableStore | None = None


_thread = _Thread()


def _scopes() -> _Scopes:
    return _thread.eager_scopes if core.executing_eagerly() else graph.current_data().local(_Scopes)


def get_variable_scope() -> VariableScope:
    return _scopes().current


def unused_scope_name(base: str) -> str:
    """The first of "base", "base_1", ... that has not been opened in the current scope."""
    scopes, name, number = _scopes(), base, 0
    while scopes.counts[scopes.current._inner(name)]:
        number += 1
        name = f"{base}_{number}"
    return name


def _chained(inner: Any, outer: Any) -> Any:
    if inner is None or outer is None:
        return inner or outer
    return lambda getter, *args, **kwargs: inner(lambda *a, **k: outer(getter, *a, **k), *args, **kwargs)


@contextmanager
def variable_scope(
    name_or_scope: str | VariableScope | None,
    default_name: str | None = None,
    values: object = None,
    initializer: Any = None,
    regularizer: Any = None,
    caching_device: object = None,
    partitioner: Any = None,
    custom_getter: Any = None,
    reuse: Any = None,
    dtype: Any = None,
    use_resource: bool | None = None,
    constraint: Any = None,
    auxiliary_name_scope: bool = True,
) -> Iterator[VariableScope]:
    scopes = _scopes()
    outer, outer_counts = scopes.current, scopes.counts
    if isinstance(name_or_scope, VariableScope):
        scope, op_scope = copy.copy(name_or_scope), name_or_scope.name.rpartition("/")[2]
        scopes.counts = outer_counts.copy()
    elif name_or_scope is not None or default_name is not None:
        if name_or_scope is None and reuse:
            raise ValueError("A scope that reuses variables needs their scope's name, not only a default_name.")
        name = unused_scope_name(default_name or "") if name_or_scope is None else name_or_scope
        scope, op_scope = copy.copy(outer), (default_name or "") if name_or_scope is None else name
        scope.name = outer._inner(name)
    else:
        raise TypeError("A variable scope needs a name or a default_name.")

    scope.reuse = reuse or scope.reuse
    scope.custom_getter = _chained(custom_getter, scope.custom_getter)
    scope.dtype = scope.dtype if dtype is None else as_dtype(dtype)
    given = {
        "initializer": initializer,
        "regularizer": regularizer,
        "partitioner": partitioner,
        "constraint": constraint,
    }
    vars(scope).update({key: value for key, value in given.items() if value is not None})

    with ExitStack() as stack:
        if auxiliary_name_scope and op_scope:
            stack.enter_context(graph.name_scope(op_scope))
        if not isinstance(name_or_scope, VariableScope):
            scope.original_name_scope = graph.name_prefix()
        scopes.current = scope
        scopes.counts[scope.name] += 1
        try:
            yield scope
        finally:
            scopes.current, scopes.counts = outer, outer_counts
            if not isinstance(name_or_scope, VariableScope):
                # The same code, run again under `reuse`, must number its layers the same way.
                for inner in [name for name in outer_counts if name.startswith(scope.name + "/")]:
                    del outer_counts[inner]


@contextmanager
def library_scope(*, reuses: bool = False) -> Iterator[None]:
    """Has the library make and find its variables, such as a column's, where `get_variable` would."""
    scope, store = get_variable_scope(), _thread.store if core.executing_eagerly() else None
    reuse = {True: core.Reuse.YES, AUTO_REUSE: core.Reuse.AUTO}.get(scope.reuse, core.Reuse.INHERIT)
    if reuses or (core.executing_eagerly() and reuse is core.Reuse.YES):
        reuse = core.Reuse.AUTO
    prefix = graph.name_prefix()
    with ExitStack() as stack:
        if store is not None:
            stack.enter_context(store._library.open())
        stack.enter_context(core.variable_scope(scope.name, reuse))
        stack.enter_context(graph.name_scope(prefix))
        yield


def initial_value(initializer: Any, shape: TensorShape, dtype: DType) -> Tensor:
    """Calls an initializer in any of its forms. None is Glorot's for floats, and otherwise zeros."""
    if initializer is None:
        return core.default_initial_value(shape.sizes, dtype.core)
    if inspect.isclass(initializer):
        initializer = initializer()
    takes = inspect.signature(initializer).parameters
    if not takes:
        return convert_to_tensor(initializer(), dtype)
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in takes.values())
    keywords: dict[str, Any] = {"dtype": dtype} if "dtype" in takes or takes_any else {}
    if "partition_info" in takes:
        keywords["partition_info"] = None
    value = convert_to_tensor(initializer(shape.as_list(), **keywords), dtype)
    value.set_shape(shape)
    return value


def library_initializer(initializer: Any) -> Callable[..., Tensor] | None:
    """In the form that the library calls. None stays None, for the library's default."""
    if initializer is None:
        return None
    return lambda sizes, dtype: initial_value(initializer, TensorShape(sizes), dtypes.FROM_CORE[dtype])


def _find(name: str, reuse: Any) -> tuple[dict[str, Variable], Variable | None]:
    if _thread.store is not None:
        return _thread.store._by_name, _thread.store._by_name.get(name)
    if core.executing_eagerly():
        return {}, None
    made = graph.current_data().local(_GraphVariables)
    found = made.get(name) if name in made or not reuse else find_variable(name)
    if found is not None and not reuse:
        raise ValueError(f"The variable {name} exists already. To share it, set reuse=tf.AUTO_REUSE in its scope.")
    if found is None and reuse is True:
        raise ValueError(f"The variable {name} does not exist, and its scope has reuse=True. Use tf.AUTO_REUSE.")
    return made, found


def _get(
    name: str,
    shape: Any = None,
    dtype: Any = dtypes.float32,
    initializer: Any = None,
    regularizer: Any = None,
    reuse: Any = None,
    partitioner: object = None,
    **options: Any,
) -> Variable:
    """What a custom getter is given to call. `name` is the full one."""
    is_value = initializer is not None and not callable(initializer)
    dtype, wanted = as_dtype(dtype), TensorShape(shape)
    if is_value:
        if shape is not None:
            raise ValueError(f"The initializer of {name} is a value, which has a shape. Leave `shape` out.")
        initializer = convert_to_tensor(initializer, dtype_hint=None if dtype is dtypes.float32 else dtype)
        dtype, wanted = initializer.dtype, initializer.shape

    made, found = _find(name, reuse)
    if found is not None:
        if found.dtype is not dtype or not found.shape.is_compatible_with(wanted):
            raise ValueError(
                f"The variable {name} is {found.dtype.name} {found.shape}, and is asked for as {dtype.name} {wanted}."
            )
        return found
    if not wanted.is_fully_defined() and not (callable(initializer) and not inspect.signature(initializer).parameters):
        raise ValueError(f"The new variable {name} needs a fully known shape, not {wanted}.")

    start = initializer if is_value else lambda: initial_value(initializer, wanted, dtype)
    made[name] = variable = Variable(start, name=name + "/", **options)
    deferred.settle()
    if regularizer is not None:
        _regularize(variable, regularizer)
    return variable


def _regularize(variable: Variable, regularizer: Callable[[Any], Any]) -> None:
    if _thread.store is not None:
        _thread.store._penalties.append(lambda: regularizer(variable))
    if core.executing_eagerly():
        return
    with graph.init_scope(), graph.name_scope(f"{variable.op.name}/Regularizer/"):
        if (penalty := regularizer(variable)) is not None:
            penalty = named(convert_to_tensor(penalty), "penalty")
            graph.get_default_graph().add_to_collection(GraphKeys.REGULARIZATION_LOSSES, penalty)


def get_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool | None = None,
    collections: list[str] | None = None,
    caching_device: object = None,
    partitioner: Any = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: Any = None,
    constraint: Any = None,
    synchronization: object = None,
    aggregation: object = None,
) -> Variable:
    scope = get_variable_scope()
    dtype = scope.dtype if dtype is None else as_dtype(dtype)
    if initializer is None and dtype is scope.dtype:
        initializer = scope.initializer
    arguments = {
        "name": scope._inner(name),
        "shape": shape,
        "dtype": dtype,
        "initializer": initializer,
        "regularizer": scope.regularizer if regularizer is None else regularizer,
        "reuse": scope.reuse,
        "trainable": getattr(synchronization, "name", None) != "ON_READ" if trainable is None else trainable,
        "collections": collections,
        "caching_device": caching_device,
        "partitioner": partitioner or scope.partitioner,
        "validate_shape": validate_shape,
        "use_resource": use_resource,
        "synchronization": synchronization,
        "aggregation": aggregation,
    }
    if (constraint := constraint or scope.constraint) is not None:
        arguments["constraint"] = constraint
    getter = custom_getter or scope.custom_getter
    variable: Variable = _get(**arguments) if getter is None else getter(_get, **arguments)
    return variable
