"""Who takes part in a cluster."""

from collections.abc import Mapping
from typing import Any


class ClusterSpec:
    def __init__(self, cluster: "Mapping[str, Any] | ClusterSpec") -> None:
        if not isinstance(cluster, Mapping | ClusterSpec):
            raise TypeError(f"A cluster is a dict from the names of jobs to their addresses, not {cluster!r:.100}.")
        jobs = cluster.as_dict() if isinstance(cluster, ClusterSpec) else cluster
        self._jobs: dict[str, dict[int, str]] = {
            name: dict(tasks if isinstance(tasks, Mapping) else enumerate(tasks)) for name, tasks in jobs.items()
        }

    @property
    def jobs(self) -> list[str]:
        return list(self._jobs)

    def _tasks(self, job_name: str) -> dict[int, str]:
        if job_name not in self._jobs:
            raise ValueError(f"The cluster has no job {job_name!r}. It has {self.jobs}.")
        return self._jobs[job_name]

    def num_tasks(self, job_name: str) -> int:
        return len(self._tasks(job_name))

    def task_indices(self, job_name: str) -> list[int]:
        return sorted(self._tasks(job_name))

    def task_address(self, job_name: str, task_index: int) -> str:
        if task_index not in self._tasks(job_name):
            raise ValueError(f"The job {job_name!r} has no task {task_index}. It has {self.task_indices(job_name)}.")
        return self._jobs[job_name][task_index]

    def job_tasks(self, job_name: str) -> list[str | None]:
        tasks = self._tasks(job_name)
        return [tasks.get(index) for index in range(max(tasks, default=-1) + 1)]

    def as_dict(self) -> dict[str, Any]:
        """A job with gaps among its indices is a dict, and any other a list."""
        lists = {name: self.job_tasks(name) for name in self._jobs}
        return {name: dict(self._jobs[name]) if None in tasks else tasks for name, tasks in lists.items()}

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping | ClusterSpec) and ClusterSpec(other)._jobs == self._jobs

    def __repr__(self) -> str:
        return f"ClusterSpec({self.as_dict()})"


def replica_device_setter(
    ps_tasks: int = 0,
    ps_device: str = "/job:ps",
    worker_device: str = "/job:worker",
    merge_devices: bool = True,
    cluster: Any = None,
    ps_ops: Any = None,
    ps_strategy: Any = None,
) -> str | None:
    """A cluster places its variables itself, so this only gives tf.device the worker's device, if there are servers."""
    return worker_device if ps_tasks or (cluster and "ps" in ClusterSpec(cluster).jobs) else None
