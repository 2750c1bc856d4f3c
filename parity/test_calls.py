"""The Python package gives TensorFlow's results for the cases in calls/."""

import functools
import json
import tempfile
from pathlib import Path

import pytest

from calls import harness
from package import assert_same, run_with_reckon

FAMILIES = sorted({path.stem for path in (Path(__file__).parent / "calls").glob("*.py")} - {"__init__", "harness"})


def cases():
    """Read from the text, so that choosing one family does not import the others."""
    for family in FAMILIES:
        for line in (Path(__file__).parent / "calls" / f"{family}.py").read_text().splitlines():
            if line.startswith("def case_"):
                name = line.removeprefix("def ").partition("(")[0]
                yield pytest.param(family, name, id=f"{family}.{name.removeprefix('case_')}")


@functools.cache
def under_reckon(family):
    with tempfile.NamedTemporaryFile() as out:
        run_with_reckon("-m", "calls.harness", family, out.name)
        return json.load(out)


@pytest.mark.parametrize(("family", "name"), list(cases()))
def test_call(family, name):
    ours = under_reckon(family)[name]
    if "error" in ours:
        pytest.fail(ours["error"], pytrace=False)
    case = harness.cases_of(family)[name]
    assert_same(ours["result"], harness.result_of(case), getattr(case, "tolerance", 1e-5))
