"""What `compile` was told: a loss and metrics for each of a model's outputs."""

from collections.abc import Mapping
from typing import Any

import _reckon as core
from reckon._framework import nest
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._nn.activations import as_scalar
from reckon.keras import losses, metrics


def named_outputs(model: Any, outputs: Any) -> dict[str, Tensor]:
    """A dict's keys name the outputs of a subclass. A functional model's are named after their layers."""
    flat = nest.flatten(outputs)
    own = sorted(outputs) if isinstance(outputs, Mapping) else [f"output_{i + 1}" for i in range(len(flat))]
    return dict(zip(model.output_names or own, flat, strict=True))


def _for_each(given: Any, names: list[str], keys: list[str], what: str) -> list[Any]:
    """From one for all outputs, a list with one for each, or a dict by their names or keys."""
    if isinstance(given, Mapping):
        if not set(given) & {*names, *keys}:
            raise KeyError(f"The model's outputs are {names}, and the {what} are for {list(given)}.")
        return [given.get(key, given.get(name)) for name, key in zip(names, keys, strict=True)]
    if not isinstance(given, list | tuple):
        return [given] * len(names)
    if len(given) != len(names):
        raise ValueError(f"The model has the outputs {names}, and there are {len(given)} {what}.")
    return list(given)


def _as_loss(given: Any) -> Any:
    loss = losses.get(given)
    if loss is None or isinstance(loss, losses.Loss):
        return loss

    class Wrapped(losses.Loss):
        def call(self, y_true: Any, y_pred: Any) -> Any:
            return loss(y_true, y_pred)

    return Wrapped()


def _as_metric(given: Any, prefix: str, labels: Tensor, output: Tensor) -> Any:
    """A new one. What "accuracy" means depends on the shapes."""
    name = given if isinstance(given, str) else None
    if name in ("accuracy", "acc", "crossentropy", "ce"):
        is_sparse = labels.ndim != output.ndim or labels.shape[-1] == 1
        kind = "binary" if output.shape[-1] == 1 else "sparse_categorical" if is_sparse else "categorical"
        given = f"{kind}_{'accuracy' if name.startswith('acc') else 'crossentropy'}"
    metric: Any = metrics.get(given)
    if isinstance(metric, metrics.Metric):
        return type(metric).from_config(metric.get_config() | {"name": prefix + metric.name})
    return metrics.MeanMetricWrapper(metric, name=prefix + (name or getattr(metric, "name", None) or metric.__name__))


def _like(given: Any, output: Tensor) -> Any:
    if given is None:
        return None
    x = convert_to_tensor(given)
    x = core.cast(x, output.dtype.core) if x.dtype.is_numeric or x.dtype.is_bool else x
    return core.expand_dims(x, -1) if x.ndim == 1 and (output.ndim or 0) > 1 else x


class Objective:
    def __init__(self, loss: Any, loss_weights: Any, plain_metrics: Any, weighted_metrics: Any) -> None:
        self._settings = loss, loss_weights, plain_metrics, weighted_metrics
        self.loss_means: dict[str, Any] = {}
        self._metrics: dict[str, list[tuple[Any, bool]]] = {}

    def anew(self) -> "Objective":
        """Without the metrics' totals, which belong to one graph."""
        return Objective(*self._settings)

    def _pair_up(self, model: Any, outputs: Any, labels: Any, weights: Any) -> list[tuple[str, Tensor, Any, Any]]:
        by_name = named_outputs(model, outputs)
        self._names = list(by_name)
        self._keys = sorted(outputs) if isinstance(outputs, Mapping) else self._names
        each = zip(
            by_name.items(), self._spread(labels, "labels"), self._spread(weights, "sample weights"), strict=True
        )
        return [
            (name, y, _like(truth, y), None if weight is None else as_scalar(weight, y))
            for (name, y), truth, weight in each
        ]

    def _spread(self, given: Any, what: str) -> list[Any]:
        return _for_each(given, self._names, self._keys, what)

    def measure(
        self, model: Any, outputs: Any, labels: Any, weights: Any, *, with_metrics: bool = True
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """The total loss, and that of each output. Adds the batch to the metrics."""
        pairs = self._pair_up(model, outputs, labels, weights)
        functions, factors = self._spread(self._settings[0], "losses"), self._spread(self._settings[1], "loss weights")
        parts, terms = {}, []
        for index, (name, output, truth, weight) in enumerate(pairs):
            if functions[index] is None:
                continue
            if truth is None:
                raise ValueError(f"The output {name!r} has a loss, and there are no labels for it.")
            parts[name] = _as_loss(functions[index])(truth, output, weight)
            terms.append(parts[name] * (1 if factors[index] is None else factors[index]))
            for metric, is_weighted in self._metrics_of(index, truth, output) if with_metrics else []:
                metric.update_state(truth, output, sample_weight=weight if is_weighted else None)
        terms += model.losses
        if not terms:
            raise ValueError(f"{model.name} has no loss. Give one to compile().")
        return core.add_n([core.cast(core.reduce_mean(term, [], False), terms[0].dtype.core) for term in terms]), parts

    def _metrics_of(self, index: int, labels: Tensor, output: Tensor) -> list[tuple[Any, bool]]:
        name = self._names[index]
        if name not in self._metrics:
            made = self._metrics[name] = []
            prefix = f"{name}_" if len(self._names) > 1 else ""
            for given, is_weighted in zip(self._settings[2:], (False, True), strict=True):
                is_for_each = isinstance(given, Mapping) or (nest.is_nested(given) and any(map(nest.is_nested, given)))
                for each in filter(None, nest.flatten(self._spread(given, "metrics")[index] if is_for_each else given)):
                    metric = _as_metric(each, prefix, labels, output)
                    if is_weighted and any(metric.name == other.name for other, _ in made):
                        metric = _as_metric(each, prefix + "weighted_", labels, output)
                    made.append((metric, is_weighted))
        return self._metrics[name]

    def metrics(self) -> dict[str, Any]:
        return self.loss_means | {metric.name: metric for each in self._metrics.values() for metric, _ in each}

    def results(self) -> dict[str, Any]:
        return {name: metric.result().numpy().tolist() for name, metric in self.metrics().items()}
