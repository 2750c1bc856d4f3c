"""A model of the user's own, which is written as what happens in one step."""

from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import reckon.compat.v1 as tf
from reckon._estimator.calling import PathLike
from reckon._estimator.run_config import RunConfig
from reckon._estimator.spec import EstimatorSpec, ModeKeys
from reckon._framework import nest
from reckon._framework.refusal import refuse_if_set
from reckon._timeseries.inputs import state_key
from reckon._timeseries.keys import Times, Values
from reckon._timeseries.regressors import SeriesEstimator

SCALING_STEPS = 100


class Moments(NamedTuple):
    mean: Any
    variance: Any


class SequentialTimeSeriesModel:
    """In each step come `_imputation_step`, `_exogenous_input_step` if there are columns, `_prediction_step`, and
    unless a value is missing `_filtering_step`, which adds the "loss" to the predictions."""

    def __init__(
        self,
        train_output_names: Iterable[str],
        predict_output_names: Iterable[str],
        num_features: int,
        normalize_features: bool = False,
        dtype: Any = tf.float32,
        exogenous_feature_columns: Iterable[Any] | None = None,
        exogenous_update_condition: object = None,
        static_unrolling_window_size_threshold: int | None = None,  # It changes only the form of the graph.
    ) -> None:
        remedy = "Test the features in _exogenous_input_step."
        refuse_if_set("SequentialTimeSeriesModel", remedy, exogenous_update_condition=exogenous_update_condition)
        self.num_features, self.dtype = num_features, dtype
        self._train_output_names, self._predict_output_names = list(train_output_names), list(predict_output_names)
        self._normalize_features = normalize_features
        self.exogenous_feature_columns = self._exogenous_feature_columns = list(exogenous_feature_columns or ())

    def initialize_graph(self, input_statistics: Any = None) -> None:
        self._input_statistics = input_statistics

    def _scale_data(self, data: Any) -> Any:
        mean, variance = self._input_statistics.overall_feature_moments
        return (data - mean) / tf.sqrt(variance)

    def _scale_back_data(self, data: Any) -> Any:
        mean, variance = self._input_statistics.overall_feature_moments
        return data * tf.sqrt(variance) + mean

    def _scale_variance(self, variance: Any) -> Any:
        return variance / self._input_statistics.overall_feature_moments.variance

    def _scale_back_variance(self, variance: Any) -> Any:
        return variance * self._input_statistics.overall_feature_moments.variance

    def _get_exogenous_embedding_shape(self) -> Any:
        return tf.TensorShape([None, sum(column._handle.width for column in self.exogenous_feature_columns)])

    def get_start_state(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a get_start_state.")

    def _imputation_step(self, current_times: Any, state: Any) -> Any:
        return state

    def _exogenous_input_step(self, current_times: Any, current_exogenous_regressors: Any, state: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has exogenous columns, and needs an _exogenous_input_step.")

    def _prediction_step(self, current_times: Any, state: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a _prediction_step.")

    def _filtering_step(self, current_times: Any, current_values: Any, state: Any, predictions: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a _filtering_step.")


def _moments(model: SequentialTimeSeriesModel, values: Any) -> tuple[Moments, list[Any]]:
    """Those of the first batches of training, and the op that takes these `values` in."""
    stored = tf.get_variable("scale", [3, model.num_features], tf.float64, tf.zeros_initializer(), trainable=False)
    sums, updates = tf.identity(stored), []
    if values is not None:
        known = tf.is_finite(values)
        numbers = tf.cast(tf.where_v2(known, values, tf.zeros_like(values)), tf.float64)
        more = tf.reduce_sum(tf.stack([tf.cast(known, tf.float64), numbers, numbers**2]), [1, 2])
        more *= tf.cast(tf.train.get_or_create_global_step() < SCALING_STEPS, tf.float64)
        sums, updates = sums + more, [stored.assign_add(more)]
    mean, mean_square = tf.div_no_nan(sums[1], sums[0]), tf.div_no_nan(sums[2], sums[0])
    variance = mean_square - mean**2
    variance = tf.where_v2(variance > 1e-13 * mean_square, variance, tf.ones_like(variance))
    return Moments(tf.cast(mean, model.dtype), tf.cast(variance, model.dtype)), updates


def _step(model: SequentialTimeSeriesModel, state: Any, now: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    times = now[Times.TIMES]
    state = model._imputation_step(times, state)
    if "exogenous" in now:
        state = model._exogenous_input_step(times, now["exogenous"], state)
    state, outputs = model._prediction_step(times, state)
    if Values.VALUES not in now:
        return state, {name: outputs[name] for name in model._predict_output_names}
    values = model._scale_data(now[Values.VALUES]) if model._normalize_features else now[Values.VALUES]
    known = tf.reduce_all(tf.is_finite(values), 1)
    filtered, outputs = model._filtering_step(times, tf.where(known, values, tf.zeros_like(values)), state, outputs)
    chosen = [tf.where(known, *pair) for pair in zip(nest.flatten(filtered), nest.flatten(state), strict=True)]
    kept = {name: outputs[name] for name in [*model._train_output_names, "loss"]}
    return nest.pack_sequence_as(state, chosen), kept | {"weight": tf.cast(known, outputs["loss"].dtype)}


def _run(
    model: SequentialTimeSeriesModel, features: Mapping[str, Any], values: Any
) -> tuple[list[Any], dict[str, Any]]:
    """The last state, flat, and the outputs of each step."""
    times, start = tf.cast(features[Times.TIMES], tf.int64), model.get_start_state()
    batch, count = tf.shape(times)[0], tf.shape(times)[1]
    if state_key(0) in features:
        first = [features[state_key(i + 1)] for i in range(len(nest.flatten(start)))]
    else:
        first = [tf.broadcast_to(x, [batch, *x.shape.as_list()]) for x in nest.flatten(start)]
    inputs = {Times.TIMES: times} | ({} if values is None else {Values.VALUES: values})
    if columns := model.exogenous_feature_columns:
        keys = tf.feature_column.make_parse_example_spec(columns)
        rows = {key: tf.reshape(features[key], [-1, *(features[key].shape.as_list()[2:] or [1])]) for key in keys}
        layer = tf.cast(tf.feature_column.input_layer(rows, columns), model.dtype)
        inputs["exogenous"] = tf.reshape(layer, [batch, count, layer.shape.as_list()[1]])

    def step(index: Any, flat: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        now = {key: tf.gather(x, index, axis=1) for key, x in inputs.items()}
        state, outputs = _step(model, nest.pack_sequence_as(start, flat), now)
        return nest.flatten(state), {key: x[:, None] for key, x in outputs.items()}

    def advance(index: Any, flat: list[Any], earlier: dict[str, Any]) -> list[Any]:
        state, outputs = step(index, flat)
        return [index + 1, state, {key: tf.concat([earlier[key], x], 1) for key, x in outputs.items()}]

    # The first step is outside the loop, since it makes the variables.
    state, outputs = step(0, first)
    shapes = [
        tf.TensorShape([]),
        [tf.TensorShape([None, *x.shape.as_list()[1:]]) for x in state],
        {key: tf.TensorShape([None, None, *x.shape.as_list()[2:]]) for key, x in outputs.items()},
    ]
    _, state, outputs = tf.while_loop(lambda index, *_: index < count, advance, [1, state, outputs], shapes)
    return [times[:, -1], *state], outputs | {Times.TIMES: times}


def _last_batch(x: Any, leading: list[int]) -> tuple[Any, Any]:
    shape = [*leading, *x.shape.as_list()[len(leading) :]]
    kept = tf.Variable(tf.zeros(shape, x.dtype), trainable=False, collections=[tf.GraphKeys.LOCAL_VARIABLES])
    return tf.identity(kept), tf.group(kept.assign(tf.reshape(x, shape)))


class TimeSeriesRegressor(SeriesEstimator):
    def __init__(
        self,
        model: SequentialTimeSeriesModel,
        state_manager: object = None,
        optimizer: Any = None,
        model_dir: PathLike | None = None,
        config: RunConfig | None = None,
        head_type: object = None,
    ) -> None:
        remedy = "Each window starts from the model's start state."
        refuse_if_set("TimeSeriesRegressor", remedy, state_manager=state_manager, head_type=head_type)

        def model_fn(features: Any, mode: str) -> EstimatorSpec:
            values = None if mode == ModeKeys.PREDICT else tf.cast(features[Values.VALUES], model.dtype)
            if values is not None and not values.shape.is_compatible_with([None, None, model.num_features]):
                raise ValueError(f"The values have shape {values.shape}, and num_features is {model.num_features}.")
            moments, updates = _moments(model, values if mode == ModeKeys.TRAIN else None)
            model.initialize_graph(input_statistics=SimpleNamespace(overall_feature_moments=moments))
            state, outputs = _run(model, features, values)
            if mode == ModeKeys.PREDICT:
                return EstimatorSpec(mode, outputs)
            weights = outputs.pop("weight")
            loss = tf.div_no_nan(tf.reduce_sum(outputs.pop("loss") * weights), tf.reduce_sum(weights))
            if mode == ModeKeys.TRAIN:
                step = (optimizer or tf.train.AdamOptimizer(0.02)).minimize(loss, tf.train.get_or_create_global_step())
                return EstimatorSpec(mode, loss=loss, train_op=tf.group(step, *updates))
            sizes, metrics = features[Times.TIMES].shape.as_list(), {}
            if None not in sizes:
                metrics = {key: _last_batch(x, sizes) for key, x in (outputs | {"observed": values}).items()}
                metrics |= {state_key(i): _last_batch(x, sizes[:1]) for i, x in enumerate(state)}
            return EstimatorSpec(mode, loss=loss, eval_metric_ops=metrics)

        super().__init__(model_fn, model_dir, config)
