"""The eager loops of Model.fit, evaluate and predict."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

import _reckon as core
from reckon import random
from reckon._framework import nest
from reckon._framework.gradients import GradientTape
from reckon._framework.refusal import refuse
from reckon._layers import values
from reckon.keras import metrics

if TYPE_CHECKING:
    from reckon._layers.model import Model

type Batch = tuple[Any, Any, Any]


def _as_arrays(given: Any) -> Any:
    if given is None:
        return None
    if nest.is_nested(given) and not (isinstance(given, list) and not hasattr(given[0], "shape")):
        return nest.rebuild(given, [_as_arrays(child) for child in nest.children(given)])
    return np.asarray(given)


def _rows(arrays: Any, chosen: Any) -> Any:
    return nest.map_structure(lambda array: None if array is None else array[chosen], arrays)


@dataclass
class Data:
    """Arrays, or anything that yields batches. With `steps`, a pass goes on where the last one ended."""

    x: Any
    y: Any = None
    weights: Any = None
    batch_size: int | None = None
    steps: int | None = None
    shuffle: bool = False
    _rest: Iterator[Batch] | None = None

    def _count(self) -> int:
        return len(nest.flatten(_as_arrays(self.x))[0])

    def _pass(self) -> Iterator[Batch]:
        if not nest.is_nested(self.x) and not hasattr(self.x, "__array__"):
            if self.y is not None or self.weights is not None:
                raise ValueError("A dataset or a generator gives its own labels and weights. Leave those out.")
            for batch in self.x:
                x, y, weights, *_ = (*batch, None, None) if isinstance(batch, tuple) else (batch, None, None)
                yield x, y, weights
            return
        arrays, order, size = (
            _as_arrays((self.x, self.y, self.weights)),
            np.arange(self._count()),
            self.batch_size or 32,
        )
        if self.shuffle:
            order = random.shuffle(order).numpy()
        for first in range(0, len(order), size):
            yield _rows(arrays, order[first : first + size])

    def __iter__(self) -> Iterator[Batch]:
        if self.steps is None:
            return self._pass()
        self._rest = self._rest or self._pass()
        if (first := next(self._rest, None)) is None:
            self._rest = self._pass()
            return itertools.islice(self._rest, self.steps)
        return itertools.chain([first], itertools.islice(self._rest, self.steps - 1))

    def split(self, held_out: float) -> tuple[Data, Data]:
        arrays, border = _as_arrays((self.x, self.y, self.weights)), int(self._count() * (1 - held_out))
        (x, y, weights), rest = _rows(arrays, slice(border)), _rows(arrays, slice(border, None))
        return replace(self, x=x, y=y, weights=weights), Data(*rest, self.batch_size)  # type: ignore[call-arg]


@dataclass
class History:
    epoch: list[int] = field(default_factory=list)
    history: dict[str, list[Any]] = field(default_factory=dict)


def _require_eager(model: Model) -> None:
    remedy = "Use tf.keras.estimator.model_to_estimator."
    if not core.executing_eagerly() or not all(variable._is_eager for variable in model.weights):
        refuse("fit, evaluate or predict for a model in a graph", remedy)
    for name in ("train_step", "test_step", "predict_step"):
        if hasattr(type(model), name):
            refuse(f"A model's own {name}", "Call it in a loop of your own.")


def run_epoch(model: Model, batches: Iterable[Batch], *, training: bool) -> dict[str, Any]:
    _require_eager(model)
    objective = model._compiled()
    for metric in objective.metrics().values():
        metric.reset_state()
    for x, y, weights in batches:
        with GradientTape(watch_accessed_variables=training) as tape:
            outputs = model(x, training=training)
            loss, parts = objective.measure(model, outputs, y, weights)
        if training:
            variables = model.trainable_weights
            model.optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        several = parts if len(nest.flatten(outputs)) > 1 else {}
        for name, value in {"loss": loss, **{f"{output}_loss": part for output, part in several.items()}}.items():
            if name not in objective.loss_means:
                objective.loss_means[name] = metrics.Mean(name)
            objective.loss_means[name].update_state(value, float(len(nest.flatten(outputs)[0])))
    return objective.results()


def describe(results: dict[str, Any]) -> str:
    return ", ".join(f"{name}: {np.round(value, 4)}" for name, value in results.items())


def listed(results: dict[str, Any]) -> Any:
    return results["loss"] if len(results) == 1 else list(results.values())


def fit(model: Model, data: Data, held_out: Data | None, epochs: range, *, is_quiet: bool) -> History:
    record = History()
    for epoch in epochs:
        results = run_epoch(model, data, training=True)
        if held_out is not None:
            results |= {f"val_{name}": x for name, x in run_epoch(model, replace(held_out), training=False).items()}
        record.epoch.append(epoch)
        for name, value in results.items():
            record.history.setdefault(name, []).append(value)
        if not is_quiet:
            print(f"Epoch {epoch + 1}/{epochs.stop}: {describe(results)}")
    return record


def predict(model: Model, data: Data) -> Any:
    _require_eager(model)
    batches = [nest.map_structure(values.get_value, model(x, training=False)) for x, _, _ in data]
    if not batches:
        raise ValueError("There is nothing to predict: the input is empty.")
    return nest.map_structure(lambda *parts: np.concatenate(parts), *batches)
