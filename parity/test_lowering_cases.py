"""TensorFlow runs the exports of cases/lowering.cc, and all families together export every op that can be."""

import re
import subprocess
from pathlib import Path

import pytest

from twins import PROGRAM, family, run_family

CASES = [
    *("bool", "string", "uint8", "int32", "int64", "float32", "float64", "networks_in_float64", "not_a_number"),
    *("scalars", "eight_axes", "repeated_axes", "contractions", "integer_spellings", "columns", "sparse_steps"),
    *("nested_control", "branches_of_nothing", "seeded_draws", "bytes", "odd_names", "refusals"),
]

TestLowering = family("lowering", dict.fromkeys(CASES))


@pytest.mark.last  # A family runs only once, and some need their module's fixtures for that.
def test_each_exportable_op_is_in_some_export():
    code = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    cases = [case for name in re.findall(r'= family\(\s*"(\w+)"', code) for case in run_family(name).values()]
    exportable = subprocess.check_output([PROGRAM, "--exportable-ops"], text=True).split()
    assert "Conv2D" in exportable
    assert sorted(set(exportable).difference(*(case["exported_ops"] for case in cases))) == []
