"""Default arguments for a block of code, and the variables of tf.contrib.framework."""

import functools
import inspect
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from reckon._framework import graph
from reckon._framework.graph import GraphKeys
from reckon._framework.variable_scope import VariableScope, get_variable
from reckon._framework.variables import Variable

type Defaults = Mapping[Callable[..., Any], Mapping[str, Any]]


class _Thread(threading.local):
    def __init__(self) -> None:
        self.defaults: Defaults = {}


_thread = _Thread()


def add_arg_scope[F: Callable[..., Any]](func: F) -> F:
    positional = list(inspect.signature(func).parameters)

    @functools.wraps(func)
    def with_defaults(*args: Any, **kwargs: Any) -> Any:
        defaults = _thread.defaults.get(with_defaults, {})
        return func(
            *args, **{key: value for key, value in defaults.items() if key not in positional[: len(args)]} | kwargs
        )

    vars(with_defaults)["_has_arg_scope"] = True
    return with_defaults  # type: ignore[return-value]


def has_arg_scope(func: object) -> bool:
    return hasattr(func, "_has_arg_scope")


def current_arg_scope() -> Defaults:
    return _thread.defaults


@contextmanager
def arg_scope(list_ops_or_scope: Iterable[Callable[..., Any]] | Defaults, **kwargs: Any) -> Iterator[Defaults]:
    outer = _thread.defaults
    if isinstance(list_ops_or_scope, Mapping):
        if kwargs:
            raise ValueError("A scope that is opened again takes no new arguments. Open another inside it.")
        inner = dict(list_ops_or_scope)
    else:
        inner = dict(outer)
        for function in list_ops_or_scope:
            if not has_arg_scope(function):
                raise ValueError(
                    f"{function.__name__} takes no defaults from an arg_scope. Decorate it with add_arg_scope."
                )
            inner[function] = {**outer.get(function, {}), **kwargs}
    _thread.defaults = inner
    try:
        yield inner
    finally:
        _thread.defaults = outer


@add_arg_scope
def variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    collections: Iterable[str] | None = None,
    caching_device: object = None,
    device: str | None = None,
    partitioner: Any = None,
    custom_getter: Any = None,
    use_resource: bool | None = None,
) -> Variable:
    keys = [GraphKeys.GLOBAL_VARIABLES] if collections is None else list(collections)
    make = functools.partial(
        get_variable, name, shape, dtype, initializer, regularizer, trainable, keys, custom_getter=custom_getter
    )
    if not device:
        return make()
    with graph.device(device):
        return make()


@add_arg_scope
def model_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    collections: Iterable[str] | None = None,
    **options: Any,
) -> Variable:
    keys = [*(collections or ()), GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES]
    return variable(name, shape, dtype, initializer, regularizer, trainable, keys, **options)


def add_model_variable(var: Variable) -> None:
    known = graph.get_default_graph().get_collection_ref(GraphKeys.MODEL_VARIABLES)
    if all(var is not each for each in known):
        known.append(var)


def get_variables(
    scope: Any = None, suffix: str | None = None, collection: str = GraphKeys.GLOBAL_VARIABLES
) -> list[Variable]:
    pattern = scope.name if isinstance(scope, VariableScope) else scope
    if suffix is not None:
        pattern = f"{pattern or ''}.*{suffix}{'' if ':' in suffix else ':'}"
    return graph.get_default_graph().get_collection(collection, pattern)


def get_model_variables(scope: Any = None, suffix: str | None = None) -> list[Variable]:
    return get_variables(scope, suffix, GraphKeys.MODEL_VARIABLES)


def get_trainable_variables(scope: Any = None, suffix: str | None = None) -> list[Variable]:
    return get_variables(scope, suffix, GraphKeys.TRAINABLE_VARIABLES)


def get_variables_by_name(given_name: str, scope: Any = None) -> list[Variable]:
    return [each for each in get_variables(scope) if re.search(f"(^|/){given_name}:", each.name)]


def get_variables_to_restore(
    include: Iterable[str] | None = None, exclude: Iterable[str] | None = None
) -> list[Variable]:
    left_out = {id(each) for scope in exclude or () for each in get_variables(scope)}
    chosen = get_variables() if include is None else [each for scope in include for each in get_variables(scope)]
    return [each for each in chosen if id(each) not in left_out]
