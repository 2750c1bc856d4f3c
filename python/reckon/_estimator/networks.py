"""The ready-made models without their heads."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import _reckon as core
from reckon._columns.library import features_for_columns, to_library_columns
from reckon._estimator.calling import Function, call_by_names
from reckon._estimator.head import Head, LibraryHead, encoded
from reckon._estimator.heads import MultiHead, RegressionHead
from reckon._estimator.spec import EstimatorSpec
from reckon._framework import graph
from reckon._framework.tensor import Tensor, convert_to_tensor, named
from reckon._framework.variable_scope import library_scope
from reckon._training.library import to_library_optimizer
from reckon.nn import relu

LINEAR_RATE, DNN_RATE_V1, BASELINE_RATE = 0.2, 0.05, 0.3
COMBINED_LINEAR_RATE, COMBINED_DNN_RATE = 0.005, 0.001


def listed(items: Iterable[Any] | None) -> list[Any]:
    return [] if items is None else list(items)


@dataclass
class Linear:
    columns: list[Any]
    optimizer: Any = "Ftrl"
    combiner: str = "sum"

    def options(self, rate: float, *, v1: bool) -> core.LinearOptions:
        if self.combiner not in core.Combiner.__members__:
            raise ValueError(f'sparse_combiner is {self.combiner!r}; it must be "sum", "mean" or "sqrtn".')
        options = core.LinearOptions()
        options.feature_columns, options.sparse_combiner = (
            to_library_columns(self.columns),
            core.Combiner[self.combiner],
        )
        options.optimizer = to_library_optimizer(self.optimizer or "Ftrl", rate, v1=v1)
        return options

    def capped(self, rate: float) -> float:
        return min(rate, 1 / math.sqrt(max(len(self.columns), 1)))

    def build(self, features: Any, mode: core.Mode, units: int, *, v1: bool) -> core.Network:
        rate = self.capped(LINEAR_RATE) if self.optimizer is None else LINEAR_RATE
        return self.options(rate, v1=v1).build(features_for_columns(features), mode, units)


@dataclass
class Deep:
    hidden_units: list[int]
    columns: list[Any]
    optimizer: Any = "Adagrad"
    activation: Any = relu
    dropout: float | None = None
    batch_norm: bool = False

    def options(self, rate: float | None, *, v1: bool) -> core.DNNOptions:
        options = core.DNNOptions()
        options.hidden_units = [int(units) for units in self.hidden_units]
        options.feature_columns = to_library_columns(self.columns)
        options.optimizer = to_library_optimizer(self.optimizer, rate, v1=v1)
        options.dropout, options.batch_norm = float(self.dropout or 0), bool(self.batch_norm)
        if self.activation is not relu:
            from reckon.keras import activations

            function = activations.get(self.activation)
            options.activation_fn = lambda x: convert_to_tensor(function(x))
        return options

    def build(self, features: Any, mode: core.Mode, units: int, *, v1: bool) -> core.Network:
        return self.options(DNN_RATE_V1 if v1 else None, v1=v1).build(features_for_columns(features), mode, units)


@dataclass
class Combined:
    linear: Linear
    deep: Deep
    rates: tuple[float, float] = COMBINED_LINEAR_RATE, COMBINED_DNN_RATE

    def __post_init__(self) -> None:
        if not self.linear.columns and not self.deep.columns:
            raise ValueError("A combined model needs linear_feature_columns, dnn_feature_columns or both.")

    def build(self, features: Any, mode: core.Mode, units: int, *, v1: bool) -> core.Network:
        halves = self.linear.options(self.linear.capped(self.rates[0]), v1=v1), self.deep.options(self.rates[1], v1=v1)
        return core.build_combined_network(*halves, features_for_columns(features), mode, units)


@dataclass
class Baseline:
    optimizer: Any

    def build(self, features: Any, mode: core.Mode, units: int, *, v1: bool) -> core.Network:
        options = core.BaselineOptions()
        options.optimizer = to_library_optimizer(self.optimizer, BASELINE_RATE, v1=v1)
        return options.build(encoded(features), mode, units)


class Body(Protocol):
    def build(self, features: Any, mode: core.Mode, units: int, *, v1: bool) -> core.Network: ...


def _name_losses(scope: str, head: LibraryHead, features: Any, logits: Tensor, loss: Tensor) -> None:
    """Hooks find the loss in its collection, and the summed and the average loss by the names of TF 1's ops."""
    import reckon as tf

    graph.get_default_graph().add_to_collection(graph.GraphKeys.LOSSES, loss)
    if head.loss_reduction != "weighted_sum" or isinstance(head, MultiHead):
        return
    named(loss, f"{scope}/weighted_loss/Sum")
    weights = head._weight_column or 1.0
    if isinstance(weights, str):
        weights = features[weights]
    elif not isinstance(weights, float):
        weights = (weights.normalizer_fn or tf.identity)(features[weights.key])
    if isinstance(weights, Tensor | float):
        count = tf.size(logits) if isinstance(head, RegressionHead) else tf.shape(logits)[0]
        total = tf.reduce_mean(tf.cast(weights, loss.dtype)) * tf.cast(count, loss.dtype)
        average = named(loss / total, f"{scope}/truediv")
        head._summarize("average_loss", average)


def ready_made_model_fn(head: Head, body: Body, *, v1: bool) -> Function:
    def model_fn(features: Any, labels: Any, mode: str, config: object = None) -> EstimatorSpec:
        with library_scope():
            network = body.build(features, core.Mode[mode], int(head.logits_dimension), v1=v1)
        spec = head.create_estimator_spec(
            features=features, mode=mode, labels=labels, logits=network.logits, train_op_fn=network.train_op
        )
        if v1 and spec.loss is not None and isinstance(head, LibraryHead):
            scope = "linear/" if isinstance(body, Linear) else "dnn/" if isinstance(body, Deep) else ""
            _name_losses(f"{scope}head", head, features, network.logits, spec.loss)
        return spec

    return model_fn


def linear_logit_fn_builder(
    units: int, feature_columns: Iterable[Any], sparse_combiner: str = "sum"
) -> Callable[[Any], Tensor]:
    from reckon.compat.v1.feature_column import linear_model

    return lambda features: linear_model(features, feature_columns, units, sparse_combiner)


def dnn_logit_fn_builder(
    units: int,
    hidden_units: Iterable[int],
    feature_columns: Iterable[Any],
    activation_fn: Any,
    dropout: float | None,
    input_layer_partitioner: object = None,  # A cluster splits large tables itself.
    batch_norm: bool = False,
) -> Callable[[Any, str], Tensor]:
    body = Deep(listed(hidden_units), listed(feature_columns), "Adagrad", activation_fn, dropout, batch_norm)

    def logit_fn(features: Any, mode: str) -> Tensor:
        with library_scope():
            return core.dnn_logits(
                features_for_columns(features), core.Mode[mode], units, body.options(DNN_RATE_V1, v1=True)
            )

    return logit_fn


def call_logit_fn(logit_fn: Function, features: Any, mode: str, params: Any, config: Any) -> Any:
    logits = call_by_names(logit_fn, features=features, mode=mode, params=params, config=config)
    if not all(isinstance(each, Tensor) for each in (logits.values() if isinstance(logits, dict) else [logits])):
        raise ValueError(f"A logit_fn must return a tensor or a dict of them, not {logits!r:.100}.")
    return logits
