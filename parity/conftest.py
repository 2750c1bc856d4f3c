import logging
import os

import pytest

# TensorFlow reads these when it is first imported.
os.environ.update(
    TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0", TF_NUM_INTEROP_THREADS="1", TF_NUM_INTRAOP_THREADS="1"
)
logging.disable(logging.WARNING)
pytest.register_assert_rewrite("compare", "twins")


@pytest.fixture(autouse=True)
def _work_in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.get_closest_marker("last") is not None)


def pytest_terminal_summary(terminalreporter):
    largest = {}
    for report in terminalreporter.stats.get("passed", []):
        for kind, difference in report.user_properties:
            largest[kind] = max(largest.get(kind, (0, "")), (difference, report.head_line))
    for kind, (difference, test) in largest.items():
        terminalreporter.line(f"Largest difference from TensorFlow in {kind}: {difference:.1e} ({test})")
