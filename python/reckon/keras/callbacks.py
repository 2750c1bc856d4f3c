"""tf.keras.callbacks, for Model.fit. An Estimator takes hooks instead."""

import inspect
import math
import os
from collections.abc import Callable
from typing import Any

from reckon._framework.log import logger
from reckon._framework.namespace import namespace
from reckon._framework.refusal import refuse_if_set

__all__ = [
    "Callback",
    "EarlyStopping",
    "History",
    "LambdaCallback",
    "LearningRateScheduler",
    "ModelCheckpoint",
    "ReduceLROnPlateau",
    "TerminateOnNaN",
]

type Logs = dict[str, Any]


class Callback:
    """A subclass overrides the `on_` methods that it needs."""

    model: Any = None
    params: Any = None

    def set_model(self, model: Any) -> None:
        self.model = model

    def set_params(self, params: Logs) -> None:
        self.params = params

    def on_train_begin(self, logs: Any = None) -> None: ...
    def on_train_end(self, logs: Any = None) -> None: ...
    def on_test_begin(self, logs: Any = None) -> None: ...
    def on_test_end(self, logs: Any = None) -> None: ...
    def on_predict_begin(self, logs: Any = None) -> None: ...
    def on_predict_end(self, logs: Any = None) -> None: ...
    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None: ...
    def on_epoch_end(self, epoch: int, logs: Any = None) -> None: ...
    def on_batch_begin(self, batch: int, logs: Any = None) -> None: ...
    def on_batch_end(self, batch: int, logs: Any = None) -> None: ...
    def on_test_batch_begin(self, batch: int, logs: Any = None) -> None: ...
    def on_test_batch_end(self, batch: int, logs: Any = None) -> None: ...
    def on_predict_batch_begin(self, batch: int, logs: Any = None) -> None: ...
    def on_predict_batch_end(self, batch: int, logs: Any = None) -> None: ...

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self.on_batch_begin(batch, logs)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.on_batch_end(batch, logs)


class History(Callback):
    def __init__(self) -> None:
        self.epoch: list[int] = []
        self.history: dict[str, list[Any]] = {}

    def on_train_begin(self, logs: Any = None) -> None:
        self.epoch = []

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.epoch.append(epoch)
        for name, value in (logs or {}).items():
            self.history.setdefault(name, []).append(value)


class LambdaCallback(Callback):
    def __init__(
        self,
        on_epoch_begin: Any = None,
        on_epoch_end: Any = None,
        on_batch_begin: Any = None,
        on_batch_end: Any = None,
        on_train_begin: Any = None,
        on_train_end: Any = None,
        **kwargs: Any,
    ) -> None:
        given = {name: function for name, function in locals().items() if name.startswith("on_") and function}
        vars(self).update(kwargs | given)


class TerminateOnNaN(Callback):
    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        if not math.isfinite(loss := logs.get("loss", 0)):
            print(f"Batch {batch}: the loss is {loss}, so training ends.")
            self.model.stop_training = True


class LearningRateScheduler(Callback):
    """`schedule` takes the epoch and the rate so far, or only the epoch."""

    def __init__(self, schedule: Callable[..., Any], verbose: int = 0) -> None:
        self.schedule, self.verbose = schedule, verbose

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        takes_rate = len(inspect.signature(self.schedule).parameters) > 1
        rate = self.schedule(epoch, float(_rate_of(self.model))) if takes_rate else self.schedule(epoch)
        self.model.optimizer.learning_rate = float(rate)
        if self.verbose:
            print(f"Epoch {epoch + 1}: the learning rate is {float(rate)}.")

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        logs["lr"] = _rate_of(self.model)


def _rate_of(model: Any) -> Any:
    if callable(rate := model.optimizer.learning_rate):
        raise TypeError("A callback cannot set a learning rate that is a schedule. Give the optimizer a number.")
    return rate.numpy()


