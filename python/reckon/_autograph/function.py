"""tf.function."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from types import MethodType
from typing import Any

import numpy as np

import _reckon as core
from reckon._framework import effects, graph, nest
from reckon._framework.nearest import explain_missing_member, unexpected_keyword
from reckon._framework.structure import TensorSpec
from reckon._framework.tensor import convert_to_tensor, is_dense
from reckon.errors import OperatorNotAllowedInGraphError

# The lists that the calls under way have appended to, once for each item.
_appended: ContextVar[list[list[Any]] | None] = ContextVar("appended", default=None)


def append_tentatively(items: list[Any], item: object) -> None:
    """It is taken back if the call around it has to be made again."""
    items.append(item)
    if (log := _appended.get()) is not None:
        log.append(items)


@contextmanager
def logging_to(log: list[list[Any]] | None) -> Iterator[None]:
    outer = _appended.set(log)
    try:
        yield
    finally:
        _appended.reset(outer)


def call_converting(function: Callable[..., Any], fresh: Callable[[], tuple[Any, dict[str, Any]]]) -> Any:
    """Calls it with `fresh` arguments, and if it asks a graph's tensor for its value, calls its converted twin."""
    args, kwargs = fresh()
    if core.executing_eagerly():
        return function(*args, **kwargs)
    pending, log = graph.side_effects.get(), _appended.get()
    log = [] if log is None else log
    effect_count, log_length = len(pending or ()), len(log)
    with logging_to(log):
        try:
            return function(*args, **kwargs)
        except OperatorNotAllowedInGraphError:
            from reckon._autograph.conversion import convert

            if (twin := convert(function)) == function:
                raise
        if pending:
            del pending[effect_count:]
        while len(log) > log_length:
            log.pop().pop()
        args, kwargs = fresh()
        return twin(*args, **kwargs)


def _as_argument(value: Any) -> Any:
    """In containers of its own, so that the function's changes stay inside it."""
    if type(value) in (list, tuple):
        return type(value)(map(_as_argument, value))
    if type(value) is dict:
        return {key: _as_argument(item) for key, item in value.items()}
    return convert_to_tensor(value) if isinstance(value, np.ndarray | np.generic) else value


def _as_result(value: Any) -> Any:
    is_data = is_dense(value) or isinstance(value, int | float | str | bytes | np.ndarray | np.generic)
    return convert_to_tensor(value) if is_data else value


def _as_declared(spec: Any, value: Any) -> Any:
    if nest.is_nested(spec):
        return nest.rebuild(spec, list(map(_as_declared, nest.children(spec), nest.children(value))))
    if not isinstance(spec, TensorSpec):
        return value
    tensor = convert_to_tensor(value, dtype_hint=spec.dtype)
    if tensor.dtype is not spec.dtype or not spec.shape.is_compatible_with(tensor.shape):
        raise TypeError(f"The input_signature asks for {spec}, not {tensor.dtype.name} of shape {tensor.shape}.")
    return tensor


class Function:
    """Runs eagerly, or adds its ops to the graph that is being built. Its Python code runs in every call."""

    def __init__(self, function: Callable[..., Any], signature: Sequence[Any] | None, *, converts: bool) -> None:
        functools.update_wrapper(self, function, updated=())
        self.python_function, self.input_signature, self._converts = function, signature, converts

    def __get__(self, instance: object, owner: type | None = None) -> Function:
        if instance is None:
            return self
        return Function(MethodType(self.python_function, instance), self.input_signature, converts=self._converts)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if specs := self.input_signature:
            bound = inspect.signature(self.python_function).bind(*args, **kwargs)
            # Through its class, a method is given its instance too.
            own = int(next(iter(bound.arguments), None) == "self")
            declared = list(map(_as_declared, specs, bound.args[own:]))
            args, kwargs = (*bound.args[:own], *declared, *bound.args[own + len(declared) :]), bound.kwargs

        def run() -> Any:
            if self._converts:
                result = call_converting(self.python_function, lambda: _as_argument((args, kwargs)))
            else:
                result = self.python_function(*_as_argument(args), **_as_argument(kwargs))
            return nest.map_structure(_as_result, result)

        return run() if core.executing_eagerly() else self._in_graph(run)

    @staticmethod
    def _in_graph(run: Callable[[], Any]) -> Any:
        """Its writes and prints run in their order, whenever a result is used."""
        with effects.after_earlier_effects(), effects.in_order() as pending:
            result = effects.after_side_effects(run())
        done = effects.side_effect(core.group(pending), None) if pending else None
        return done if result is None else result

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> Function:
        """Nothing is traced ahead, so it is the same function."""
        return self

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name) if name.startswith("_") else explain_missing_member(self, name)


_COMPILER_OPTIONS = (
    "experimental_attributes",
    "experimental_autograph_options",
    "experimental_compile",
    "experimental_follow_type_hints",
    "experimental_implements",
    "experimental_relax_shapes",
    "jit_compile",
    "reduce_retracing",
)


def function(
    func: Callable[..., Any] | None = None,
    input_signature: Sequence[Any] | None = None,
    autograph: bool = True,
    **compiling: object,
) -> Any:
    """The other options only say how TensorFlow compiles it."""
    for name in compiling.keys() - _COMPILER_OPTIONS:
        raise unexpected_keyword("tf.function", name, ("input_signature", "autograph", *_COMPILER_OPTIONS))
    make = functools.partial(Function, signature=input_signature, converts=autograph)
    return make if func is None else make(func)
