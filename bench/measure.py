"""Runs a program, and measures it from outside."""

import json
import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event

Figures = dict[str, float]
Command = Sequence[str | Path]


def run(command: Command, environment: dict[str, str] | None = None, folder: str | None = None) -> Figures:
    """The JSON object that the program prints, if it prints one, with `wall_s`, `cpu_s` and `peak_mb` added."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=environment, cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            sys.exit(f"{errors.read()}\n{' '.join(map(str, command))} exited with {process.returncode}.")
        used = {"wall_s": seconds, "cpu_s": usage.ru_utime + usage.ru_stime, "peak_mb": usage.ru_maxrss * 1024 / 1e6}
        try:
            return {**json.loads(output.read()), **used}
        except json.JSONDecodeError:
            return used


def train(command: Command) -> Figures:
    """Runs a trainer on a new model folder. `first_step_s` is from its launch to the summary of step 1."""
    with tempfile.TemporaryDirectory() as folder:
        launch = time.time()
        figures = run([*command, "--model-dir", folder])
        first_step = min(event.wall_time for event in _events(Path(folder)) if event.step == 1 and event.summary.value)
        figures["checkpoint_mb"] = checkpoint_bytes(Path(folder)) / 1e6
    if "train_examples" in figures:
        figures["step_ms"] = 1000 * figures["train_examples"] / figures["examples_per_sec"] / figures["global_step"]
    # A child starts with its parent's peak, which is why this process imports neither TensorFlow nor NumPy.
    if figures["peak_mb"] <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:
        sys.exit(f"The peak memory of {command[0]} is hidden by that of the benchmark itself.")
    return figures | {"first_step_s": first_step - launch}


def checkpoint_bytes(folder: Path) -> int:
    return max(path.stat().st_size for path in folder.glob("model.ckpt-*.data-*"))


def only(runs: list[Figures], *keys: str) -> list[Figures]:
    return [{key: figures[key] for key in keys} for figures in runs]


def _events(folder: Path) -> Iterator[Event]:
    """A record is its length, a checksum, the event and another checksum."""
    for path in folder.glob("events.out.tfevents.*"):
        with path.open("rb") as file:
            while header := file.read(12):
                length, _ = struct.unpack("<QI", header)
                event = Event.FromString(file.read(length + 4)[:length])
                yield event
                if event.step > 1:
                    break
