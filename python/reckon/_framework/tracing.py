"""Traces of single runs: the RunOptions that ask for one, the RunMetadata that gets it, and its Timeline."""

from dataclasses import dataclass, field
from typing import Any

import _reckon as core
from reckon._framework.refusal import refuse, refuse_if_set


@dataclass(slots=True)
class RunOptions:
    """Every level but NO_TRACE gives the same trace."""

    NO_TRACE, SOFTWARE_TRACE, HARDWARE_TRACE, FULL_TRACE = range(4)

    trace_level: int = 0
    timeout_in_ms: int = 0
    report_tensor_allocations_upon_oom: bool = False


def wants_trace(options: Any) -> bool:
    if options is None:
        return False
    refuse_if_set("RunOptions", timeout_in_ms=getattr(options, "timeout_in_ms", 0) or None)
    return bool(getattr(options, "trace_level", RunOptions.NO_TRACE))


@dataclass(frozen=True)
class NodeExecStats:
    node_name: str
    timeline_label: str
    all_start_micros: int
    all_end_rel_micros: int
    op_end_rel_micros: int
    thread_id: int
    op_start_rel_micros: int = 0


@dataclass(frozen=True)
class DeviceStepStats:
    device: str
    node_stats: list[NodeExecStats]
    thread_names: dict[int, str]


@dataclass(frozen=True)
class StepStats:
    _events: list[core.TraceEvent] = field(default_factory=list)

    @property
    def dev_stats(self) -> list[DeviceStepStats]:
        """The ops, all under the CPU, which also launches those of a GPU."""
        threads = list(dict.fromkeys(event.thread for event in self._events))
        nodes = [_stats_of(event, threads.index(event.thread)) for event in self._events if event.node]
        device = "/job:localhost/replica:0/task:0/device:CPU:0"
        return [DeviceStepStats(device, nodes, dict(enumerate(threads)))] if nodes else []

    def __repr__(self) -> str:
        return f"StepStats(dev_stats={self.dev_stats})"


def _stats_of(event: core.TraceEvent, thread: int) -> NodeExecStats:
    label, length = f"{event.node} = {event.name}({', '.join(event.inputs)})", event.duration_ns // 1000
    return NodeExecStats(event.node, label, event.start_ns // 1000, length, length, thread)


@dataclass
class RunMetadata:
    step_stats: StepStats = field(default_factory=StepStats)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"RunMetadata.{name} is not supported. It holds only step_stats, for a timeline.Timeline.")


class Timeline:
    """It has no use for `graph`, since the stats name each op's inputs."""

    def __init__(self, step_stats: StepStats, graph: object = None) -> None:
        if not isinstance(step_stats, StepStats):
            raise TypeError(f"A Timeline needs the step_stats of a RunMetadata, not {step_stats!r:.100}.")
        self._step_stats = step_stats

    def generate_chrome_trace_format(
        self, show_dataflow: bool = True, show_memory: bool = False, op_time: str = "schedule"
    ) -> str:
        if op_time != "schedule":
            refuse(f"A Timeline with op_time={op_time!r}", 'Times are those of the CPU\'s threads, as with "schedule".')
        return core.format_chrome_trace(self._step_stats._events, bool(show_dataflow), bool(show_memory))
