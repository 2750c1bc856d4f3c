"""A chief, a worker and a parameter server on loopback: their speed beside TensorFlow's, and what a step costs."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

import measure
import report
from report import Target

HERE = Path(__file__).resolve().parent
BATCH_SIZE = 512
CENSUS_STEPS = 2500
CLICKS_STEPS = (50, 350)
BUCKETS = (200_000, 20_000)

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
    runs: tuple[list[measure.Figures], ...] = [], []
    for _ in rounds:
        for side, buckets in zip(runs, BUCKETS, strict=True):
            short, long = (_cost_of_clicks(reckon, train, buckets, steps) for steps in CLICKS_STEPS)
            side.append({key: (long[key] - short[key]) / (CLICKS_STEPS[1] - CLICKS_STEPS[0]) for key in long})
    print("\ntraffic: a step of clicks at batch 512, on a chief and a server, by the rows in each of its 26 tables\n")
    same = Target(1.05, at_least=False, relative=True)
    large, small = (f"{buckets:,} rows" for buckets in BUCKETS)
    return report.print_comparison(runs[0], runs[1], {"pulled_kb": same, "pushed_kb": same}, sides=(large, small))


def _cost_of_clicks(reckon: Path, train: Path, buckets: int, steps: int) -> measure.Figures:
    """Of a whole run. The difference of two leaves out the start and the checkpoints, which do carry whole tables."""
    sizes = [word for i in range(1, 27) for word in _set(f"columns.C{i}", hash_bucket_size=buckets)]
    settings = [*_set(train=train, eval="null"), *_set("train", max_steps=steps), "--set", "export=false", *sizes]
    cluster = _free_cluster("chief", "ps")
    with _relay(cluster["ps"][0]) as (address, counts):
        command: measure.Command = [reckon, "train", HERE / "jobs/clicks.yaml", "--json", *settings]
        figures = _run_cluster(command, cluster, chiefs_view={**cluster, "ps": [address]})
    times = {key: figures[key] for key in ("chief_cpu_ms", "ps_cpu_ms")}
    return {"pushed_kb": sum(counts[0]) / 1e3, "pulled_kb": sum(counts[1]) / 1e3, **times}


def _set(section: str = "data", **keys: object) -> list[str]:
    return [word for key, value in keys.items() for word in ("--set", f"{section}.{key}={value}")]


def _free_cluster(*roles: str) -> Cluster:
    with contextlib.ExitStack() as held:
        ports = [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in roles]
    return {role: [f"127.0.0.1:{port}"] for role, port in zip(roles, ports, strict=True)}


def _run_cluster(command: measure.Command, cluster: Cluster, chiefs_view: Cluster | None = None) -> measure.Figures:
    """The chief's figures, and the CPU time of each task. The others are then stopped, as TensorFlow's ps must be."""

    def environment(role: str, view: Cluster) -> dict[str, str]:
        config = json.dumps({"cluster": view, "task": {"type": role, "index": 0}})
        return {**os.environ, "TF_CONFIG": config, "no_proxy": "127.0.0.1"}

    with tempfile.TemporaryDirectory() as folder:
        task = [*command, "--model-dir", folder]
        others = {
            role: subprocess.Popen(
                task, env=environment(role, cluster), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            for role in cluster
            if role != "chief"
        }
        times = {}
        try:
            figures = measure.run(task, environment("chief", chiefs_view or cluster))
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
