"""How a session uses the machine."""

from dataclasses import dataclass, field
from typing import Any

import _reckon as core
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse


@dataclass(slots=True)
class GPUOptions:
    per_process_gpu_memory_fraction: float = 0.0
    allow_growth: bool = False
    allocator_type: str = ""  # There is one allocator.
    force_gpu_compatible: bool = False  # What is copied to a GPU is always pinned.
    visible_device_list: str = ""


@dataclass(slots=True)
class OptimizerOptions:
    """The graph's passes change no result, so these change nothing."""

    L0 = OFF = -1
    L1 = DEFAULT = 0
    ON_1 = 1
    ON_2 = 2

    opt_level: int = 0
    global_jit_level: int = 0
    do_constant_folding: bool = False
    do_function_inlining: bool = False
    do_common_subexpression_elimination: bool = False


@dataclass(slots=True)
class GraphOptions:
    optimizer_options: OptimizerOptions = field(default_factory=OptimizerOptions)

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


@dataclass(slots=True)
class ConfigProto:
    """There is one pool of threads, which the larger of the two counts sizes. Tasks talk only to those that they need,
    so `device_filters` changes nothing, and neither does `device_count`: nothing goes to a GPU unasked.
    """

    allow_soft_placement: bool = False
    log_device_placement: bool = False
    gpu_options: GPUOptions = field(default_factory=GPUOptions)
    graph_options: GraphOptions = field(default_factory=GraphOptions)
    intra_op_parallelism_threads: int = 0
    inter_op_parallelism_threads: int = 0
    device_count: dict[str, int] = field(default_factory=dict)
    device_filters: list[str] = field(default_factory=list)

    def _threads(self) -> int | None:
        """None for as many as there are already."""
        counts = self.intra_op_parallelism_threads, self.inter_op_parallelism_threads
        return max(counts) if self.intra_op_parallelism_threads > 0 else None

    def _core(self) -> core.SessionConfig:
        gpu: Any = self.gpu_options or GPUOptions()
        if gpu.visible_device_list not in ("", "0"):
            refuse("GPUOptions.visible_device_list", "Set CUDA_VISIBLE_DEVICES before Python starts.")
        return core.SessionConfig(
            bool(self.allow_soft_placement),
            bool(self.log_device_placement),
            gpu.per_process_gpu_memory_fraction,
            bool(gpu.allow_growth),
        )
