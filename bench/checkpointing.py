"""Saving and restoring the clicks model, beside TensorFlow and the disk.

Each side's figure in a round is its best of three turns. The first turn also pays for memory that the machine has not
used lately, which in a virtual one can cost more than the save.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import measure
import report
from report import Target
from workloads import BIN, HERE, Workload

CHUNK_BYTES = 1 << 20
HALF_THE_TIME = Target(0.5, at_least=False, relative=True)
DISKS_RATE = Target(1.1, at_least=False, relative=True)


def compare(workload: Workload, rounds: Iterable[int]) -> list[str]:
    ours: list[measure.Figures] = []
    theirs: list[measure.Figures] = []
    disk = []
    programs: list[measure.Command] = [[BIN / "checkpoint_times"], [sys.executable, HERE / "tf_checkpoint.py"]]
    with tempfile.TemporaryDirectory() as model:
        measure.run([*workload.command("train.max_steps=10", "data.eval=null", "export=false"), "--model-dir", model])
        size = measure.checkpoint_bytes(Path(model))
        for _ in rounds:
            for side, program in zip((ours, theirs), programs, strict=True):
                with tempfile.TemporaryDirectory() as folder:
                    side += measure.only([measure.run([*program, model, folder])], "save_s", "pause_s", "restore_s")
                os.sync()
            with tempfile.TemporaryDirectory() as folder:
                disk.append({"save_s": min(_seconds_to_write(Path(folder, str(turn)), size) for turn in range(3))})

    print(f"\ncheckpoint: the {size / 1e6:.0f} MB of the clicks model, restored from the system's cache\n")
    missed = report.print_comparison(ours, theirs, {"restore_s": HALF_THE_TIME})
    print("\nTensorFlow's save does not wait for the disk, as ours does. Beside a plain write and sync of as much:\n")
    beats_tensorflow = HALF_THE_TIME.is_met(*(report.median_of(side, "save_s") for side in (ours, theirs)))
    targets = {} if beats_tensorflow else {"save_s": DISKS_RATE}
    return missed + report.print_comparison(measure.only(ours, "save_s"), disk, targets, sides=("Reckon", "The disk"))


def _seconds_to_write(path: Path, size: int) -> float:
    chunk = os.urandom(CHUNK_BYTES)
    with path.open("wb", buffering=0) as file:
        start = time.perf_counter()
        for offset in range(0, size, CHUNK_BYTES):
            file.write(chunk[: size - offset])
        os.fsync(file.fileno())
        return time.perf_counter() - start
