"""How an Estimator's work is spread over devices and processes."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from typing import Any, Self

import _reckon as core
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse


class ReduceOp(Enum):
    SUM = "SUM"
    MEAN = "MEAN"


@dataclass
class InputContext:
    num_input_pipelines: int = 1
    input_pipeline_id: int = 0
    num_replicas_in_sync: int = 1

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        """That of one input pipeline, since a process splits each of its batches among its devices."""
        if global_batch_size % self.num_replicas_in_sync:
            raise ValueError(
                f"A batch of {global_batch_size} does not divide among {self.num_replicas_in_sync} replicas."
            )
        return global_batch_size // min(self.num_input_pipelines, self.num_replicas_in_sync)


class CrossDeviceOps:
    """Gradients are always added up in the replicas' order, so the choice of a way to do that changes nothing."""

    def __init__(self, *settings: object, **more_settings: object) -> None:
        pass


def device_names(devices: Sequence[Any] | None) -> list[str]:
    """From "/job:worker/device:GPU:0" and the like, to "gpu:0"."""
    return [
        str(getattr(each, "name", each)).lower().rpartition("/")[2].removeprefix("device:") for each in devices or ()
    ]


class _Open(threading.local):
    strategy: "Strategy | None" = None


_open = _Open()


class Strategy:
    """It takes effect through a RunConfig. Outside an Estimator it runs one replica."""

    _mirroring: core.MirroredStrategy | None = None
    _is_synchronous = False  # Whether the trainers of a cluster make each step together.

    @property
    def _local_replicas(self) -> int:
        return self._mirroring.num_replicas_in_sync if self._mirroring else 1

    @property
    def num_replicas_in_sync(self) -> int:
        return self._local_replicas * (max(core.RunConfig().num_worker_replicas(), 1) if self._is_synchronous else 1)

    def _input_context(self, config: Any, *, is_training: bool) -> InputContext:
        if not is_training:
            return InputContext(1, 0, self._local_replicas)
        return InputContext(config.num_worker_replicas, config._worker_rank or 0, self.num_replicas_in_sync)

    @contextmanager
    def scope(self) -> Iterator[Self]:
        outer, _open.strategy = _open.strategy, self
        try:
            yield self
        finally:
            _open.strategy = outer

    def _expect_one_replica(self, method: str) -> None:
        if self.num_replicas_in_sync > 1:
            refuse(f"Strategy.{method} on several replicas", "Give the strategy to an Estimator's RunConfig.")

    def run(
        self,
        fn: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        options: object = None,
    ) -> Any:
        self._expect_one_replica("run")
        with self.scope():
            return fn(*args, **(kwargs or {}))

    def reduce(self, reduce_op: ReduceOp | str, value: Any, axis: int | None = None) -> Any:
        from reckon import math

        self._expect_one_replica("reduce")
        is_sum = ReduceOp(reduce_op.upper() if isinstance(reduce_op, str) else reduce_op) is ReduceOp.SUM
        return value if axis is None else (math.reduce_sum if is_sum else math.reduce_mean)(value, axis)

    def experimental_distribute_dataset(self, dataset: Any, options: object = None) -> Any:
        self._expect_one_replica("experimental_distribute_dataset")
        return dataset

    def distribute_datasets_from_function(
        self, dataset_fn: Callable[[InputContext], Any], options: object = None
    ) -> Any:
        self._expect_one_replica("distribute_datasets_from_function")
        return dataset_fn(InputContext())

    experimental_distribute_datasets_from_function = distribute_datasets_from_function

    def gather(self, value: Any, axis: int) -> Any:
        self._expect_one_replica("gather")
        return value

    def experimental_local_results(self, value: Any) -> tuple[Any]:
        return (value,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


class MirroredStrategy(Strategy):
    """Splits each batch among the devices: by default all GPUs, or without any the CPU."""

    def __init__(self, devices: Sequence[Any] | None = None, cross_device_ops: CrossDeviceOps | None = None) -> None:
        self._mirroring = core.MirroredStrategy(device_names(devices))


class OneDeviceStrategy(MirroredStrategy):
    def __init__(self, device: str) -> None:
        super().__init__([device])


class CentralStorageStrategy(MirroredStrategy):
    """Replicas share their variables anyway, so where those are kept changes no result."""

    def __init__(self, compute_devices: Sequence[str] | None = None, parameter_device: str | None = None) -> None:
        super().__init__(compute_devices)


class ParameterServerStrategy(Strategy):
    """What an Estimator does anyway when TF_CONFIG describes a cluster."""

    def __init__(self, cluster_resolver: Any = None, variable_partitioner: object = None) -> None:
        if not isinstance(cluster_resolver, TFConfigClusterResolver | None):
            refuse(f"The cluster resolver {type(cluster_resolver).__name__}", "Describe the cluster in TF_CONFIG.")
        self.cluster_resolver = cluster_resolver or TFConfigClusterResolver()
        if core.gpu_count():
            self._mirroring = core.MirroredStrategy([])


class MultiWorkerMirroredStrategy(ParameterServerStrategy):
    """Each step combines one batch of each trainer in TF_CONFIG. There is one way to communicate."""

    _is_synchronous = True

    def __init__(
        self, cluster_resolver: Any = None, communication_options: object = None, communication: object = None
    ) -> None:
        super().__init__(None if isinstance(cluster_resolver, CollectiveCommunication) else cluster_resolver)


CollectiveCommunication = Enum("CollectiveCommunication", {name: name for name in ("AUTO", "RING", "NCCL")})  # type: ignore[misc]


class TFConfigClusterResolver:
    def __init__(self) -> None:
        self._place = core.RunConfig()
        is_alone = not self._place.cluster_spec() and self._place.task_type() != "evaluator"
        self.task_type = None if is_alone else self._place.task_type()
        self.task_id = None if is_alone else self._place.task_id()

    def cluster_spec(self) -> Any:
        from reckon._estimator.cluster import ClusterSpec

        return ClusterSpec(self._place.cluster_spec())

    def master(self) -> str:
        return self._place.master()


def TPUClusterResolver(*args: object, **kwargs: object) -> Any:
    """Scripts try it, and go on without a TPU after a ValueError."""
    raise ValueError("Reckon has no TPU back end. Run on the CPU or a GPU: for a TPUEstimator, set use_tpu=False.")


_default = Strategy()


def get_strategy() -> Strategy:
    return _open.strategy or _default


def has_strategy() -> bool:
    return _open.strategy is not None


def _gpus(count: int | None) -> list[str]:
    return [] if count is None else [f"gpu:{index}" for index in range(count)] or ["cpu:0"]


class ContribMirroredStrategy(MirroredStrategy):
    def __init__(
        self,
        devices: Sequence[str] | None = None,
        num_gpus: int | None = None,
        num_gpus_per_worker: int | None = None,
        cross_device_ops: object = None,
        cross_tower_ops: object = None,
        prefetch_on_device: bool | None = None,
    ) -> None:
        super().__init__(devices or _gpus(num_gpus_per_worker if num_gpus is None else num_gpus))


class ContribParameterServerStrategy(ParameterServerStrategy):
    def __init__(self, num_gpus_per_worker: int = 0) -> None:
        super().__init__()
        self._mirroring = core.MirroredStrategy(_gpus(num_gpus_per_worker)) if num_gpus_per_worker else None


class CollectiveAllReduceStrategy(ContribParameterServerStrategy):
    _is_synchronous = True
