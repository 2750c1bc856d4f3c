"""The gradient functions and the metrics of tf.contrib.eager."""

from collections.abc import Callable, Sequence
from typing import Any

from reckon import cast, equal
from reckon._framework.gradients import GradientTape
from reckon._framework.tensor import convert_to_tensor
from reckon.keras import metrics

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


class Mean(metrics.Mean):
    """A call gives back its arguments, not the result."""

    def __init__(self, name: str | None = None, dtype: Any = "float64") -> None:
        super().__init__(name or type(self).__name__, dtype)

    def __call__(self, values: Any, weights: Any = None) -> Any:
        self.update_state(values, weights)
        return values if weights is None else (values, weights)

    def init_variables(self) -> None:
        self.reset_state()


class Accuracy(Mean):
    def __call__(self, labels: Any, predictions: Any, weights: Any = None) -> Any:  # type: ignore[override]
        self.update_state(cast(equal(labels, predictions), self.dtype), weights)
        return (labels, predictions) if weights is None else (labels, predictions, weights)
