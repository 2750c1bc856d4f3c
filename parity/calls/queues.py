"""TF 1's input queues and readers."""

from pathlib import Path

import numpy as np
import tensorflow as tf

from calls.harness import raises

v1 = tf.compat.v1


def drained(build):
    with tf.Graph().as_default(), v1.Session() as session:
        fetches, results = build(), []
        session.run(v1.local_variables_initializer())
        coordinator = v1.train.Coordinator()
        threads = v1.train.start_queue_runners(session, coordinator)
        while not raises(tf.errors.OutOfRangeError, lambda: results.append(session.run(fetches))):
            pass
        coordinator.request_stop()
        coordinator.join(threads)
        return results, [leaf.shape for leaf in tf.nest.flatten(fetches) if isinstance(leaf, tf.Tensor)]


def files(*contents, epochs=1):
    for number, content in enumerate(contents):
        Path(f"part-{number}").write_bytes(content)
    return v1.train.string_input_producer([f"part-{n}" for n in range(len(contents))], epochs, shuffle=False)


def case_lines_in_batches():
    def build():
        key, line = v1.TextLineReader(skip_header_lines=1).read(files(b"h\n1,a\n2,b\n", b"h\n3,c\n", epochs=2))
        number, word = v1.decode_csv(line, [[0.0], [""]])
        return v1.train.batch({"key": key, "x": number * 2, "word": word}, 4, allow_smaller_final_batch=True)

    return drained(build)


def case_many_at_once():
    def build():
        _, lines = v1.TextLineReader().read_up_to(files(b"1\n2\n3\n4\n5\n"), 3)
        return v1.train.batch([v1.string_to_number(lines)], 2, enqueue_many=True)

    return drained(build)


def case_records_with_lists():
    with tf.io.TFRecordWriter("records") as writer:
        for count in range(1, 5):
            example = tf.train.Example()
            example.features.feature["ids"].int64_list.value.extend(range(count))
            writer.write(example.SerializeToString())

    def ids():
        _, record = v1.TFRecordReader().read(v1.train.string_input_producer(["records"], 1))
        return v1.parse_single_example(record, {"ids": v1.VarLenFeature(tf.int64)})["ids"]

    return drained(lambda: v1.train.batch([ids()], 2)), drained(
        lambda: v1.train.batch([ids().values], 2, dynamic_pad=True)
    )


def case_bytes():
    fixed = drained(lambda: v1.FixedLengthRecordReader(2, header_bytes=1).read(files(b"-abcd"))[1])
    return fixed, drained(lambda: list(v1.WholeFileReader().read(files(b"one", b"two"))))


def case_slices_and_ranges():
    def build():
        x, y = v1.train.slice_input_producer([np.eye(4), list("abcd")], 1, shuffle=False)
        number = v1.train.range_input_producer(9, 1, shuffle=False).dequeue()
        return v1.train.batch([x + 1, y, number], 2)

    return drained(build), drained(lambda: v1.train.input_producer([1, 2, 3], None, 1, False).dequeue_many(2))


def case_shuffled_with_new_random_numbers_for_each_example():
    def build():
        (x,) = v1.train.slice_input_producer([tf.range(40)], 1)
        return v1.train.shuffle_batch([x, tf.random.uniform([])], 20, capacity=50, min_after_dequeue=10)

    batches, shapes = drained(build)
    seen, noise = (np.concatenate(parts).tolist() for parts in zip(*batches, strict=True))
    return sorted(seen), seen == sorted(seen), len(set(noise)) > 30, shapes


def case_for_an_estimator():
    def input_fn():
        x, y = v1.train.batch(v1.train.slice_input_producer([[1.0, 2, 3, 4], [2.0, 4, 6, 8]], 3, shuffle=False), 2)
        return {"x": x}, y

    model = v1.estimator.LinearRegressor([tf.feature_column.numeric_column("x")], "model")
    return model.train(input_fn).evaluate(input_fn)
