"""Prints the figures of several rounds beside their targets."""

import math
import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import Figures

FORMATS = {
    "rows_per_sec": ("Rows per second", ",.0f"),
    "mb_per_sec": ("Megabytes per second", ",.0f"),
    "examples_per_sec": ("Examples per second", ",.0f"),
    "example_calls_per_sec": ("Calls per second, with an Example", ",.0f"),
    "raw_calls_per_sec": ("Calls per second, with raw features", ",.0f"),
    "requests_per_sec": ("Requests per second", ",.0f"),
    "p50_ms": ("Median latency, ms", ".2f"),
    "p99_ms": ("99th percentile, ms", ".2f"),
    "right_share": ("Answered, and rightly", ".4%"),
    "pulled_kb": ("From the server, KB", ",.0f"),
    "pushed_kb": ("To the server, KB", ",.0f"),
    "chief_cpu_ms": ("Trainer's CPU time, ms", ".1f"),
    "ps_cpu_ms": ("Server's CPU time, ms", ".1f"),
    "step_ms": ("Step, ms", ".3f"),
    "save_s": ("Save, s", ".3f"),
    "pause_s": ("Training waits for a save, s", ".3f"),
    "restore_s": ("Restore, s", ".3f"),
    "import_s": ("Start and import, s", ".2f"),
    "first_step_s": ("Launch to first step, s", ".2f"),
    "wall_s": ("Whole run, s", ".1f"),
    "checkpoint_mb": ("Weights and optimizer state, MB", ",.0f"),
    "peak_mb": ("Peak memory, MB", ",.0f"),
    "auc": ("AUC", ".4f"),
    "accuracy": ("Accuracy", ".4f"),
    "label_mean": ("Share of positive labels", ".3f"),
}


@dataclass(frozen=True)
class Target:
    """A bound on our median, or with `relative` on its ratio to the other side's."""

    bound: float
    at_least: bool
    relative: bool = False

    def is_met(self, ours: float, theirs: float) -> bool:
        value = ours / theirs if self.relative else ours
        return value >= self.bound if self.at_least else value <= self.bound

    def __str__(self) -> str:
        return f"{'at least' if self.at_least else 'at most'} {self.bound:g}{'x' if self.relative else ''}"


def hardware() -> str:
    name = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return f"{name[1] if name else platform.machine()}, {len(os.sched_getaffinity(0))} cores, {memory / 2**30:.0f} GiB"


def print_comparison(
    ours: list[Figures],
    theirs: list[Figures],
    targets: dict[str, Target],
    sides: tuple[str, str] = ("Reckon", "TensorFlow 2.15"),
) -> list[str]:
    """Returns the titles of the figures that miss their targets."""
    rows, missed = [["", *sides, "Ratio", "Target"]], []
    for key, (title, _) in FORMATS.items():
        if key not in ours[0] and key not in targets:
            continue
        has_both = key in theirs[0]
        our_median, their_median = median_of(ours, key), median_of(theirs, key) if has_both else math.nan
        if key in targets and not targets[key].is_met(our_median, their_median):
            missed.append(title)
        verdict = f"{targets[key]}: {'MISSED' if title in missed else 'met'}" if key in targets else ""
        beside = [_summary(theirs, key), f"{our_median / their_median:.2f}x"] if has_both else ["", ""]
        rows.append([title, _summary(ours, key), *beside, verdict])
    print_table(rows)
    return missed


def print_race(sides: dict[str, list[Figures]], key: str, targets: dict[str, Target]) -> list[str]:
    """One figure of the first side beside each other's. Returns the sides against which it misses its target."""
    (leader, ours), *others = sides.items()
    rows, missed = [["", FORMATS[key][0], "First over this", "Target"], [leader, _summary(ours, key), "", ""]], []
    for side, theirs in others:
        our_median, their_median = median_of(ours, key), median_of(theirs, key)
        if side in targets and not targets[side].is_met(our_median, their_median):
            missed.append(side)
        verdict = f"{targets[side]}: {'MISSED' if side in missed else 'met'}" if side in targets else ""
        rows.append([side, _summary(theirs, key), f"{our_median / their_median:.2f}x", verdict])
    print_table(rows)
    return missed


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def median_of(rounds: list[Figures], key: str) -> float:
    return median(figures[key] for figures in rounds)


def _summary(rounds: list[Figures], key: str) -> str:
    values, spec = [figures[key] for figures in rounds], FORMATS[key][1]
    middle, low, high = (format(statistic(values), spec) for statistic in (median, min, max))
    return middle if low == high else f"{middle} ({low} to {high})"
