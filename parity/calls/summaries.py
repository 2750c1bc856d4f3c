"""tf.summary, in both versions, and reading what it writes."""

from pathlib import Path

import tensorflow as tf

from calls.harness import v1


def values_in(folder):
    events = [event for path in Path(folder).glob("events.*") for event in v1.train.summary_iterator(str(path))]
    assert events[0].file_version and events[0].wall_time > 0
    return [(event.step, value) for event in events for value in event.summary.value]


def case_v1():
    with tf.Graph().as_default(), v1.Session() as session:
        assert v1.summary.merge_all() is None
        with v1.name_scope("layer"):
            for _ in range(2):
                v1.summary.scalar("the mean", 2)
            v1.summary.histogram("w:0", [1.0, 2.0, 4.0], family="weights")
        v1.summary.image("picture", tf.ones([2, 3, 4, 1]))
        v1.summary.text("note", tf.constant("hello"))
        extra = v1.summary.scalar("extra", 0.5, collections=["rare"])
        with v1.summary.FileWriter("logs", session.graph) as writer:
            writer.add_summary(session.run(v1.summary.merge_all()), 1)
            writer.add_summary(session.run(v1.summary.merge([v1.summary.merge_all("rare")])), 2)
            writer.add_summary(session.run(v1.summary.merge_all(scope="layer/the")), 3)
        parsed = v1.Summary.FromString(session.run(extra))
    return str(parsed), [
        (step, x.tag, x.WhichOneof("value"), x.simple_value, x.histo.sum, x.image.width, list(x.tensor.string_val))
        for step, x in values_in("logs")
    ]


def case_by_hand():
    summary = v1.Summary(value=[v1.Summary.Value(tag="a", simple_value=0)])
    summary.value.add(tag="b", simple_value=1.5)
    summary.value.add().tag = "c"
    with tf.Graph().as_default():
        v1.summary.FileWriterCache.get("logs").add_summary(summary, 7)
    v1.summary.FileWriterCache.clear()
    return summary.SerializeToString(), [(step, x.tag, x.HasField("simple_value")) for step, x in values_in("logs")]


def case_v2():
    unwritten = tf.summary.scalar("nowhere", 1, step=0)
    writer = tf.summary.create_file_writer("logs")
    with writer.as_default(step=4):
        tf.summary.scalar("loss", 0.25, description="How wrong")
        with tf.name_scope("inner"):
            tf.summary.text("note", "hello", step=tf.Variable(5, dtype=tf.int64))
        with tf.summary.record_if(False):
            tf.summary.scalar("skipped", 1)
        tf.summary.histogram("spread", [1.0, 2.0])
    writer.close()
    values = values_in("logs")
    arrays = [tf.make_ndarray(x.tensor) for _, x in values[:2]]
    return unwritten, [(step, x.tag) for step, x in values], arrays, values[0][1].metadata.summary_description
