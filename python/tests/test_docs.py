import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def output_of(*arguments, cwd=None):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_pages_script_prints_what_it_says(tmp_path):
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert output_of("-c", script, cwd=tmp_path) == script.rpartition("# ")[2]


def test_the_list_of_names_is_current():
    remedy = "./run python tools/list_names.py > docs/python-names.md"
    assert output_of(ROOT / "tools/list_names.py") == (ROOT / "docs/python-names.md").read_text(), f"Run {remedy}"
