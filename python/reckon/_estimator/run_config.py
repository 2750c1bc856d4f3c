"""How an Estimator runs, as opposed to what it computes."""

import copy
import json
import os
from typing import Any, Self

import _reckon as core
from reckon._estimator.calling import PathLike, path_text, whole
from reckon._estimator.cluster import ClusterSpec
from reckon._framework.config import ConfigProto
from reckon._framework.refusal import refuse, refuse_if_set

UNSET: Any = object()
NEVER_IN_HOURS = 10000
DEFAULT_TIMEOUT_SECS = 7200

SETTINGS = (
    "model_dir",
    "tf_random_seed",
    "save_summary_steps",
    "save_checkpoints_steps",
    "save_checkpoints_secs",
    "session_config",
    "keep_checkpoint_max",
    "keep_checkpoint_every_n_hours",
    "log_step_count_steps",
    "train_distribute",
    "device_fn",
    "protocol",
    "eval_distribute",
    "experimental_distribute",
    "experimental_max_worker_delay_secs",
    "session_creation_timeout_secs",
    "checkpoint_save_graph_def",
)


def _field(name: str) -> Any:
    return property(lambda self: getattr(self, f"_{name}"))


class RunConfig:
    """The first and the last step are saved even without a period. No worker's start is delayed, and no graph is
    written, so the settings for those change nothing.
    """

    model_dir = _field("model_dir")
    tf_random_seed = _field("tf_random_seed")
    save_summary_steps = _field("save_summary_steps")
    save_checkpoints_steps = _field("save_checkpoints_steps")
    save_checkpoints_secs = _field("save_checkpoints_secs")
    session_config = _field("session_config")
    keep_checkpoint_max = _field("keep_checkpoint_max")
    keep_checkpoint_every_n_hours = _field("keep_checkpoint_every_n_hours")
    log_step_count_steps = _field("log_step_count_steps")
    train_distribute = _field("train_distribute")
    eval_distribute = _field("eval_distribute")
    device_fn = _field("device_fn")
    protocol = _field("protocol")
    experimental_max_worker_delay_secs = _field("experimental_max_worker_delay_secs")
    session_creation_timeout_secs = _field("session_creation_timeout_secs")
    checkpoint_save_graph_def = _field("checkpoint_save_graph_def")

    cluster_spec = _field("cluster_spec")
    task_type = _field("task_type")
    task_id = _field("task_id")
    is_chief = _field("is_chief")
    num_worker_replicas = _field("num_worker_replicas")
    num_ps_replicas = _field("num_ps_replicas")
    global_id_in_cluster = _field("global_id_in_cluster")
    master = _field("master")
    evaluation_master = _field("evaluation_master")
    service = _field("service")

    def __init__(
        self,
        model_dir: PathLike | None = None,
        tf_random_seed: int | None = None,
        save_summary_steps: int | None = 100,
        save_checkpoints_steps: int | None = UNSET,
        save_checkpoints_secs: float | None = UNSET,
        session_config: ConfigProto | None = None,
        keep_checkpoint_max: int | None = 5,
        keep_checkpoint_every_n_hours: float | None = NEVER_IN_HOURS,
        log_step_count_steps: int | None = 100,
        train_distribute: Any = None,
        device_fn: Any = None,
        protocol: str | None = None,
        eval_distribute: Any = None,
        experimental_distribute: Any = None,
        experimental_max_worker_delay_secs: float | None = None,
        session_creation_timeout_secs: float = DEFAULT_TIMEOUT_SECS,
        checkpoint_save_graph_def: bool = True,
    ) -> None:
        given = {name: value for name, value in locals().items() if name in SETTINGS and value is not UNSET}
        if save_checkpoints_steps is UNSET and save_checkpoints_secs is UNSET:
            given["save_checkpoints_secs"] = 600
        self._save_checkpoints_steps = self._save_checkpoints_secs = None

        place = core.RunConfig()
        self._cluster_spec = ClusterSpec(place.cluster_spec())
        self._task_type, self._task_id, self._is_chief = place.task_type(), place.task_id(), place.is_chief()
        self._num_worker_replicas, self._num_ps_replicas = place.num_worker_replicas(), place.num_ps_replicas()
        self._global_id_in_cluster, self._worker_rank = place.global_id_in_cluster(), place.worker_rank()
        self._master, self._evaluation_master = place.master(), ""
        environment = json.loads(os.environ.get("TF_CONFIG") or "{}")
        self._service = environment.get("service")
        if (launchers := environment.get("model_dir")) and model_dir and path_text(model_dir) != launchers:
            raise ValueError(f"model_dir is {model_dir!r}, but that in TF_CONFIG is {launchers!r}. Keep one.")
        self._change(given | {"model_dir": model_dir or launchers or model_dir})

    def replace(self, **kwargs: Any) -> Self:
        """A copy with changes. Setting one of the two checkpoint periods clears the other."""
        if unknown := sorted(set(kwargs) - set(SETTINGS)):
            raise ValueError(f"{unknown[0]} cannot be replaced. These can: {', '.join(SETTINGS)}.")
        changed = copy.copy(self)
        changed._change(kwargs)
        return changed

    def _change(self, settings: dict[str, Any]) -> None:
        if any(settings.get(f"save_checkpoints_{unit}") is not None for unit in ("steps", "secs")):
            self._save_checkpoints_steps = self._save_checkpoints_secs = None
        if (folder := settings.get("model_dir")) is not None:
            if not folder:
                raise ValueError("model_dir is empty. Give a folder, or None for a temporary one.")
            settings["model_dir"] = path_text(folder)
        if not isinstance(settings.get("session_config"), ConfigProto | None):
            raise ValueError(f"session_config must be a tf.ConfigProto, not {settings['session_config']!r:.100}.")
        refuse_if_set("RunConfig", "A cluster places its variables itself.", device_fn=settings.get("device_fn"))
        refuse_if_set(
            "RunConfig",
            "Use train_distribute, and TF_CONFIG.",
            experimental_distribute=settings.get("experimental_distribute"),
        )
        if settings.get("protocol") not in (None, "grpc"):
            refuse(f"The protocol {settings['protocol']!r}", 'Use "grpc", or start the tasks with mpirun.')
        vars(self).update({f"_{name}": value for name, value in settings.items()})
        self._to_library().check()

    def _strategy_for(self, mode: str) -> Any:
        return {"train": self.train_distribute, "eval": self.eval_distribute}.get(mode)

    def _to_library(self) -> core.RunConfig:
        config = core.RunConfig()
        config.model_dir = path_text(self.model_dir)
        config.tf_random_seed = None if self.tf_random_seed is None else int(self.tf_random_seed) % 2**64
        config.save_summary_steps = int(self.save_summary_steps or 0)
        config.log_step_count_steps = int(self.log_step_count_steps or 0)
        config.save_checkpoints_secs = None if self.save_checkpoints_secs is None else float(self.save_checkpoints_secs)
        has_period = self.save_checkpoints_steps is not None or self.save_checkpoints_secs is not None
        config.save_checkpoints_steps = whole(self.save_checkpoints_steps) if has_period else 0
        config.keep_checkpoint_max = int(self.keep_checkpoint_max or 0)
        if self.keep_checkpoint_every_n_hours and self.keep_checkpoint_every_n_hours != NEVER_IN_HOURS:
            config.keep_checkpoint_every_n_hours = float(self.keep_checkpoint_every_n_hours)
        if self.session_creation_timeout_secs != DEFAULT_TIMEOUT_SECS:
            config.set_cluster_timeout(self.session_creation_timeout_secs)
        session_config = self.session_config or ConfigProto(allow_soft_placement=True)
        config.session_config, config.threads = session_config._core(), session_config._threads()
        for strategy, use in (
            (self.train_distribute, config.mirror_training),
            (self.eval_distribute, config.mirror_evaluation),
        ):
            if strategy is not None and not hasattr(strategy, "_mirroring"):
                raise TypeError(f"A strategy such as tf.distribute.MirroredStrategy is needed, not {strategy!r:.100}.")
            if strategy is not None and strategy._mirroring is not None:
                use(strategy._mirroring)
        config.set_cluster_sync(self.train_distribute is not None and self.train_distribute._is_synchronous)
        return config

    def __repr__(self) -> str:
        return f"RunConfig({', '.join(f'{name}={vars(self)[f"_{name}"]!r}' for name in SETTINGS)})"
