"""Ops that call Python, in each run that needs their results, stateful or not. A graph with one cannot be exported."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import _reckon as core
from reckon._framework import arrays
from reckon._framework.dtypes import DType, as_dtype
from reckon._framework.gradients import GradientTape
from reckon._framework.nest import flatten, map_structure, pack_sequence_as
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor, is_dense, named
from reckon.errors import InvalidArgumentError, OutOfRangeError

type Function = Callable[..., Any]


def _as_result(value: Any, dtype: DType) -> Tensor:
    if is_dense(value) and value.dtype is dtype:
        return convert_to_tensor(value)
    try:
        return arrays.from_value(value.numpy() if is_dense(value) else value, dtype)
    except TypeError as error:
        raise InvalidArgumentError(message=f"A Python function's result does not fit its Tout. {error}") from None


def _results_of(func: Function, arguments: Sequence[Any], kinds: list[DType]) -> list[Tensor]:
    try:
        returned = func(*arguments)
    except StopIteration as end:
        raise OutOfRangeError(message="A Python function has raised StopIteration.") from end
    if not kinds:
        return []
    is_several = isinstance(returned, list | tuple) and (len(kinds) > 1 or len(returned) == 1)
    values = returned if is_several else [returned]
    if len(values) != len(kinds):
        raise InvalidArgumentError(
            message=f"A Python function gave {len(values)} results, and its Tout has {len(kinds)}."
        )
    return [_as_result(value, kind) for value, kind in zip(values, kinds, strict=True)]


def _as_op(call: Callable[[list[Tensor], list[DType]], list[Tensor]], inp: Any, types: Any, name: str | None) -> Any:
    is_several = isinstance(types, list | tuple)
    declared = types if is_several else [] if types is None else [types]
    kinds = [as_dtype(getattr(each, "dtype", each) if hasattr(each, "_decode") else each) for each in declared]
    if not isinstance(inp, list | tuple):
        raise TypeError(f"`inp` must be a list of the function's arguments, not {inp!r:.100}.")
    results = call([convert_to_tensor(each) for each in inp], kinds)
    if not kinds:
        return None if core.executing_eagerly() else Operation(named(results[0], name))
    return [named(result, name) for result in results] if is_several else named(results[0], name)


def _on_host(func: Function, inputs: list[Tensor], kinds: list[DType]) -> list[Tensor]:
    return core.host_function(lambda values: _results_of(func, values, kinds), inputs, [kind.core for kind in kinds])


def _decorator(op: Function, func: Function | None, **options: Any) -> Any:
    if func is None:
        return lambda decorated: _decorator(op, decorated, **options)
    return functools.wraps(func)(lambda *inputs: op(func, inputs, **options))


def numpy_function(
    func: Function | None = None,
    inp: Sequence[TensorLike] | None = None,
    Tout: Any = None,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    if func is None or inp is None:
        return _decorator(numpy_function, func, Tout=Tout, name=name)
    return _as_op(functools.partial(_on_host, lambda *values: func(*(x.numpy() for x in values))), inp, Tout, name)


def py_func(
    func: Function, inp: Sequence[TensorLike], Tout: Any, stateful: bool = True, name: str | None = None
) -> Any:
    return numpy_function(func, inp, Tout, stateful, name)


def _floats(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [tensor for tensor in tensors if tensor.dtype.is_floating]


def _with_gradient(
    results: list[Tensor], sources: list[Tensor], rule: Callable[[list[Tensor]], list[Any]]
) -> list[Tensor]:
    """`rule` gives a gradient or None for each of `sources`, from those for `results`."""

    def gradients(upstream: list[Tensor]) -> list[Tensor | None]:
        pairs = zip(rule(upstream), sources, strict=True)
        return [None if g is None or not x.dtype.is_floating else convert_to_tensor(g, x.dtype) for g, x in pairs]

    return core.with_gradient([core.stop_gradient(y) for y in results], sources, gradients)  # type: ignore[arg-type]


def _differentiable(func: Function, inputs: list[Tensor], kinds: list[DType]) -> list[Tensor]:
    """In a graph, the gradient calls `func` again."""
    if core.executing_eagerly():
        return _results_of(func, inputs, kinds)
    results = _on_host(func, inputs, kinds)
    if not _floats(inputs) or not _floats(results if kinds else []):
        return results

    def backward(*values: Tensor) -> Any:
        arguments, upstream = values[: len(inputs)], values[len(inputs) :]
        with GradientTape() as tape:
            tape.watch(_floats(arguments))
            outputs = _floats(_results_of(func, arguments, kinds))
        return tape.gradient(outputs, _floats(arguments), upstream, unconnected_gradients="zero")

    def rule(upstream: list[Tensor]) -> list[Tensor]:
        given = [g for g, kind in zip(upstream, kinds, strict=True) if kind.is_floating]
        return _on_host(backward, inputs + given, [x.dtype for x in _floats(inputs)])

    return _with_gradient(results, _floats(inputs), rule)


def py_function(
    func: Function | None = None, inp: Sequence[TensorLike] | None = None, Tout: Any = None, name: str | None = None
) -> Any:
    if func is None or inp is None:
        return _decorator(py_function, func, Tout=Tout, name=name)
    return _as_op(functools.partial(_differentiable, func), inp, Tout, name)


def custom_gradient(f: Function | None = None) -> Any:
    if f is None:
        return custom_gradient

    @functools.wraps(f)
    def call(*args: Any, **kwargs: Any) -> Any:
        arguments = map_structure(_as_input, args)
        result, grad_fn = f(*arguments, **kwargs)
        if "variables" in inspect.signature(grad_fn).parameters:
            refuse("A custom gradient for `variables`", "Pass the variables to the function as arguments.")
        given = flatten(arguments)
        sources = [x for x in given if isinstance(x, Tensor)]

        def rule(upstream: list[Tensor]) -> list[Any]:
            found = flatten(grad_fn(*upstream))
            if len(found) == len(given):
                return [g for g, x in zip(found, given, strict=True) if isinstance(x, Tensor)]
            if len(found) != len(sources):
                raise ValueError(f"{f.__name__} takes {len(sources)} tensors, and gave {len(found)} gradients.")
            return found

        return pack_sequence_as(result, _with_gradient([convert_to_tensor(y) for y in flatten(result)], sources, rule))

    return call


def _as_input(value: Any) -> Any:
    return convert_to_tensor(value) if hasattr(value, "__array__") or isinstance(value, int | float) else value


def grad_pass_through(f: Function) -> Function:
    """Its gradient is that of the identity."""

    def passing(x: TensorLike, **kwargs: Any) -> Tensor:
        tensor = convert_to_tensor(x)
        return core.stop_gradient(convert_to_tensor(f(tensor, **kwargs))) + (tensor - core.stop_gradient(tensor))

    return passing
