"""The sources and stages of a Dataset. The twins of cases/dataset.cc."""

import numpy as np
import tensorflow as tf

from elements import reading
from twins import family

Dataset, AUTOTUNE, v1 = tf.data.Dataset, tf.data.AUTOTUNE, tf.compat.v1
count, slices = Dataset.range, Dataset.from_tensor_slices


def tens(n):
    return count(n * 10, n * 11)


def growing():
    features = {"grid": tf.TensorSpec([None, None]), "words": tf.TensorSpec([None], tf.string)}
    return Dataset.from_generator(
        lambda: (({"grid": np.full([n, 2 * n], n), "words": ["w"] * n}, n) for n in range(1, 6)),
        output_signature=(features, tf.TensorSpec([], tf.int32)),
    )


def numpy_batches(x, y):
    """TF's numpy_input_fn gives tensors that queues feed, and not a Dataset."""
    input_fn = v1.estimator.inputs.numpy_input_fn({"x": x.numpy()}, y.numpy(), 3, num_epochs=2, shuffle=False)
    batches = []
    with tf.Graph().as_default():
        batch = input_fn()
        specs = tf.nest.map_structure(tf.TensorSpec.from_tensor, batch)
        with v1.train.MonitoredSession() as session:
            while not session.should_stop():
                batches.append(session.run(batch))
    return Dataset.from_generator(lambda: batches, output_signature=specs)


def ones_on_host(n):
    return tf.ensure_shape(tf.numpy_function(lambda size: np.ones(size, np.float32), [n], tf.float32), [None])


def two_calls_in_a_session():
    with tf.Graph().as_default(), v1.Session() as session:
        iterator = v1.data.make_one_shot_iterator(count(9).batch(2))
        first, second = iterator.get_next(), iterator.get_next()
        return [session.run(fetch) for fetch in (first, second, second, first)]


DATASETS = {
    "from_tensors": lambda x, y: Dataset.from_tensors({"x": x, "y": y}),
    "from_tensor_slices": lambda x, y: slices(({"x": x}, y)),
    "range": lambda: count(10, -3, -4),
    "from_generator": lambda: growing().take(2).repeat(2),
    "numpy_input_fn": numpy_batches,
    "map": lambda *x: slices(x).map(lambda a, b: (b, a * 2)),
    "parallel_map": lambda: count(40).map(lambda n: n * n, AUTOTUNE),
    "host_map": lambda: count(3).map(ones_on_host),
    "host_function": lambda: count(3).map(ones_on_host),
    "filter": lambda x: slices(x).filter(lambda n: n > 1),
    "shuffle_keeps_epochs_apart": lambda: count(9).shuffle(4).repeat(2).batch(9).map(tf.sort),
    "repeat_take_skip": lambda: count(3).repeat(-1).skip(2).take(5).take(-1).repeat(2),
    "nothing": lambda: count(3).skip(-1).repeat().concatenate(count(3).repeat(0)),
    "batch": lambda *x: slices(x).batch(2),
    "batch_dropping": lambda *x: slices(x).batch(2, drop_remainder=True),
    "padded_batch": lambda: growing().padded_batch(3),
    "padded_batch_as_told": lambda: growing().padded_batch(
        2, ({"grid": [None, 9], "words": [4]}, []), ({"grid": -1.0, "words": "?"}, 0), drop_remainder=True
    ),
    "map_and_batch": lambda: count(7).apply(tf.data.experimental.map_and_batch(lambda n: n + 1, 3, None, True)),
    "unbatch": lambda *x: slices(x).batch(2).unbatch(),
    "prefetch_cache": lambda: count(4).prefetch(2).cache().repeat(2).prefetch(AUTOTUNE),
    "shard": lambda: count(11).shard(4, 2),
    "zip": lambda x, y: Dataset.zip(count(9), slices(x), slices(y).skip(1)),
    "zip_by_name": lambda _, y: Dataset.zip({"n": count(2), "a": slices(y)}),
    "concatenate": lambda x, _: slices(x).concatenate(Dataset.from_tensors(tf.ones([3]))),
    "enumerate": lambda _, y: slices(y).enumerate(-2),
    "flat_map": lambda x, _: slices(x).flat_map(slices),
    "interleave": lambda x: slices(x).interleave(tens, 3),
    "interleave_blocks": lambda x: slices(x).interleave(tens, 2, 3),
    "interleave_wide": lambda x: slices(x).interleave(tens, 16, 2),
    "interleave_parallel": lambda x: slices(x).interleave(tens, 3, 2, 2),
}

TestDataset = family(
    "dataset", {name: reading(make) for name, make in DATASETS.items()} | {"one_shot_iterator": two_calls_in_a_session}
)
