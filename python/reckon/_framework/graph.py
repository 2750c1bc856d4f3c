"""Graphs, their collections, and the scopes that say how new nodes are named, ordered and placed."""

from __future__ import annotations

import re
import threading
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import _reckon as core
from reckon._framework.device_spec import DeviceSpec, NodeDef
from reckon._framework.refusal import refuse
from reckon._framework.shapes import TensorShape
from reckon.errors import NotFoundError

if TYPE_CHECKING:
    from reckon._framework.tensor import Operation, Tensor


class GraphKeys:
    GLOBAL_VARIABLES = VARIABLES = "variables"
    LOCAL_VARIABLES = "local_variables"
    METRIC_VARIABLES = "metric_variables"
    MODEL_VARIABLES = "model_variables"
    TRAINABLE_VARIABLES = "trainable_variables"
    MOVING_AVERAGE_VARIABLES = "moving_average_variables"
    GLOBAL_STEP = "global_step"
    SUMMARIES = "summaries"
    UPDATE_OPS = "update_ops"
    LOSSES = "losses"
    REGULARIZATION_LOSSES = "regularization_losses"
    TABLE_INITIALIZERS = "table_initializer"
    ASSET_FILEPATHS = "asset_filepaths"
    QUEUE_RUNNERS = "queue_runners"
    SAVERS = "savers"
    WEIGHTS = "weights"
    BIASES = "biases"
    ACTIVATIONS = "activations"
    TRAIN_OP = "train_op"
    INIT_OP = "init_op"


# The library reads and fills these too, so it keeps them.
SHARED_COLLECTIONS = (GraphKeys.SUMMARIES, GraphKeys.UPDATE_OPS)


class GraphData:
    """Python's part of a graph. The library's graph owns it, so it refers to that only weakly."""

    def __init__(self) -> None:
        self.collections: defaultdict[Any, list[Any]] = defaultdict(list)
        self.scope_counts: Counter[str] = Counter()
        self.graph: Callable[[], Graph | None] = lambda: None
        self.is_finalized = False
        self.seed: int | None = None
        # A function that eager code has had traced, as for Dataset.map.
        self.is_eager_function = False
        self._locals: dict[type, Any] = {}

    def local[T](self, kind: type[T]) -> T:
        """This graph's one instance of `kind`, in which another module keeps what it knows of the graph."""
        if kind not in self._locals:
            self._locals[kind] = kind()
        instance: T = self._locals[kind]
        return instance


class _NamedTensors(weakref.WeakValueDictionary[str, "Tensor"]):
    """The objects that the user has, so that a search by name gives those very ones."""


