"""The tables, jobs and programs that the benchmarks share."""

import functools
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import yaml

HERE = Path(__file__).resolve().parent
BIN = HERE.parent / "build/release/bin"
CACHE = HERE.parent / "build/bench"
DEFAULT_DATA = HERE.parent.parent / "shared/data"


@dataclass(frozen=True)
class Workload:
    name: str
    train: Path
    eval: Path
    source: str
    least_auc: float | None = None

    def job(self) -> Any:
        return yaml.safe_load((HERE / f"jobs/{self.name}.yaml").read_text())

    def command(self, *settings: str) -> list[str | Path]:
        """Trains by the job, with each KEY=VALUE set."""
        changes = (f"--set={setting}" for setting in (f"data.train={self.train}", f"data.eval={self.eval}", *settings))
        return [BIN / "reckon", "train", HERE / f"jobs/{self.name}.yaml", *changes, "--json"]


def census(data: Path | None) -> Workload:
    train, test = ((data or DEFAULT_DATA) / "census" / name for name in ("adult.data", "adult.test"))
    if train.is_file() and test.is_file():
        return Workload("census", train, test, "the UCI files", least_auc=0.9)
    if data:
        sys.exit(f"{train} or {test} is missing. Put the UCI Adult files there, or leave out --data.")
    train, test = generate("make_census.py", 32_561, seed=1), generate("make_census.py", 16_281, seed=2)
    return Workload("census", train, test, "a generated stand-in for the UCI files (give those with --data)")


def clicks() -> Workload:
    train, test = generate("make_clicks.py", 400_000, seed=1), generate("make_clicks.py", 50_000, seed=2)
    return Workload("clicks", train, test, "a generated click log")


def generate(script: str, *sizes: int, seed: int) -> Path:
    arguments = [str(number) for number in (*sizes, seed)]
    return cached(
        f"{Path(script).stem.removeprefix('make_')}-{'-'.join(arguments)}.txt",
        HERE / script,
        lambda file: subprocess.run([sys.executable, HERE / script, *arguments], stdout=file, check=True),
    )


def cached(name: str, source: Path, write: Callable[[TextIO], object]) -> Path:
    """A table that is written again only when `source` has changed."""
    table = CACHE / name
    if not table.exists() or table.stat().st_mtime < source.stat().st_mtime:
        print(f"Generating {table}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = table.with_suffix(".partial")
        with partial.open("w") as file:
            write(file)
        partial.replace(table)
    return table


@functools.cache
def peer_python() -> str:
    """The interpreter that has PyTorch, JAX and Vowpal Wabbit. The first use on a machine installs them."""
    ask: list[str | Path] = [HERE.parent / "run", "peers", "-c", "import sys; print(sys.executable, end='')"]
    return subprocess.run(ask, stdout=subprocess.PIPE, text=True, check=True).stdout
