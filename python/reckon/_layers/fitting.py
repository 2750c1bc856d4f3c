"""The eager loops of Model.fit, evaluate and predict."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

import _reckon as core
from reckon import random
from reckon._framework import nest
from reckon._framework.gradients import GradientTape
from reckon._framework.refusal import refuse
from reckon._framework.tensor import convert_to_tensor
from reckon._layers import values
from reckon.keras import metrics
from reckon.keras.callbacks import Callback, History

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

    def _is_batched(self) -> bool:
        return not nest.is_nested(self.x) and not hasattr(self.x, "__array__")

    def length(self) -> int | None:
        """The number of batches in a pass, if that is known."""
        if self.steps is None and not self._is_batched():
            return -(-self._count() // (self.batch_size or 32))
        with suppress(TypeError):
            return self.steps or len(self.x)
        return None

    def _pass(self) -> Iterator[Batch]:
        if self._is_batched():
            if self.y is not None or self.weights is not None:
                raise ValueError("A dataset or a generator gives its own labels and weights. Leave those out.")
            yield from map(unpacked, self.x)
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


class Audience:
    """The callbacks of one call of fit, evaluate or predict."""

    def __init__(self, model: Model, callbacks: Any, **params: Any) -> None:
        self._callbacks = [each for each in nest.flatten(callbacks) if each is not None]
        for callback in self._callbacks:
            if not isinstance(callback, Callback):
                raise TypeError(f"A callback must be a tf.keras.callbacks.Callback, not {callback!r:.100}.")
            callback.set_model(model)
            callback.set_params(params)

    def tell(self, event: str, *args: Any) -> None:
        for callback in self._callbacks:
            getattr(callback, f"on_{event}")(*args)


def _require_eager(model: Model) -> None:
    if not core.executing_eagerly() or not all(variable._is_eager for variable in model.weights):
        refuse("fit, evaluate or predict for a model in a graph", "Use tf.keras.estimator.model_to_estimator.")


def unpacked(batch: Any) -> Batch:
    x, y, weights, *_ = (*batch, None, None) if isinstance(batch, tuple) else (batch, None, None)
    return x, y, weights


def _packed(batch: Batch) -> Any:
    """As a model's step takes it: as tensors, and without the parts that are missing."""
    x, y, weights = nest.map_structure(_as_tensor, batch)
    return (x, y, weights) if weights is not None else (x, y) if y is not None else x


def _as_tensor(leaf: Any) -> Any:
    if not isinstance(leaf, np.ndarray):
        return leaf
    return convert_to_tensor(leaf.astype(np.float32) if leaf.dtype == np.float64 else leaf)


def _plain(results: dict[str, Any]) -> dict[str, Any]:
    return {name: np.asarray(value).tolist() for name, value in results.items()}


def step(model: Model, batch: Any, *, training: bool) -> dict[str, Any]:
    (x, y, weights), objective = unpacked(batch), model._compiled()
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
    return {name: metric.result() for name, metric in objective.metrics().items()}


def run_epoch(model: Model, batches: Iterable[Batch], audience: Audience, *, training: bool) -> dict[str, Any]:
    _require_eager(model)
    model._compiled()
    model.reset_metrics()
    phase, take_step = ("train", model.train_step) if training else ("test", model.test_step)
    results = None
    for index, batch in enumerate(batches):
        audience.tell(f"{phase}_batch_begin", index, {})
        results = _plain(take_step(_packed(batch)))
        audience.tell(f"{phase}_batch_end", index, results)
        if training and model.stop_training:
            break
    if results is None:
        raise ValueError(f"There is nothing to {phase} on: the input is empty.")
    return results


def describe(results: dict[str, Any]) -> str:
    return ", ".join(f"{name}: {np.round(value, 4)}" for name, value in results.items())


def listed(results: dict[str, Any]) -> Any:
    return next(iter(results.values())) if len(results) == 1 else list(results.values())


def evaluate(model: Model, data: Iterable[Batch], audience: Audience) -> dict[str, Any]:
    audience.tell("test_begin", {})
    results = run_epoch(model, data, audience, training=False)
    audience.tell("test_end", results)
    return results


def fit(model: Model, data: Data, held_out: Data | None, epochs: range, callbacks: Any, verbose: Any) -> History:
    record, results = History(), dict[str, Any]()
    audience = Audience(model, [callbacks, record], verbose=verbose, epochs=epochs.stop, steps=data.length())
    model.stop_training, model.history = False, record
    audience.tell("train_begin", {})
    for epoch in epochs:
        audience.tell("epoch_begin", epoch, {})
        results = run_epoch(model, data, audience, training=True)
        if held_out is not None:
            results = results | {f"val_{name}": x for name, x in evaluate(model, replace(held_out), audience).items()}
        audience.tell("epoch_end", epoch, dict(results))
        if verbose:
            print(f"Epoch {epoch + 1}/{epochs.stop}: {describe(results)}")
        if model.stop_training:
            break
    audience.tell("train_end", results)
    return record


def predict(model: Model, data: Data, audience: Audience) -> Any:
    _require_eager(model)
    audience.tell("predict_begin", {})
    batches = []
    for index, batch in enumerate(data):
        audience.tell("predict_batch_begin", index, {})
        batches.append(nest.map_structure(values.get_value, model.predict_step(_packed(batch))))
        audience.tell("predict_batch_end", index, {"outputs": batches[-1]})
    if not batches:
        raise ValueError("There is nothing to predict: the input is empty.")
    audience.tell("predict_end", {})
    return nest.map_structure(lambda *parts: np.concatenate(parts), *batches)
