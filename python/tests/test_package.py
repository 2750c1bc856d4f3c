"""How the package is imported, what it says of names that it lacks, and how arrays go in and out."""

import importlib
import subprocess
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest

import reckon as tf
import reckon.compat.v1 as v1


def run_script(folder, source, *options):
    script = folder / "script.py"
    script.write_text(textwrap.dedent(source))
    return subprocess.run([sys.executable, "-m", "reckon", *options, script, "x"], capture_output=True, text=True)


def test_a_namespace_is_the_same_under_each_name():
    assert importlib.import_module("reckon.compat.v1.errors") is tf.errors is v1.errors
    assert v1.compat.v2 is tf
    assert tf.Session is v1.Session


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("convert_to_tensr", "tf.convert_to_tensor"),
        ("FIFOQueue", "tf.data"),
        ("map_structure", "tf.nest.map_structure"),
    ],
)
def test_a_missing_name_gives_the_nearest(name, remedy):
    assert tf.nest
    assert not hasattr(tf, name)
    with pytest.raises(AttributeError, match=f"tf.{name} is not supported.*{remedy}"):
        getattr(tf, name)
    with pytest.raises(ImportError, match=remedy):
        exec(f"from reckon import {name}")


def test_a_missing_dtype_gives_the_nearest():
    with pytest.raises(NotImplementedError, match=r"float16 is not supported. Use tf\.float32"):
        tf.convert_to_tensor(1.0, tf.float16)


def test_narrow_arrays_are_widened():
    assert tf.convert_to_tensor(np.int8([-3])).dtype == tf.int32
    assert tf.convert_to_tensor(pd.Series(["b", "a"], dtype="category").cat.codes).numpy().tolist() == [1, 0]
    with pytest.raises(ValueError, match="does not fit int64"):
        tf.convert_to_tensor(np.uint64([2**63]))


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_every_kind_of_string_column_works(dtype):
    assert tf.convert_to_tensor(pd.Series(["é", ""], dtype=dtype)).numpy().tolist() == ["é".encode(), b""]
    with pytest.raises(ValueError, match=r"Element 1 is .*fillna"):
        tf.convert_to_tensor(pd.Series(["a", None], dtype=dtype))


def test_numpy_sees_a_tensor_without_a_copy_and_cannot_change_it():
    source = np.arange(4.0)
    tensor = tf.convert_to_tensor(source)
    source[0] = 9
    assert np.shares_memory(np.asarray(tensor), np.asarray(tensor))
    assert not np.asarray(tensor).flags.writeable
    tensor.numpy()[1] = 9
    assert tensor.numpy().tolist() == [0, 1, 2, 3]


def test_changing_the_result_of_a_run_changes_nothing_else():
    with tf.Graph().as_default(), v1.Session() as session:
        weights = tf.Variable([1.0, 2.0])
        fetches = [weights, weights * 2, weights[::1], tf.convert_to_tensor([3.0])]
        weights.initializer.run()
        for result in session.run(fetches + fetches):
            result += 100
            assert result.max() < 200
        assert [each.tolist() for each in session.run(fetches)] == [[1, 2], [2, 4], [1, 2], [3]]


def test_matplotlib_draws_tensors():
    from matplotlib.figure import Figure

    x = tf.convert_to_tensor([1.0, 2.0, 3.0])
    axes = Figure().subplots()
    (line,) = axes.plot(x, tf.Variable(x * x))
    axes.scatter(x, x, c=x)
    axes.imshow(x[:, None] * x)
    assert line.get_xydata()[:, 1].tolist() == [1, 4, 9]


def test_a_script_and_its_children_run_unedited(tmp_path):
    done = run_script(
        tmp_path,
        """
        import subprocess, sys
        import tensorflow as tf
        import tensorflow.compat.v1.errors
        from tensorflow.compat import v1
        print(tf.__name__, v1.__name__, tf.executing_eagerly(), __name__, sys.argv[1:], flush=True)
        subprocess.run([sys.executable, "-c", "import tensorflow; print(tensorflow.__name__)"])
        sys.exit(3)
        """,
    )
    assert (done.stdout, done.returncode) == ("reckon reckon.compat.v1 True __main__ ['x']\nreckon\n", 3), done.stderr


def test_a_script_for_tensorflow_1_builds_a_graph(tmp_path):
    source = """
        import tensorflow as tf
        x = tf.placeholder(tf.float32, [None, 2])
        print(tf.Session().run(x * x.shape[1].value, {x: [[1, 2]]}), x.shape[0].value, tf.__version__)
        """
    done = run_script(tmp_path, source)
    assert done.stdout == "[[2. 4.]] None 1.15.0\n"
    assert "uses tf.placeholder" in done.stderr
    assert "disable_v2_behavior" in run_script(tmp_path, source, "--v2").stderr
