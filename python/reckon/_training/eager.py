"""The gradient functions of tf.contrib.eager."""

from collections.abc import Callable, Sequence
from typing import Any

from reckon._framework.gradients import GradientTape
from reckon._framework.tensor import convert_to_tensor

type Function = Callable[..., Any]


def implicit_value_and_gradients(f: Function) -> Function:
    """Gives the value, and a pair of a gradient and a variable for each that it used."""

    def differentiate(*args: Any, **kwargs: Any) -> Any:
        with GradientTape() as tape:
            value = f(*args, **kwargs)
        variables = list(tape.watched_variables())
        return value, list(zip(tape.gradient(value, variables), variables, strict=True))

    return differentiate


def value_and_gradients_function(f: Function, params: Sequence[int] | None = None) -> Function:
    """Gives the value, and its gradients by the arguments at the places `params`."""

    def differentiate(*args: Any) -> Any:
        sources = {place: convert_to_tensor(args[place]) for place in params or range(len(args))}
        with GradientTape() as tape:
            tape.watch(list(sources.values()))
            value = f(*(sources.get(place, given) for place, given in enumerate(args)))
        return value, tape.gradient(value, list(sources.values()))

    return differentiate


def implicit_gradients(f: Function) -> Function:
    return lambda *args, **kwargs: implicit_value_and_gradients(f)(*args, **kwargs)[1]


def gradients_function(f: Function, params: Sequence[int] | None = None) -> Function:
    return lambda *args: value_and_gradients_function(f, params)(*args)[1]
