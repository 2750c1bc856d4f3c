"""tf.keras.metrics.Metric."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any, Self

import _reckon as core
import reckon as tf
from reckon._framework.effects import control_dependencies, group
from reckon._framework.graph import GraphKeys, name_prefix
from reckon._framework.nest import flatten
from reckon._framework.tensor import Operation
from reckon._framework.variable_scope import initial_value
from reckon._framework.variables import Variable


def _keeping_updates(update_state: Callable[..., Any]) -> Callable[..., Any]:
    """In a graph it gives one op for all the writes that `update_state` makes, whether or not that returns them."""

    @functools.wraps(update_state)
    def update(self: "Metric", *args: Any, **kwargs: Any) -> Operation | None:
        if core.executing_eagerly():
            update_state(self, *args, **kwargs)
            return None
        graph = core.outermost_graph()
        before = len(graph.operations())
        returned = update_state(self, *args, **kwargs)
        writes = [each for each in graph.operations()[before:] if each._handle.dtype is core.DType.void]
        self.updates.append(group(returned, list(map(Operation, writes))))
        return self.updates[-1]

    return update


class Metric:
    """A subclass makes its totals with `add_weight`, and defines `update_state` and `result`."""

    def __init__(self, name: str | None = None, dtype: Any = None) -> None:
        self.name = name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(self).__name__).lower()
        self.dtype = self._dtype = tf.as_dtype(dtype or tf.float32).name
        self.updates: list[Operation | None] = []
        self._weights: list[Variable] = []

    def __init_subclass__(cls) -> None:
        if "update_state" in vars(cls):
            cls.update_state = _keeping_updates(cls.update_state)  # type: ignore[method-assign]

    def update_state(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define update_state.")

    def result(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define result.")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with control_dependencies([self.update_state(*args, **kwargs)]):
            return self.result()

    def add_weight(
        self,
        name: str,
        shape: Any = (),
        aggregation: object = None,
        synchronization: object = None,
        initializer: Any = None,
        dtype: Any = None,
    ) -> Variable:
        """Replicas share one variable, so `aggregation` and `synchronization` change nothing."""
        from reckon.keras import initializers

        start = initializers.get(initializer), tf.TensorShape(shape), tf.as_dtype(dtype or self.dtype)
        keys = [GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES]
        self._weights.append(
            Variable(lambda: initial_value(*start), False, collections=keys, name=f"{name_prefix()}{name}/")
        )
        return self._weights[-1]

    @property
    def variables(self) -> list[Variable]:
        held = flatten(list(vars(self).values()))
        inner = [variable for each in held if isinstance(each, Metric) for variable in each.variables]
        own = [each for each in held if isinstance(each, Variable)]
        return list({id(variable): variable for variable in (*self._weights, *own, *inner)}.values())

    weights = non_trainable_weights = variables

    def reset_state(self) -> None:
        if type(self).reset_states is not Metric.reset_states:
            self.reset_states()
        else:
            self._zero()

    def reset_states(self) -> None:
        if type(self).reset_states is Metric.reset_states:
            self.reset_state()
        else:
            self._zero()

    def _zero(self) -> None:
        for variable in self.variables:
            if core.executing_eagerly():
                variable.assign(tf.zeros_like(variable))
            else:
                with core.eager_scope():
                    variable.load(tf.zeros(variable.shape, variable.dtype))

    def merge_state(self, metrics: list["Metric"]) -> list[Any]:
        pairs = [pair for metric in metrics for pair in zip(self.variables, metric.variables, strict=True)]
        return [own.assign_add(other) for own, other in pairs]

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments that are attributes too."""
        known = vars(self) | vars(self).get("_fn_kwargs", {})
        return {key: known[key] for key in inspect.signature(type(self)).parameters if key in known}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**config)

    def _trackable_children(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("updates", "_weights")}
