"""Whole programs, in the styles that people publish, end with the same JSON line under TensorFlow and the package.

Random numbers differ between the two, so a script reports exact values only where it starts from fixed weights, and
otherwise whether it learned.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from package import assert_same, run_with_reckon

SCRIPTS = sorted((Path(__file__).parent / "scripts").glob("*.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_script(script):
    ours = run_with_reckon(script, "--folder=ours")
    theirs = subprocess.run([sys.executable, script, "--folder=theirs"], capture_output=True, text=True)
    assert theirs.returncode == 0, theirs.stderr
    assert_same(json.loads(ours.splitlines()[-1]), json.loads(theirs.stdout.splitlines()[-1]), 1e-3)
