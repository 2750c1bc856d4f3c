"""A model with its training and evaluation, and the settings and monitors of such a run."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from reckon._estimator import run_config
from reckon._estimator.calling import Function, PathLike
from reckon._estimator.estimator import Estimator, Files, Hooks
from reckon._estimator.exporters import Exporter, LatestExporter
from reckon._estimator.hook import CheckpointSaverListener
from reckon._estimator.learn.estimator import split_monitors
from reckon._estimator.receivers import build_parsing_serving_input_receiver_fn
from reckon._estimator.run_config import UNSET
from reckon._estimator.training import EvalSpec, TrainSpec, train_and_evaluate
from reckon._framework.config import ConfigProto, GPUOptions
from reckon._framework.log import NOTICE, logger
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse_if_set
from reckon._framework.session import Session


class RunConfig(run_config.RunConfig):
    def __init__(
        self,
        master: str | None = None,
        num_cores: int = 0,
        log_device_placement: bool = False,
        gpu_memory_fraction: float = 1,
        tf_random_seed: int | None = None,
        save_summary_steps: int | None = 100,
        save_checkpoints_secs: float | None = UNSET,
        save_checkpoints_steps: int | None = None,
        keep_checkpoint_max: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000,
        log_step_count_steps: int | None = 100,
        protocol: str | None = None,
        evaluation_master: str = "",
        model_dir: PathLike | None = None,
        session_config: ConfigProto | None = None,
    ) -> None:
        refuse_if_set(
            "RunConfig",
            "Describe a cluster in TF_CONFIG.",
            master=master or None,
            evaluation_master=evaluation_master or None,
        )
        self.tf_config = session_config or ConfigProto(
            allow_soft_placement=True,
            log_device_placement=log_device_placement,
            gpu_options=GPUOptions(0 if gpu_memory_fraction == 1 else gpu_memory_fraction),
            intra_op_parallelism_threads=num_cores,
        )
        super().__init__(
            model_dir,
            tf_random_seed,
            save_summary_steps,
            UNSET if save_checkpoints_steps is None else save_checkpoints_steps,
            save_checkpoints_secs,
            self.tf_config,
            keep_checkpoint_max,
            keep_checkpoint_every_n_hours,
            log_step_count_steps,
            protocol=protocol,
        )


class ValidationMonitor(CheckpointSaverListener):
    """Evaluates a new checkpoint if `every_n_steps` have passed. `early_stopping_rounds` counts steps."""

    def __init__(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Function | None = None,
        batch_size: int | None = None,
        eval_steps: int | None = None,
        every_n_steps: int = 100,
        metrics: Mapping[Any, Any] | None = None,
        hooks: Hooks = None,
        early_stopping_rounds: int | None = None,
        early_stopping_metric: str = "loss",
        early_stopping_metric_minimize: bool = True,
        name: str | None = None,
    ) -> None:
        given = {"x": x, "y": y, "input_fn": input_fn, "batch_size": batch_size, "metrics": metrics}
        self._arguments = {key: value for key, value in given.items() if value is not None} | {
            "steps": eval_steps,
            "hooks": hooks,
            "name": name,
        }
        self._every_n_steps, self._patience = every_n_steps, early_stopping_rounds
        self._metric, self._sign = early_stopping_metric, 1 if early_stopping_metric_minimize else -1
        self.early_stopped = False
        self.best_step: Any = None
        self.best_value: Any = None
        self.best_metrics: dict[str, Any] | None = None

    def set_estimator(self, estimator: Any) -> None:
        self._estimator = estimator

    def begin(self) -> None:
        self._last_step: int | None = None

    def after_save(self, session: Session, global_step_value: int) -> bool:
        step = global_step_value
        if self._last_step is None:
            self._last_step = step
        if step < self._last_step + self._every_n_steps:
            return False
        self._last_step, scores = step, self._estimator.evaluate(**self._arguments)
        if self._patience is None:
            return False
        if self._metric not in scores:
            raise ValueError(f"The early_stopping_metric {self._metric!r} is not among the metrics, {list(scores)}.")
        if self.best_value is None or self._sign * scores[self._metric] < self._sign * self.best_value:
            self.best_step, self.best_value, self.best_metrics = step, scores[self._metric], scores
        self.early_stopped = step - self.best_step >= self._patience
        if self.early_stopped:
            logger.log(
                NOTICE, "Stopping: the best %s was %s, at step %d.", self._metric, self.best_value, self.best_step
            )
        return self.early_stopped


class InputFnOps(NamedTuple):
    features: Any
    labels: Any
    default_inputs: Any

    @property
    def receiver_tensors(self) -> Any:
        return self.default_inputs

    @property
    def receiver_tensors_alternatives(self) -> None:
        return None


def build_parsing_serving_input_fn(feature_spec: Mapping[str, Any], default_batch_size: int | None = None) -> Function:
    def input_fn() -> InputFnOps:
        receiver = build_parsing_serving_input_receiver_fn(feature_spec, default_batch_size)()
        return InputFnOps(receiver.features, None, receiver.receiver_tensors)

    return input_fn


def make_export_strategy(
    serving_input_fn: Function,
    default_output_alternative_key: str | None = None,
    assets_extra: Files = None,
    as_text: bool = False,
    exports_to_keep: int | None = 5,
    strip_default_attrs: bool | None = None,  # It changes only the size of the file.
) -> Exporter:
    refuse_if_set("make_export_strategy", default_output_alternative_key=default_output_alternative_key)
    return LatestExporter("Servo", serving_input_fn, assets_extra, as_text, exports_to_keep)


class Experiment:
    """In `train_and_evaluate` each task of a cluster plays its role. It evaluates and exports each checkpoint, or with
    a `min_eval_frequency` of 0 the last. Tasks do not poll or start late, so the arguments for that change nothing.
    """

    def __init__(
        self,
        estimator: Any,
        train_input_fn: Function,
        eval_input_fn: Function,
        eval_metrics: Mapping[Any, Any] | None = None,
        train_steps: int | None = None,
        eval_steps: int | None = 100,
        train_monitors: Iterable[Any] | None = None,
        eval_hooks: Hooks = None,
        local_eval_frequency: int | None = None,
        eval_delay_secs: float = 120,
        continuous_eval_throttle_secs: float = 60,
        min_eval_frequency: int | None = None,
        delay_workers_by_global_step: bool = False,
        export_strategies: Exporter | Iterable[Exporter] | None = None,
        train_steps_per_iteration: int | None = None,
        checkpoint_and_export: bool = False,
        saving_listeners: Iterable[CheckpointSaverListener] | None = None,
        check_interval_secs: float = 5,
    ) -> None:
        if eval_metrics is not None and isinstance(estimator, Estimator):
            raise ValueError("eval_metrics are for a tf.contrib.learn estimator. Use tf.estimator.add_metrics.")
        self.estimator, self.eval_metrics, self.train_steps, self.eval_steps = (
            estimator,
            eval_metrics,
            train_steps,
            eval_steps,
        )
        self._newer: Estimator = estimator if isinstance(estimator, Estimator) else estimator._newer(eval_metrics)
        hooks, listeners = split_monitors(train_monitors, estimator)
        self._training = TrainSpec(train_input_fn, train_steps, hooks, [*listeners, *(saving_listeners or ())])
        self._evaluation = EvalSpec(eval_input_fn, eval_steps, None, eval_hooks, export_strategies, 0, 0)
        self._evaluates_on_the_way = (min_eval_frequency if local_eval_frequency is None else local_eval_frequency) != 0
        self._steps_per_iteration = train_steps_per_iteration or (train_steps // 10 if train_steps else 1000) or 1

    def extend_train_hooks(self, additional_hooks: Iterable[Any]) -> None:
        self._training = self._training._replace(hooks=(*self._training.hooks, *additional_hooks))

    def _train_until(self, step: int | None) -> None:
        self._newer.train(self._training.input_fn, self._training.hooks, None, step, self._training.saving_listeners)

    def _export(self, scores: dict[str, Any]) -> list[Any]:
        checkpoint = self._newer.latest_checkpoint()
        folder = f"{self._newer.model_dir}/export"
        return [
            each.export(self._newer, f"{folder}/{each.name}", checkpoint, scores, True)
            for each in self._evaluation.exporters
        ]

    def train(self, delay_secs: float | None = None) -> Any:
        self._train_until(self.train_steps)
        return self.estimator

    def evaluate(self, delay_secs: float | None = None, name: str | None = None) -> dict[str, Any]:
        return self._newer.evaluate(
            self._evaluation.input_fn, self.eval_steps, self._evaluation.hooks, name=name or "one_pass"
        )

    def train_and_evaluate(self) -> tuple[Any, Any]:
        if self._evaluates_on_the_way or self._newer.config.cluster_spec:
            return train_and_evaluate(self._newer, self._training, self._evaluation)
        self.train()
        scores = self.evaluate()
        return scores, self._export(scores)

    local_run = run_std_server = train_and_evaluate

    def continuous_train_and_eval(self, continuous_eval_predicate_fn: Function | None = None) -> tuple[Any, Any]:
        scores: Any = None
        reached = int(self._newer.get_variable_value("global_step")) if self._newer.latest_checkpoint() else 0
        last = self.train_steps or sys.maxsize
        while reached < last and (continuous_eval_predicate_fn is None or continuous_eval_predicate_fn(scores)):
            self._train_until(min(reached + self._steps_per_iteration, last))
            scores = self.evaluate()
            reached = int(scores["global_step"])
        return scores, self._export(scores) if scores else None

    def test(self) -> tuple[Any, Any]:
        """One step of each."""
        self._newer.train(self._training.input_fn, self._training.hooks, steps=1)
        scores = self._newer.evaluate(self._evaluation.input_fn, 1, name="one_pass")
        return scores, self._export(scores)

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


def run(
    experiment_fn: Function,
    output_dir: PathLike | None = None,
    schedule: str | None = None,
    run_config: Any = None,
    hparams: Any = None,
) -> Any:
    """Calls the method `schedule` of the Experiment that the function makes."""
    if (output_dir is None) == (run_config is None):
        raise ValueError("learn_runner.run needs either output_dir or run_config.")
    experiment = experiment_fn(output_dir) if run_config is None else experiment_fn(run_config, hparams)
    if not isinstance(experiment, Experiment):
        raise TypeError(f"The experiment_fn must return an Experiment, not {experiment!r:.100}.")
    if not hasattr(experiment, schedule or "train_and_evaluate"):
        raise ValueError(f'There is no schedule {schedule!r}. "train_and_evaluate" serves every task of a cluster too.')
    return getattr(experiment, schedule or "train_and_evaluate")()
