"""ProfilerHook, and the traces of single runs."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import reckon.compat.v1 as tf
from reckon.python.client import timeline

TRACED = tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE)


def rows():
    return tf.data.Dataset.from_tensor_slices(({"x": np.float32([1, 2, 3, 4])}, np.float32([2, 4, 6, 8]))).repeat()


def regressor(folder):
    return tf.estimator.DNNRegressor([3], [tf.feature_column.numeric_column("x")], folder)


def events_in(text, phase="X"):
    return [event for event in json.loads(text)["traceEvents"] if event["ph"] == phase]


class OwnProfilerHook(tf.train.ProfilerHook):
    pass


@pytest.mark.parametrize("kind", [tf.estimator.ProfilerHook, OwnProfilerHook])
def test_the_hook_writes_one_step_in_each_period(kind, tmp_path):
    hook = kind(save_steps=4, output_dir=tmp_path / "traces", show_dataflow=False, show_memory=True)
    regressor(tmp_path).train(lambda: rows().batch(2), [hook], steps=9)
    assert sorted(path.name for path in (tmp_path / "traces").iterdir()) == ["timeline-4.json", "timeline-8.json"]
    text = (tmp_path / "traces/timeline-8.json").read_text()
    names = [event["name"] for event in events_in(text)]
    assert names.count("step") == 1
    assert "FusedMatMul" in names
    assert events_in(text, "C")
    assert not events_in(text, "s")


def test_a_slow_function_of_the_input_is_the_limit(tmp_path, caplog):
    def slowly(x):
        time.sleep(0.01)
        return x

    def input_fn():
        return rows().map(lambda x, y: (x, tf.reshape(tf.numpy_function(slowly, [y], tf.float32), []))).batch(4)

    regressor(tmp_path).train(input_fn, [tf.estimator.ProfilerHook(output_dir=tmp_path)], steps=10)
    assert "Input is the limit" in caplog.text
    assert "The slowest stage is map." in caplog.text
    bars = events_in((tmp_path / "trace.json").read_text())
    assert sum(bar["name"] == "map" and bar["dur"] > 9000 for bar in bars) >= 40


def test_a_monitored_session_is_traced_for_its_hooks(tmp_path):
    with tf.Graph().as_default():
        step = tf.train.get_or_create_global_step().assign_add(1)
        with tf.train.MonitoredSession(hooks=[tf.train.ProfilerHook(2, output_dir=str(tmp_path))]) as session:
            for _ in range(5):
                session.run(step)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["timeline-2.json", "timeline-4.json"]
    assert "AssignAdd" in (tmp_path / "timeline-4.json").read_text()


def test_a_run_is_traced_only_if_asked(tmp_path):
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.placeholder(tf.float32, [2, 2])
        y, feeds, metadata = tf.tanh(tf.matmul(x, x)), {x: np.eye(2)}, tf.RunMetadata()
        session.run(y, feeds, tf.RunOptions(), metadata)
        assert not metadata.step_stats.dev_stats
        for _ in range(2):
            session.run(y, feeds, TRACED, metadata)
    (device,) = metadata.step_stats.dev_stats
    assert [node.timeline_label for node in device.node_stats][1:] == ["Tanh = Tanh(MatMul)"]
    text = timeline.Timeline(metadata.step_stats).generate_chrome_trace_format()
    assert [event["args"]["name"] for event in events_in(text) if event["cat"] == "Op"] == ["MatMul", "Tanh"]
    assert [event["name"] for event in events_in(text, "f")] == ["MatMul"]
    with tf.summary.FileWriter(tmp_path) as writer:
        writer.add_run_metadata(metadata, "../step 1")
    assert (tmp_path / "timeline-..%2Fstep%201.json").read_text() == text


def test_what_a_trace_lacks_is_refused_by_name():
    with pytest.raises(AttributeError, match="partition_graphs"):
        _ = tf.RunMetadata().partition_graphs
    with pytest.raises(Exception, match="op_time='gpu'"):
        timeline.Timeline(tf.RunMetadata().step_stats).generate_chrome_trace_format(op_time="gpu")
    with pytest.raises(ValueError, match="save_steps and save_secs"):
        tf.estimator.ProfilerHook(1, 1)


def test_the_pages_script_runs(tmp_path):
    page = Path(__file__).resolve().parents[2] / "docs/profiling.md"
    (script,) = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    subprocess.run([sys.executable, "-c", script.replace("tensorflow", "reckon")], cwd=tmp_path, check=True)
    assert "MatMul" in (tmp_path / "timeline.json").read_text()
