"""The ready-made models of a series."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import _reckon as core
from reckon._columns.library import to_library_columns
from reckon._estimator.calling import Function, PathLike
from reckon._estimator.estimator import Estimator
from reckon._estimator.head import encoded
from reckon._estimator.receivers import ServingInputReceiver
from reckon._estimator.run_config import RunConfig
from reckon._estimator.spec import EstimatorSpec, ModeKeys
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import convert_to_tensor
from reckon._framework.variable_scope import library_scope
from reckon._timeseries.inputs import state_in
from reckon._timeseries.keys import ARModel, State
from reckon._training.library import from_library_metrics, to_library_optimizer

type Options = core.ARRegressorOptions | core.LSTMAutoRegressorOptions | core.StructuralEnsembleOptions

NAMED_OPTIMIZERS_RATE = 0.01


def _set_shared(
    options: Options, periodicities: Any, num_features: int, columns: Any, optimizer: Any, interval: float
) -> None:
    options.periodicities = [] if periodicities is None else np.ravel(periodicities).astype(float).tolist()
    options.num_features, options.interval = int(num_features), float(interval)
    options.exogenous_feature_columns = to_library_columns(columns)
    if optimizer is not None:
        options.optimizer = to_library_optimizer(optimizer, NAMED_OPTIMIZERS_RATE, v1=True)


def _set_windows(
    options: core.ARRegressorOptions | core.LSTMAutoRegressorOptions, sizes: tuple[int, int], buckets: int, loss: str
) -> None:
    if loss not in core.ARLoss.__members__:
        raise ValueError(f"loss is {loss!r}. It must be ARModel.NORMAL_LIKELIHOOD_LOSS or ARModel.SQUARED_LOSS.")
    options.input_window_size, options.output_window_size = map(int, sizes)
    options.num_time_buckets, options.loss = int(buckets), core.ARLoss[loss]


class SeriesEstimator(Estimator):
    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        results = super().evaluate(*args, **kwargs)
        state = state_in(results)
        return results | {State.STATE_TUPLE: tuple(state.values())} if state else results


class ReadyMadeRegressor(SeriesEstimator):
    def __init__(self, options: Options, model_dir: PathLike | None, config: RunConfig | None) -> None:
        def model_fn(features: Any, mode: str, config: RunConfig) -> EstimatorSpec:
            with library_scope():
                spec = self._model.spec(encoded(features), core.Mode[mode], config._to_library())
            if mode == ModeKeys.TRAIN:
                return EstimatorSpec(mode, loss=spec.loss, train_op=spec.train_op)
            if mode == ModeKeys.PREDICT:
                return EstimatorSpec(mode, spec.predictions)
            return EstimatorSpec(mode, spec.predictions, spec.loss, None, from_library_metrics(spec.eval_metric_ops))

        super().__init__(model_fn, model_dir, config)
        self._model = options.build(self.model_dir)

    def build_raw_serving_input_receiver_fn(self) -> Callable[[], ServingInputReceiver]:
        return lambda: ServingInputReceiver(*self._model.receive())


class ARRegressor(ReadyMadeRegressor):
    def __init__(
        self,
        periodicities: Any,
        input_window_size: int,
        output_window_size: int,
        num_features: int,
        exogenous_feature_columns: Iterable[Any] | None = None,
        num_time_buckets: int = 10,
        loss: str = ARModel.NORMAL_LIKELIHOOD_LOSS,
        hidden_layer_sizes: Iterable[int] | None = None,
        anomaly_prior_probability: float | None = None,
        anomaly_distribution: str | None = None,
        optimizer: Any = None,
        model_dir: PathLike | None = None,
        config: RunConfig | None = None,
        interval: float = 0.9,
    ) -> None:
        refuse_if_set(
            "ARRegressor",
            "Make the anomalies NaN, which is a missing value.",
            anomaly_prior_probability=anomaly_prior_probability,
            anomaly_distribution=anomaly_distribution,
        )
        options = core.ARRegressorOptions()
        _set_shared(options, periodicities, num_features, exogenous_feature_columns, optimizer, interval)
        _set_windows(options, (input_window_size, output_window_size), num_time_buckets, loss)
        options.hidden_layer_sizes = [int(units) for units in hidden_layer_sizes or ()]
        super().__init__(options, model_dir, config)


class LSTMAutoRegressor(ReadyMadeRegressor):
    def __init__(
        self,
        periodicities: Any,
        input_window_size: int,
        output_window_size: int,
        model_dir: PathLike | None = None,
        num_features: int = 1,
        extra_feature_columns: Iterable[Any] | None = None,
        num_timesteps: int = 10,
        loss: str = ARModel.NORMAL_LIKELIHOOD_LOSS,
        num_units: int = 32,
        optimizer: Any = None,
        config: RunConfig | None = None,
        interval: float = 0.9,
    ) -> None:
        options = core.LSTMAutoRegressorOptions()
        _set_shared(options, periodicities, num_features, extra_feature_columns, optimizer, interval)
        _set_windows(options, (input_window_size, output_window_size), num_timesteps, loss)
        options.num_units = int(num_units)
        super().__init__(options, model_dir, config)


class StructuralEnsembleRegressor(ReadyMadeRegressor):
    """One state that dies away stands for the lags of both orders. With both at 0 there is none."""

    def __init__(
        self,
        periodicities: Any,
        num_features: int,
        cycle_num_latent_values: int = 11,
        moving_average_order: int = 4,
        autoregressive_order: int = 0,
        exogenous_feature_columns: Iterable[Any] | None = None,
        exogenous_update_condition: Function | None = None,
        dtype: object = None,  # The filter works in float64, and the results are float32.
        anomaly_prior_probability: float | None = None,
        optimizer: Any = None,
        model_dir: PathLike | None = None,
        config: RunConfig | None = None,
        head_type: object = None,
        interval: float = 0.9,
    ) -> None:
        name = "StructuralEnsembleRegressor"
        remedy = "Make the anomalies NaN, or mark them with exogenous_update_condition."
        refuse_if_set(name, remedy, anomaly_prior_probability=anomaly_prior_probability)
        refuse_if_set(name, "Every export can forecast in one shot.", head_type=head_type)
        options = core.StructuralEnsembleOptions()
        _set_shared(options, periodicities, num_features, exogenous_feature_columns, optimizer, interval)
        options.cycle_num_latent_values = int(cycle_num_latent_values)
        options.transient = moving_average_order > 0 or autoregressive_order > 0
        if condition := exogenous_update_condition:
            options.exogenous_update_condition = lambda times, features: convert_to_tensor(condition(times, features))
        super().__init__(options, model_dir, config)
