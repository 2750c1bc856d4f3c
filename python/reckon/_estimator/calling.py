"""How TensorFlow calls a user's function: with those arguments whose names it declares."""

import functools
import inspect
import os
from collections.abc import Callable
from typing import Any

type Function = Callable[..., Any]
type PathLike = str | bytes | os.PathLike[str]


def parameters_of(function: Function) -> dict[str, inspect.Parameter]:
    """Those with a name of their own, which no `partial` has settled."""
    if not callable(function):
        raise TypeError(f"A function is needed, not {function!r:.100}. Pass it without calling it, or use a lambda.")
    settled = function.keywords if isinstance(function, functools.partial) else {}
    return {
        name: each
        for name, each in inspect.signature(function).parameters.items()
        if name not in settled and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }


def call_by_names(function: Function, **offered: Any) -> Any:
    return function(**{name: offered[name] for name in parameters_of(function) if name in offered})


def expect_parameters_among(function: Function, role: str, *known: str) -> None:
    for name, parameter in parameters_of(function).items():
        if name not in known and parameter.default is parameter.empty:
            raise ValueError(f"The {role} has a parameter `{name}`. It can only be given {', '.join(known)}.")


def path_text(path: PathLike | None) -> str:
    return "" if path is None else os.fsdecode(path)


def whole(number: Any) -> int | None:
    """Scripts compute their counts of steps with `/`, and with NumPy."""
    return None if number is None else int(number)