class Graph:
    _handle: core.Graph
    _data: GraphData

    def __new__(cls, handle: core.Graph | None = None) -> Graph:
        """A new graph, or with a `handle` the one object that stands for that graph of the library's."""
        handle = core.Graph() if handle is None else handle
        data = handle.attachment(GraphData)
        if (graph := data.graph()) is None:
            graph = super().__new__(cls)
            graph._handle, graph._data, data.graph = handle, data, weakref.ref(graph)
        return graph

    @contextmanager
    def as_default(self) -> Iterator[Graph]:
        # Within a branch of this very graph, new nodes must go on into the branch.
        is_current = not core.executing_eagerly() and get_default_graph() == self
        with nullcontext() if is_current else self._handle.open():
            yield self

    def finalize(self) -> None:
        """A graph can always grow, so this only sets `finalized`."""
        self._data.is_finalized = True

    @property
    def finalized(self) -> bool:
        return self._data.is_finalized

    @property
    def seed(self) -> int | None:
        return self._data.seed

    @seed.setter
    def seed(self, seed: int | None) -> None:
        from reckon._ops.draws import set_seed

        with self.as_default():
            set_seed(seed)

    @property
    def collections(self) -> list[Any]:
        return [key for key in (*SHARED_COLLECTIONS, *self._data.collections) if self.get_collection(key)]

    def add_to_collection(self, name: Any, value: Any) -> None:
        from reckon._framework.effects import as_effects

        if name not in SHARED_COLLECTIONS:
            self.get_collection_ref(name).append(value)
            return
        with self.as_default():
            for tensor in as_effects(value):
                core.add_to_collection(name, tensor)

    def add_to_collections(self, names: Any, value: Any) -> None:
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            self.add_to_collection(name, value)

    def get_collection_ref(self, name: Any) -> list[Any]:
        from reckon._framework.variables import adopt_new_variables

        if name in SHARED_COLLECTIONS:
            refuse(f"Changing the collection {name!r} in place", "Use get_collection and add_to_collection.")
        with self.as_default():
            adopt_new_variables()
        return self._data.collections[name]

    def get_collection(self, name: Any, scope: str | None = None) -> list[Any]:
        from reckon._framework.effects import as_result

        if name in SHARED_COLLECTIONS:
            with self.as_default():
                items = [as_result(tensor) for tensor in core.get_collection(name)]
        else:
            items = self.get_collection_ref(name)
        return [item for item in items if scope is None or re.match(scope, getattr(item, "name", "\0"))]

    def clear_collection(self, name: Any) -> None:
        self.get_collection_ref(name).clear()

    def get_tensor_by_name(self, name: str) -> Tensor:
        from reckon._framework.variables import find_variable

        with self.as_default():
            if (variable := find_variable(name.removesuffix(":0"))) is not None:
                return variable._snapshot()
        try:
            found = self._handle.get_tensor_by_name(name)
        except NotFoundError as error:
            raise KeyError(error.message) from None
        known = self._data.local(_NamedTensors).get(name)
        return known if known is not None and known._identity() == found._identity() else found

    def get_operation_by_name(self, name: str) -> Operation:
        from reckon._framework.effects import operation_of

        return operation_of(self.get_tensor_by_name(name), self)

    def get_operations(self) -> list[Operation]:
        from reckon._framework.effects import operation_of

        return [operation_of(first, self) for first in self._handle.operations()]

    def as_graph_element(self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True) -> Any:
        if not isinstance(obj, str):
            return obj
        return self.get_tensor_by_name(obj) if ":" in obj else self.get_operation_by_name(obj)

    def get_name_scope(self) -> str:
        with self.as_default():
            return get_name_scope()

    def name_scope(self, name: str | None) -> AbstractContextManager[str]:
        return name_scope(name)

    def device(self, device_name_or_function: Any) -> AbstractContextManager[None]:
        return device(device_name_or_function)

    def control_dependencies(self, control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
        from reckon._framework.effects import control_dependencies

        return control_dependencies(control_inputs)

    def __getattr__(self, name: str) -> Any:
        from reckon._framework.nearest import explain_missing_member

        raise explain_missing_member(self, name)


class _Eager(threading.local):
    name_prefix = ""


_eager = _Eager()
_idle_graph = Graph()  # What eager code gets when it asks for the default graph, as `Session()` does.


def executing_eagerly() -> bool:
    return core.executing_eagerly()


def executing_eagerly_outside_functions() -> bool:
    return core.executing_eagerly() or current_data().is_eager_function


def get_default_graph() -> Graph:
    return _idle_graph if core.executing_eagerly() else Graph(core.outermost_graph())


def current_data() -> GraphData:
    return _idle_graph._data if core.executing_eagerly() else core.outermost_graph().attachment(GraphData)


def remembered(tensor: Tensor) -> Tensor:
    current_data().local(_NamedTensors)[tensor.name] = tensor
    return tensor


def graph_of(tensor: Tensor) -> Graph:
    graph = get_default_graph()
    if core.executing_eagerly() and not graph._handle.has(tensor):
        refuse("Asking a tensor for its graph outside that graph", "Keep the tf.Graph, or use the session's `graph`.")
    return graph


def reset_default_graph() -> None:
    global _idle_graph
    core.reset_default_graph()
    _idle_graph = Graph()


def disable_eager_execution() -> None:
    core.disable_eager_execution()


def enable_eager_execution(config: object = None) -> None:
    core.enable_eager_execution()


def disable_v2_behavior() -> None:
    TensorShape.gives_dimensions = True
    disable_eager_execution()


def enable_v2_behavior() -> None:
    TensorShape.gives_dimensions = False
    enable_eager_execution()


# The checks and prints of the function that is being traced, if any is.
side_effects: ContextVar[list[Tensor] | None] = ContextVar("side_effects", default=None)


def traced[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """For a function that the library is about to trace: `==` then means in it what it means here."""
    is_eager = executing_eagerly_outside_functions()

    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        if is_eager and not core.executing_eagerly():
            current_data().is_eager_function = True
        outer = side_effects.set([])
        try:
            return function(*args, **kwargs)
        finally:
            side_effects.reset(outer)

    return call


def name_prefix() -> str:
    return _eager.name_prefix if core.executing_eagerly() else core.name_prefix()


def get_name_scope() -> str:
    return name_prefix().removesuffix("/")


@contextmanager
def name_scope(name: str | None) -> Iterator[str]:
    """In a graph, a name that is taken gets a number. One that ends in a slash is absolute, and None is the top."""
    outer = name_prefix()
    if not name or name.endswith("/"):
        prefix = name or ""
    elif core.executing_eagerly():
        prefix = f"{outer}{name}/"
    else:
        prefix = _claim(current_data().scope_counts, outer + name) + "/"

    def enter(chosen: str) -> None:
        if core.executing_eagerly():
            _eager.name_prefix = chosen
        else:
            core.set_name_prefix(chosen)

    enter(prefix)
    try:
        yield prefix
    finally:
        enter(outer)


def _claim(counts: Counter[str], name: str) -> str:
    chosen = name
    while counts[chosen]:
        chosen = f"{name}_{counts[name]}"
        counts[name] += bool(counts[chosen])
    counts[chosen] += 1
    return chosen


def device(device_name: Any) -> AbstractContextManager[None]:
    """The job and task in a name are passed over, since a cluster places its variables itself.

    A function is asked once, for all ops.
    """
    if callable(device_name):
        device_name = device_name(NodeDef())
    if isinstance(device_name, DeviceSpec):
        device_name = device_name.to_string()
    found = re.search(r"(?i)(cpu|gpu|tpu|sim)(:\d+)?", device_name or "")
    if device_name and found is None and not re.fullmatch(r"(/(job|replica|task):\w+)+", device_name):
        raise ValueError(f'{device_name!r} is no device. Use a name such as "/cpu:0" or "/gpu:0".')
    return core.device_scope(found[0] if found else None) if found or not device_name else nullcontext()


@contextmanager
def init_scope() -> Iterator[None]:
    """For what must not wait for the control dependencies around it, as a variable's first value must not."""
    with core.no_control_dependencies():
        yield