class _Monitor(Callback):
    """Follows one of an epoch's results."""

    def __init__(self, monitor: str, mode: str, min_delta: float, verbose: int) -> None:
        if mode not in ("auto", "min", "max"):
            raise ValueError(f'mode is {mode!r}; it must be "auto", "min" or "max".')
        self.monitor, self.min_delta, self.verbose = monitor, abs(min_delta), verbose
        self._sign = 1 if mode == "max" or (mode == "auto" and self._rises(monitor)) else -1
        self._start()

    @staticmethod
    def _rises(monitor: str) -> bool:
        return "acc" in monitor

    def _start(self) -> None:
        self.best, self.wait = -self._sign * math.inf, 0

    def _beats(self, value: float, other: float) -> bool:
        return self._sign * value - self.min_delta > self._sign * other

    def _value_in(self, logs: Logs) -> Any:
        if self.monitor not in logs:
            logger.warning("%s follows %r, and there are only %s.", type(self).__name__, self.monitor, list(logs))
        return logs.get(self.monitor)

    def _say(self, epoch: int, news: str) -> None:
        if self.verbose:
            print(f"Epoch {epoch + 1}: {news}.")


class EarlyStopping(_Monitor):
    def __init__(
        self,
        monitor: str = "val_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: int = 0,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
        start_from_epoch: int = 0,
    ) -> None:
        super().__init__(monitor, mode, min_delta, verbose)
        self.patience, self.baseline = patience, baseline
        self.restore_best_weights, self.start_from_epoch = restore_best_weights, start_from_epoch

    @staticmethod
    def _rises(monitor: str) -> bool:
        return monitor.endswith(("acc", "accuracy", "auc"))

    def _start(self) -> None:
        super()._start()
        self.stopped_epoch = self.best_epoch = 0
        self.best_weights: Any = None

    def on_train_begin(self, logs: Any = None) -> None:
        self._start()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if (value := self._value_in(logs)) is None or epoch < self.start_from_epoch:
            return
        is_best = self._beats(value, self.best)
        if self.restore_best_weights and (is_best or self.best_weights is None):
            self.best_weights = self.model.get_weights()
        self.wait += 1
        if is_best:
            self.best, self.best_epoch = value, epoch
            if self.baseline is None or self._beats(value, self.baseline):
                self.wait = 0
        elif self.wait >= self.patience and epoch > 0:
            self.stopped_epoch, self.model.stop_training = epoch, True
            self._say(epoch, "early stopping")
            if self.restore_best_weights:
                self.model.set_weights(self.best_weights)


class ReduceLROnPlateau(_Monitor):
    def __init__(
        self,
        monitor: str = "val_loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: int = 0,
        mode: str = "auto",
        min_delta: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0,
    ) -> None:
        if factor >= 1:
            raise ValueError(f"factor is {factor}; it must be below 1.")
        super().__init__(monitor, mode, min_delta, verbose)
        self.factor, self.patience, self.cooldown, self.min_lr = factor, patience, cooldown, min_lr
        self.cooldown_counter = 0

    def on_train_begin(self, logs: Any = None) -> None:
        self._start()
        self.cooldown_counter = 0

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        rate = logs["lr"] = _rate_of(self.model)
        if (value := self._value_in(logs)) is None:
            return
        if self.cooldown_counter:
            self.cooldown_counter, self.wait = self.cooldown_counter - 1, 0
        if self._beats(value, self.best):
            self.best, self.wait = value, 0
        elif not self.cooldown_counter:
            self.wait += 1
            if self.wait >= self.patience and rate > rate.dtype.type(self.min_lr):
                self.model.optimizer.learning_rate = lower = max(float(rate) * self.factor, self.min_lr)
                self.cooldown_counter, self.wait = self.cooldown, 0
                self._say(epoch, f"the learning rate falls to {lower}")


class ModelCheckpoint(_Monitor):
    """`filepath` may have fields for the epoch and its results."""

    def __init__(
        self,
        filepath: Any,
        monitor: str = "val_loss",
        verbose: int = 0,
        save_best_only: bool = False,
        save_weights_only: bool = False,
        mode: str = "auto",
        save_freq: Any = "epoch",
    ) -> None:
        remedy = "It saves only with save_weights_only=True, after each epoch."
        refuse_if_set(
            "ModelCheckpoint", remedy, save_weights_only=not save_weights_only, save_freq=save_freq != "epoch"
        )
        super().__init__(monitor, mode, 0, verbose)
        self.filepath, self.save_best_only = os.fsdecode(filepath), save_best_only

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self.save_best_only:
            if (value := self._value_in(logs)) is None or not self._beats(value, self.best):
                return
            self.best = value
        self.model.save_weights(path := self.filepath.format(epoch=epoch + 1, **logs))
        self._say(epoch, f"saved {path}")


namespace(__name__)
