"""The ready-made models of sequences."""

from collections.abc import Callable, Sequence
from typing import Any

import reckon as tf
from reckon._estimator.calling import PathLike
from reckon._estimator.estimator import Estimator
from reckon._estimator.head import Head
from reckon._estimator.heads import MEAN_OF_BATCH, classifier_head
from reckon._estimator.models import Columns
from reckon._estimator.networks import listed
from reckon._estimator.run_config import RunConfig
from reckon._estimator.spec import EstimatorSpec, ModeKeys
from reckon._framework.graph import name_scope
from reckon._framework.refusal import refuse_if_set

RATE, CLIP_NORM = 0.05, 5.0
CELLS = {"simple_rnn": "SimpleRNNCell", "lstm": "LSTMCell", "gru": "GRUCell"}


def _cells(units: Sequence[int] | int, cell_type: Any) -> Any:
    from reckon.keras import layers

    kind = getattr(layers, CELLS[cell_type]) if cell_type in CELLS else cell_type
    if not callable(kind):
        raise ValueError(f"cell_type is {cell_type!r}; it must be a class of cells, or one of {', '.join(CELLS)}.")
    cells = [kind(units=size) for size in ([units] if isinstance(units, int) else units)]
    return cells if len(cells) > 1 else cells[0]


def _logits(features: Any, sequences: list[Any], context: list[Any], cells: Any, units: int, training: bool) -> Any:
    from reckon.keras import experimental, layers

    with name_scope(None):  # TensorFlow has these variables outside the model's scope.
        steps, lengths = experimental.SequenceFeatures(sequences)(features)
    if context:
        constant = layers.DenseFeatures(context)(features)[:, None, :]
        steps = tf.concat([steps, constant + tf.zeros_like(steps[:, :, :1])], 2)
    last = layers.RNN(cells)(steps, mask=tf.sequence_mask(lengths, tf.shape(steps)[1]), training=training)
    return layers.Dense(units, name="logits")(last)


def _optimizer(given: Any) -> Any:
    from reckon._training.library import optimizer_instance
    from reckon.compat.v1 import train

    optimizer = optimizer_instance(given, RATE)
    if hasattr(optimizer, "get_config"):
        clipping = {"clipnorm": CLIP_NORM} if isinstance(given, str) else {}
        optimizer = type(optimizer).from_config(optimizer.get_config() | clipping)
        optimizer.iterations = train.get_or_create_global_step()
    return optimizer


class RNNEstimator(Estimator):
    def __init__(
        self,
        head: Head,
        sequence_feature_columns: Columns,
        context_feature_columns: Columns | None = None,
        units: Sequence[int] | int | None = None,
        cell_type: Any = None,
        rnn_cell_fn: Callable[[], Any] | None = None,
        return_sequences: bool = False,
        model_dir: PathLike | None = None,
        optimizer: Any = "Adagrad",
        config: RunConfig | None = None,
    ) -> None:
        refuse_if_set(
            type(self).__name__, "Write a model_fn with a loss for each step.", return_sequences=return_sequences
        )
        if bool(rnn_cell_fn) == bool(units) or (rnn_cell_fn and cell_type):
            raise ValueError(f"{type(self).__name__} needs either rnn_cell_fn, or units and perhaps cell_type.")
        columns = listed(sequence_feature_columns), listed(context_feature_columns)

        def model_fn(features: Any, labels: Any, mode: str) -> EstimatorSpec:
            training = mode == ModeKeys.TRAIN
            with tf.name_scope("rnn_model"):
                cells = rnn_cell_fn() if rnn_cell_fn else _cells(units or (), cell_type or "simple_rnn")
                logits = _logits(features, *columns, cells, head.logits_dimension, training)
            return head.create_estimator_spec(
                features, mode, logits, labels, _optimizer(optimizer) if training else None
            )

        super().__init__(model_fn, model_dir, config)


class RNNClassifier(RNNEstimator):
    """`sequence_mask` matters only with `return_sequences`."""

    def __init__(
        self,
        sequence_feature_columns: Columns,
        context_feature_columns: Columns | None = None,
        units: Sequence[int] | int | None = None,
        cell_type: Any = None,
        rnn_cell_fn: Callable[[], Any] | None = None,
        return_sequences: bool = False,
        model_dir: PathLike | None = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        optimizer: Any = "Adagrad",
        loss_reduction: str = MEAN_OF_BATCH,
        sequence_mask: str = "sequence_mask",
        config: RunConfig | None = None,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction, v1=False)
        network = sequence_feature_columns, context_feature_columns, units, cell_type, rnn_cell_fn, return_sequences
        super().__init__(head, *network, model_dir, optimizer, config)
