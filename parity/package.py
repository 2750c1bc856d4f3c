"""Runs Python code under the reckon package, in that package's own environment."""

import math
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run_with_reckon(*arguments: str | Path) -> str:
    """`python -m reckon ARGUMENTS`. Gives what it printed."""
    path = os.pathsep.join(str(ROOT / folder) for folder in ("python", "build/release/python", "parity"))
    command = [os.environ["RECKON_PYTHON"], "-m", "reckon", "--v2", *map(str, arguments)]
    done = subprocess.run(command, env={**os.environ, "PYTHONPATH": path}, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_same(ours: object, theirs: object, tolerance: float, place: str = "result") -> None:
    """Of two values from JSON."""
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours:
            assert_same(ours[key], theirs[key], tolerance, f"{place}[{key!r}]")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, tolerance, f"{place}[{index}]")
    elif isinstance(ours, float) and isinstance(theirs, float):
        is_close = math.isclose(ours, theirs, rel_tol=tolerance, abs_tol=tolerance)
        assert is_close or (math.isnan(ours) and math.isnan(theirs)), f"{place} is {ours}, and TensorFlow's {theirs}"
    else:
        assert ours == theirs, f"{place} is {ours!r:.500}, and TensorFlow's {theirs!r:.500}"
