"""tf.data.Options. They tune speed or allow another order, and so change nothing here: the order is always the same."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any


class AutoShardPolicy(IntEnum):
    """An Estimator's input is never split unasked, in TensorFlow either."""

    OFF = -1
    AUTO = 0
    FILE = 1
    DATA = 2
    HINT = 3


@dataclass(slots=True)
class ThreadingOptions:
    max_intra_op_parallelism: int | None = None
    private_threadpool_size: int | None = None


@dataclass(slots=True)
class DistributeOptions:
    auto_shard_policy: AutoShardPolicy = AutoShardPolicy.AUTO
    num_devices: int | None = None


@dataclass(slots=True)
class AutotuneOptions:
    enabled: bool | None = None
    cpu_budget: int | None = None
    ram_budget: int | None = None


class OptimizationOptions:
    """Takes any switch, since each release of TensorFlow had others."""


@dataclass(slots=True)
class Options:
    deterministic: bool | None = None
    experimental_deterministic: bool | None = None
    experimental_slack: bool | None = None
    experimental_warm_start: bool | None = None
    experimental_external_state_policy: Any = None
    autotune: AutotuneOptions = field(default_factory=AutotuneOptions)
    threading: ThreadingOptions = field(default_factory=ThreadingOptions)
    experimental_threading: ThreadingOptions = field(default_factory=ThreadingOptions)
    experimental_distribute: DistributeOptions = field(default_factory=DistributeOptions)
    experimental_optimization: OptimizationOptions = field(default_factory=OptimizationOptions)
