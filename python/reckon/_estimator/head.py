"""A head is the top of a model: what turns logits into predictions, a loss and metrics."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

import _reckon as core
from reckon._estimator.outputs import output_from_library
from reckon._estimator.spec import EstimatorSpec, ModeKeys
from reckon._framework.effects import as_effects, as_result
from reckon._framework.graph import name_scope
from reckon._framework.refusal import refuse
from reckon._framework.structure import encode, from_library, with_lists_as_tensors
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._framework.variables import trainable_variables
from reckon._training.library import from_library_metrics, to_library_metrics


def encoded(tensors: Any) -> Any:
    return encode(with_lists_as_tensors(tensors), as_rows=True)


def _minimize(optimizer: Any, loss: Tensor, variables: Any) -> Any:
    """As in TensorFlow, a Keras optimizer counts in the global step only if that is its `iterations`."""
    from reckon.compat.v1 import train

    if hasattr(optimizer, "get_updates"):
        with name_scope("training/"):
            return optimizer.get_updates(loss, trainable_variables() if variables is None else variables)
    return optimizer.minimize(loss, global_step=train.get_global_step(), var_list=variables)


class Head:
    """A subclass gives it `name`, `logits_dimension`, `loss`, `predictions`, `metrics` and `update_metrics`."""

    name: Any
    logits_dimension: Any
    loss_reduction: Any
    _summarizes_losses = False  # Whether the library's head does.

    def loss(
        self, labels: Any, logits: Any, features: Any = None, mode: str | None = None, regularization_losses: Any = None
    ) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method `loss`.")

    def predictions(self, logits: Any, keys: Sequence[Any] | None = None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method `predictions`.")

    def metrics(self, regularization_losses: Any = None) -> dict[str, Any]:
        return {}

    def update_metrics(
        self, eval_metrics: Any, features: Any, logits: Any, labels: Any, regularization_losses: Any = None
    ) -> Any:
        return eval_metrics

    def create_estimator_spec(
        self,
        features: Any,
        mode: str,
        logits: Any,
        labels: Any = None,
        optimizer: Any = None,
        trainable_variables: Any = None,
        train_op_fn: Callable[[Tensor], Any] | None = None,
        update_ops: Any = None,
        regularization_losses: Iterable[Any] | None = None,
    ) -> EstimatorSpec:
        if mode == ModeKeys.TRAIN and (optimizer is None) == (train_op_fn is None):
            raise ValueError("To train, create_estimator_spec needs either an optimizer or a train_op_fn.")

        def step(loss: Tensor) -> Tensor:
            return core.group(
                as_effects(train_op_fn(loss) if train_op_fn else _minimize(optimizer, loss, trainable_variables))
            )

        spec = self._to_library(features, mode).create_estimator_spec(
            {} if mode == ModeKeys.PREDICT else self._weights_in(features),
            core.Mode[mode],
            encoded(logits),
            encoded(labels),
            step,
            None if update_ops is None else as_effects(update_ops),
            [convert_to_tensor(each) for each in regularization_losses or ()],
        )
        if mode == ModeKeys.TRAIN and self.name and not self._summarizes_losses:
            self._summarize("loss", spec.loss)
        return EstimatorSpec(
            mode,
            self._decode_predictions(spec.predictions),
            spec.loss,
            as_result(spec.train_op) if mode == ModeKeys.TRAIN else None,
            from_library_metrics(spec.eval_metric_ops),
            {key: output_from_library(output) for key, output in spec.export_outputs.items()} or None,
        )

    def _summarize(self, key: str, value: Tensor | None) -> None:
        from reckon.compat.v1 import summary

        with name_scope(None):
            summary.scalar(f"{key}/{self.name}" if self.name else key, value)

    def _weights_in(self, features: Any) -> dict[str, Any]:
        """The features that the library's head reads."""
        return {}

    def _decode_predictions(self, predictions: Any) -> Any:
        return predictions

    def _to_library(self, features: Any, mode: str | None, exporting: core.Head | None = None) -> core.Head:
        def loss(labels: Any, logits: Any) -> Tensor:
            return convert_to_tensor(self.loss(from_library(labels), logits, features, mode))

        def metrics(labels: Any, logits: Any) -> Any:
            return to_library_metrics(self.update_metrics(self.metrics(), features, logits, from_library(labels)))

        dimension, name = int(self.logits_dimension), self.name or ""
        return core.Head.of(dimension, name, lambda logits: encoded(self.predictions(logits)), loss, metrics, exporting)


class LibraryHead(Head):
    """Its metrics come into being in `update_metrics`, as pairs of a value and an update op."""

    def __init__(
        self, make: Callable[[Any, str | None], core.Head], weight_column: Any, loss_reduction: str | None
    ) -> None:
        """`make` takes the features and the mode, which a user's functions may need."""
        self._make, self._weight_column, self._loss_reduction = make, weight_column, loss_reduction
        self._plain = make(None, None)

    @property
    def name(self) -> str | None:
        return self._plain.name or None

    @property
    def logits_dimension(self) -> int:
        return self._plain.logits_dimension

    @property
    def loss_reduction(self) -> str | None:
        return self._loss_reduction

    def loss(
        self, labels: Any, logits: Any, features: Any = None, mode: str | None = None, regularization_losses: Any = None
    ) -> Any:
        loss = self._make(features, mode).loss(encoded(labels), encoded(logits), self._weights_in(features))
        return sum(regularization_losses or (), loss)

    def predictions(self, logits: Any, keys: Sequence[Any] | None = None) -> Any:
        every = self._decode_predictions(self._plain.predictions(encoded(logits)))
        if unknown := [key for key in keys or () if key not in every]:
            raise ValueError(f"The head has no prediction {unknown[0]!r}. It has {list(every)}.")
        return every if keys is None else {key: every[key] for key in keys}

    def update_metrics(
        self, eval_metrics: Any, features: Any, logits: Any, labels: Any, regularization_losses: Any = None
    ) -> Any:
        from reckon.compat.v1 import add_n, metrics

        if core.executing_eagerly():
            refuse("A head's metrics outside a graph", "Use tf.keras.metrics, or Estimator.evaluate.")
        made = self._make(features, ModeKeys.EVAL).metrics(encoded(labels), encoded(logits), self._weights_in(features))
        eval_metrics.update(from_library_metrics(made))
        if regularization_losses:
            key = "/".join(filter(None, ["regularization_loss", self.name]))
            eval_metrics[key] = metrics.mean(add_n(regularization_losses))
        return eval_metrics

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _weights_in(self, features: Any) -> dict[str, Any]:
        key = getattr(self._weight_column, "key", self._weight_column)
        if key is None:
            return {}
        if not isinstance(features, Mapping) or key not in features:
            raise ValueError(f"The weight column {key!r} is not among the features.")
        return {key: encoded(features[key])}

    def _to_library(self, features: Any, mode: str | None, exporting: core.Head | None = None) -> core.Head:
        methods = "loss", "predictions", "metrics", "update_metrics"
        if all(getattr(type(self), name) is getattr(LibraryHead, name) for name in methods):
            return self._make(features, mode)
        return super()._to_library(features, mode, self._plain)
