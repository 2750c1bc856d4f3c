"""What a model function returns."""

from collections import namedtuple
from collections.abc import Mapping
from typing import Any, Self

from reckon._estimator.hook import checked_hooks
from reckon._estimator.outputs import with_default_signature
from reckon._estimator.scaffold import Scaffold
from reckon._framework.tensor import Operation, convert_to_tensor, is_dense


class ModeKeys:
    TRAIN = "train"
    EVAL = "eval"
    PREDICT = "infer"


def _checked_loss(loss: Any) -> Any:
    if not is_dense(loss):
        raise TypeError(f"The loss must be a tensor, not {loss!r:.100}.")
    if loss.shape.num_elements() not in (None, 1):
        raise ValueError(f"The loss must be one number, and has shape {loss.shape}. Reduce it, as with tf.reduce_mean.")
    return convert_to_tensor(loss)


def _check_predictions(predictions: Any) -> None:
    for value in predictions.values() if isinstance(predictions, Mapping) else [predictions]:
        if not is_dense(value) and not hasattr(value, "_encode"):
            raise TypeError(f"The predictions must be a tensor or a dict of tensors, and there is {value!r:.100}.")


def checked_metrics(metrics: Any) -> dict[str, Any]:
    if not isinstance(metrics, Mapping):
        raise TypeError(f"The metrics must be a dict by their names, not {metrics!r:.100}.")
    for name, metric in metrics.items():
        if not hasattr(metric, "update_state") and not (isinstance(metric, tuple) and len(metric) == 2):
            raise TypeError(
                f"The metric {name!r} must be a Keras metric or a pair (value, update_op), not {metric!r:.100}. "
                "Wrap a plain tensor in tf.compat.v1.metrics.mean."
            )
    return dict(metrics)


class EstimatorSpec(
    namedtuple(
        "EstimatorSpec",
        "mode predictions loss train_op eval_metric_ops export_outputs training_chief_hooks training_hooks scaffold "
        "evaluation_hooks prediction_hooks",
    )
):
    """It needs only the fields of its mode."""

    __slots__ = ()

    def __new__(
        cls,
        mode: str,
        predictions: Any = None,
        loss: Any = None,
        train_op: Any = None,
        eval_metric_ops: Any = None,
        export_outputs: Any = None,
        training_chief_hooks: Any = None,
        training_hooks: Any = None,
        scaffold: Scaffold | None = None,
        evaluation_hooks: Any = None,
        prediction_hooks: Any = None,
    ) -> Self:
        needs = {
            ModeKeys.TRAIN: {"train_op": train_op, "loss": loss},
            ModeKeys.EVAL: {"loss": loss},
            ModeKeys.PREDICT: {"predictions": predictions},
        }
        for name, value in needs.get(mode, {}).items():
            if value is None:
                raise ValueError(f"Missing {name}: an EstimatorSpec needs it in the mode {mode!r}.")
        if train_op is not None and not isinstance(train_op, Operation) and not is_dense(train_op):
            raise TypeError(
                f"The train_op must be an op or a tensor, not {train_op!r:.100}. Join several with tf.group."
            )
        if scaffold is not None and not isinstance(scaffold, Scaffold):
            raise TypeError(f"The scaffold must be a tf.train.Scaffold, not {scaffold!r:.100}.")
        if predictions is not None:
            _check_predictions(predictions)
        return super().__new__(
            cls,
            mode,
            {} if predictions is None else predictions,
            None if loss is None else _checked_loss(loss),
            train_op,
            {} if eval_metric_ops is None else checked_metrics(eval_metric_ops),
            with_default_signature(export_outputs, predictions) if mode == ModeKeys.PREDICT else export_outputs,
            checked_hooks(training_chief_hooks),
            checked_hooks(training_hooks),
            scaffold or Scaffold(),
            checked_hooks(evaluation_hooks),
            checked_hooks(prediction_hooks),
        )

    def _replace(self, **changes: Any) -> Self:
        if changes.get("mode", self.mode) != self.mode:
            raise ValueError("The mode of an EstimatorSpec cannot be replaced. Make a new one.")
        return type(self)(**self._asdict() | changes)
