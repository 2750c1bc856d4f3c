"""TPUEstimator, for programs that were written against it. There is no TPU back end, so they run with use_tpu=False."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import _reckon as core
from reckon._estimator import run_config
from reckon._estimator.calling import Function, PathLike, call_by_names, parameters_of
from reckon._estimator.estimator import Estimator
from reckon._estimator.hook import LibraryHook
from reckon._estimator.model_call import GraphInput
from reckon._estimator.spec import EstimatorSpec, ModeKeys
from reckon._framework import graph
from reckon._framework.effects import as_effects
from reckon._framework.refusal import refuse, refuse_if_set

NO_TPU = "Reckon has no TPU back end, and the same model runs on the CPU or a GPU."


class InputPipelineConfig:
    PER_SHARD_V1, PER_HOST_V1, PER_HOST_V2, BROADCAST, SLICED = range(1, 6)


class TPUConfig(NamedTuple):
    """It describes a TPU, so as in TensorFlow it changes nothing on a CPU or GPU."""

    iterations_per_loop: int | str = 2
    num_shards: int | None = None
    num_cores_per_replica: int | None = None
    per_host_input_for_training: int = True
    tpu_job_name: str | None = None
    initial_infeed_sleep_secs: int | None = None
    input_partition_dims: Any = None
    eval_training_input_configuration: int = InputPipelineConfig.PER_HOST_V1
    experimental_host_call_every_n_steps: int = 1
    experimental_allow_per_host_v2_parallel_get_next: bool = False
    experimental_feed_hook: Any = None


class RunConfig(run_config.RunConfig):
    def __init__(
        self,
        tpu_config: TPUConfig | None = None,
        evaluation_master: str | None = None,
        master: str | None = None,
        cluster: Any = None,
        **kwargs: Any,
    ) -> None:
        remote = {"master": master or None, "evaluation_master": evaluation_master or None, "cluster": cluster}
        refuse_if_set("tpu.RunConfig", f"Leave it out. {NO_TPU}", **remote)
        super().__init__(**kwargs)
        self.tpu_config, self.cluster = tpu_config or TPUConfig(), None

    def replace(self, **kwargs: Any) -> Self:
        tpu_config = kwargs.pop("tpu_config", self.tpu_config)
        changed = super().replace(**kwargs)
        changed.tpu_config = tpu_config
        return changed


class _HostCallHook(LibraryHook):
    def __init__(self, ops: Any) -> None:
        self._ops = as_effects(ops)

    def _to_library(self) -> core.Hook:
        return core.host_call_hook(tuple(self._ops))


def _call_on_host(call: tuple[Function, Any], role: str) -> Any:
    if not isinstance(call, tuple | list) or len(call) != 2 or not callable(call[0]):
        raise ValueError(f"{role} must be a pair of a function and the list or dict of its tensors, not {call!r:.100}.")
    function, tensors = call
    return function(**tensors) if isinstance(tensors, Mapping) else function(*tensors)


class TPUEstimatorSpec(NamedTuple):
    """Like an EstimatorSpec, but that the metrics and the scaffold are made later, by functions."""

    mode: str
    predictions: Any = None
    loss: Any = None
    train_op: Any = None
    eval_metrics: Any = None
    export_outputs: Any = None
    scaffold_fn: Any = None
    host_call: Any = None
    training_hooks: Any = None
    evaluation_hooks: Any = None
    prediction_hooks: Any = None

    def as_estimator_spec(self) -> EstimatorSpec:
        on_host = [] if self.host_call is None else [_HostCallHook(_call_on_host(self.host_call, "host_call"))]
        return EstimatorSpec(
            self.mode,
            self.predictions,
            self.loss,
            self.train_op,
            None if self.eval_metrics is None else _call_on_host(self.eval_metrics, "eval_metrics"),
            self.export_outputs,
            training_hooks=[*(self.training_hooks or ()), *on_host],
            scaffold=self.scaffold_fn() if self.scaffold_fn else None,
            evaluation_hooks=[*(self.evaluation_hooks or ()), *on_host],
            prediction_hooks=[*(self.prediction_hooks or ()), *on_host],
        )


def _entries(params: Any) -> dict[str, Any]:
    return params if isinstance(params, dict) else vars(params)


class TPUEstimator(Estimator):
    """Its functions find the batch size of their mode in params["batch_size"]. The arguments that say what runs on a
    TPU, or how, change nothing without one.
    """

    def __init__(
        self,
        model_fn: Any = None,
        model_dir: PathLike | None = None,
        config: RunConfig | None = None,
        params: Any = None,
        use_tpu: bool = True,
        train_batch_size: int | None = None,
        eval_batch_size: int | None = None,
        predict_batch_size: int | None = None,
        batch_axis: object = None,
        eval_on_tpu: bool = True,
        export_to_tpu: bool = True,
        export_to_cpu: bool = True,
        warm_start_from: Any = None,
        embedding_config_spec: object = None,
        export_saved_model_api_version: object = None,
    ) -> None:
        if use_tpu:
            refuse("use_tpu=True, which is the default,", f"Set use_tpu=False. {NO_TPU}")
        refuse_if_set(
            "TPUEstimator", "Use tf.feature_column.embedding_column.", embedding_config_spec=embedding_config_spec
        )
        if not isinstance(config, RunConfig):
            raise ValueError(f"A TPUEstimator's config must be a tf.estimator.tpu.RunConfig, not {config!r:.100}.")
        if params is not None and (reserved := sorted({"batch_size", "context"} & _entries(params).keys())):
            raise ValueError(
                f"params has {reserved[0]!r}, which a TPUEstimator sets itself. Give it train_batch_size and the like."
            )
        self._batch_sizes = {
            ModeKeys.TRAIN: train_batch_size,
            ModeKeys.EVAL: eval_batch_size,
            ModeKeys.PREDICT: predict_batch_size,
        }
        self._tpu_model_fn = model_fn
        super().__init__(self._adapted_model_fn, model_dir, config, params, warm_start_from)

    def _with_batch_size(self, params: Any, mode: str, replicas: int = 1) -> Any:
        if (size := self._batch_sizes[mode]) is not None:
            _entries(params)["batch_size"] = size // replicas
        return params

    def _params_for(self, mode: str) -> Any:
        return self._with_batch_size(self.params, mode)

    def _call_input_fn(self, input_fn: Function, mode: str) -> Any:
        if "params" not in parameters_of(input_fn):
            raise ValueError(
                'A TPUEstimator\'s input_fn needs a parameter named `params`, and must batch by params["batch_size"].'
            )
        return super()._call_input_fn(input_fn, mode)

    def _adapted_model_fn(self, features: Any, labels: Any, mode: str, params: Any, config: RunConfig) -> Any:
        if not graph.current_data().local(GraphInput).is_for_export:
            strategy = config._strategy_for(mode)
            self._with_batch_size(params, mode, strategy._local_replicas if strategy else 1)
        _entries(params)["use_tpu"] = False
        spec = call_by_names(
            self._tpu_model_fn, features=features, labels=labels, mode=mode, params=params, config=config
        )
        return spec.as_estimator_spec() if isinstance(spec, TPUEstimatorSpec) else spec
