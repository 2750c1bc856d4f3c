"""Arguments of the wrong type, logical devices, and the variables of an export."""

import pytest

import reckon as tf
from reckon._estimator import devices


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tf.strings.split(["a"], 1), "A string is needed as sep, not 1"),
        (lambda: tf.strings.join(["a"], None), "A string is needed as separator, not None"),
        (lambda: tf.strings.regex_replace("a", "a", 2), "A string is needed as rewrite, not 2"),
        (lambda: tf.strings.as_string(1.0, 2.5), "An integer is needed as precision, not 2.5"),
        (lambda: tf.io.decode_csv("1", [0], na_value=0), "A string is needed as na_value, not 0"),
        (lambda: tf.reduce_sum([1], 0.5), "An integer is needed as the axis of a reduction, not 0.5"),
        (lambda: tf.reshape([1], [1.5]), "An integer is needed as a size, not 1.5"),
    ],
)
def test_a_wrong_type_is_named(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_the_cpu_divides_into_logical_devices(monkeypatch):
    monkeypatch.setattr(devices, "_cpu_parts", [])
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    parts = tf.config.list_logical_devices("CPU")
    assert [part.name for part in parts] == ["/device:CPU:0", "/device:CPU:1"]
    assert tf.distribute.MirroredStrategy(parts).num_replicas_in_sync == 2


def test_one_replica_reads_and_gathers():
    strategy = tf.distribute.OneDeviceStrategy("/cpu:0")
    rows = strategy.distribute_datasets_from_function(
        lambda context: tf.data.Dataset.range(4).batch(context.get_per_replica_batch_size(2))
    )
    assert strategy.gather(next(iter(rows)), 0).numpy().tolist() == [0, 1]


def test_a_loaded_model_has_its_variables(tmp_path):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        x, w = v1.placeholder(tf.float32), v1.Variable(3.0, name="w")
        session.run(w.initializer)
        v1.saved_model.simple_save(session, tmp_path / "export", {"x": x}, {"y": x * w})
    assert [(each.name, each.numpy()) for each in tf.saved_model.load(tmp_path / "export").variables] == [("w:0", 3)]
