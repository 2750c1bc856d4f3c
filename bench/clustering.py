"""A chief, a worker and a parameter server on loopback: speed, the cost of a step, and recovery."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median

import measure
import report
from report import Target

HERE = Path(__file__).resolve().parent
BATCH_SIZE = 512
CENSUS_STEPS = 2500
CLICKS_STEPS = (100, 1100)
RECOVERY_SECONDS = 5

Cluster = dict[str, list[str]]


def compare_speed(
    reckon: Path, train: Path, test: Path, source: str, auc: Target | None, rounds: Iterable[int]
) -> list[str]:
    settings = _set(train=train, eval=test) + _set("train", batch_size=BATCH_SIZE, max_steps=CENSUS_STEPS)
    ours: measure.Command = [reckon, "train", HERE / "jobs/census.yaml", "--json", *settings]
    sizes = ["--batch-size", str(BATCH_SIZE), "--steps", str(CENSUS_STEPS)]
    theirs: measure.Command = [sys.executable, HERE / "tf_cluster.py", "--train", train, "--eval", test, *sizes]
    runs: tuple[list[measure.Figures], ...] = [], []
    for _ in rounds:
        for side, command in zip(runs, (ours, theirs), strict=True):
            figures = _run_cluster(command, _free_cluster("chief", "worker", "ps"))
            side.append({key: figures[key] for key in ("examples_per_sec", "wall_s", "auc")})
    print(f"\ncluster: census on a chief, a worker and a server, {CENSUS_STEPS:,} steps at batch 512, on {source}\n")
    targets = {"examples_per_sec": Target(4, at_least=True, relative=True)}
    return report.print_comparison(runs[0], runs[1], targets | ({"auc": auc} if auc else {}))


def compare_traffic(reckon: Path, train: Path, rounds: Iterable[int]) -> list[str]:
    large, small, bare = [], [], []
    next_to_nothing = _set("train", batch_size=1) + _set("model", dnn_hidden_units=[1])
    for _ in rounds:
        large.append(_cost_of_step(reckon, train, _tables_of(200_000)))
        small.append(_cost_of_step(reckon, train, _tables_of(20_000)))
        bare.append(_cost_of_step(reckon, train, _tables_of(100) + next_to_nothing))
    print("\ntraffic: a step of clicks at batch 512, on a chief and a server, by the rows in each of its 26 tables\n")
    same = Target(1.05, at_least=False, relative=True)
    missed = report.print_comparison(large, small, {"pulled_kb": same, "pushed_kb": same}, sides=("200,000", "20,000"))
    print("\nWhat any step costs: beside one of a single row and a single hidden unit\n")
    return missed + report.print_comparison(small, bare, {}, sides=("Batch 512", "Batch 1"))


def time_recovery(reckon: Path, train: Path, rounds: Iterable[int]) -> list[str]:
    settings = _set(train=train, eval="null") + _set("train", max_steps=10**9) + _set("run", save_checkpoints_steps=100)
    seconds: dict[str, list[float]] = {"ps": [], "chief": []}
    for _ in rounds:
        cluster = _free_cluster("chief", "worker", "ps")
        with tempfile.TemporaryDirectory() as folder:
            command: measure.Command = [reckon, "train", HERE / "jobs/census.yaml", *settings, "--model-dir", folder]
            tasks = {role: _start(command, role, cluster) for role in cluster}
            try:
                _await_checkpoint_after(500, Path(folder))
                for role, times in seconds.items():
                    tasks[role].kill()
                    tasks[role].wait()
                    start = time.perf_counter()
                    tasks[role] = _start(command, role, cluster)
                    # The chief may be writing one more from before the loss.
                    _await_checkpoint_after(_newest_step(Path(folder)) + 100, Path(folder))
                    times.append(time.perf_counter() - start)
            finally:
                for task in tasks.values():
                    task.kill()
                    task.wait()
    print(
        "\nrecovery: from restarting a killed task to the second checkpoint after, on census with 100 steps to each\n"
    )
    missed = [role for role, times in seconds.items() if max(times) > RECOVERY_SECONDS]
    rows = [
        [role, f"{median(times):.2f}", f"{max(times):.2f}", "MISSED" if role in missed else "met"]
        for role, times in seconds.items()
    ]
    report.print_table([["Killed", "Median, s", "Longest, s", f"At most {RECOVERY_SECONDS} s"], *rows])
    return missed


def _newest_step(folder: Path) -> int:
    return max((int(index.stem.rpartition("-")[2]) for index in folder.glob("model.ckpt-*.index")), default=0)


def _await_checkpoint_after(step: int, folder: Path) -> None:
    deadline = time.monotonic() + 60
    while _newest_step(folder) <= step:
        if time.monotonic() > deadline:
            sys.exit(f"The cluster saved no checkpoint after step {step} within a minute.")
        time.sleep(0.01)


def _tables_of(rows: int) -> list[str]:
    return [word for i in range(1, 27) for word in _set(f"columns.C{i}", hash_bucket_size=rows)]


def _cost_of_step(reckon: Path, train: Path, settings: list[str]) -> measure.Figures:
    """The difference of two runs leaves out the start and the checkpoints, which do carry whole tables."""

    def cost_of_run(steps: int) -> measure.Figures:
        limits = [*_set(train=train, eval="null"), *_set("train", max_steps=steps), "--set", "export=false"]
        command: measure.Command = [reckon, "train", HERE / "jobs/clicks.yaml", "--json", *limits, *settings]
        cluster = _free_cluster("chief", "ps")
        with _relay(cluster["ps"][0]) as (address, counts):
            figures = _run_cluster(command, cluster, chiefs_view={**cluster, "ps": [address]})
        times = {key: figures[key] for key in ("chief_cpu_ms", "ps_cpu_ms")}
        return {"pushed_kb": sum(counts[0]) / 1e3, "pulled_kb": sum(counts[1]) / 1e3, **times}

    short, long = map(cost_of_run, CLICKS_STEPS)
    return {key: (long[key] - short[key]) / (CLICKS_STEPS[1] - CLICKS_STEPS[0]) for key in long}


def _set(section: str = "data", **keys: object) -> list[str]:
    return [word for key, value in keys.items() for word in ("--set", f"{section}.{key}={value}")]


def _free_cluster(*roles: str) -> Cluster:
    with contextlib.ExitStack() as held:
        ports = [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in roles]
    return {role: [f"127.0.0.1:{port}"] for role, port in zip(roles, ports, strict=True)}


def _environment(role: str, cluster: Cluster) -> dict[str, str]:
    config = json.dumps({"cluster": cluster, "task": {"type": role, "index": 0}})
    return {**os.environ, "TF_CONFIG": config, "no_proxy": "127.0.0.1"}


def _start(command: measure.Command, role: str, cluster: Cluster) -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, env=_environment(role, cluster), stdout=quiet, stderr=quiet)


def _run_cluster(command: measure.Command, cluster: Cluster, chiefs_view: Cluster | None = None) -> measure.Figures:
    """The chief's figures, and the CPU time of each task. The others are then stopped, as TensorFlow's ps must be."""
    with tempfile.TemporaryDirectory() as folder:
        task = [*command, "--model-dir", folder]
        others = {role: _start(task, role, cluster) for role in cluster if role != "chief"}
        times = {}
        try:
            figures = measure.run(task, _environment("chief", chiefs_view or cluster))
        finally:
            for role, process in others.items():
                os.kill(process.pid, signal.SIGKILL)  # Popen.kill would reap it, and lose its usage.
                _, process.returncode, usage = os.wait4(process.pid, 0)
                times[f"{role}_cpu_ms"] = 1e3 * (usage.ru_utime + usage.ru_stime)
    return {**figures, **times, "chief_cpu_ms": 1e3 * figures["cpu_s"]}


@contextlib.contextmanager
def _relay(target: str) -> Iterator[tuple[str, tuple[list[int], list[int]]]]:
    """An address that leads to `target`, and the sizes of what has gone there and come back."""
    host, port = target.split(":")
    counts: tuple[list[int], list[int]] = [], []

    def pump(source: socket.socket, sink: socket.socket, sizes: list[int]) -> None:
        with contextlib.suppress(OSError), source:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 20):
                sizes.append(len(data))
                sink.sendall(data)

    def accept(door: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while client := door.accept()[0]:
                try:
                    server = socket.create_connection((host, int(port)))
                except ConnectionRefusedError:
                    client.close()
                    continue
                for ends in ((client, server, counts[0]), (server, client, counts[1])):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    with socket.create_server((host, 0)) as door:
        threading.Thread(target=accept, args=(door,), daemon=True).start()
        yield f"{host}:{door.getsockname()[1]}", counts
        door.shutdown(socket.SHUT_RDWR)
