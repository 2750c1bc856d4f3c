"""TPUEstimator without a TPU: what its functions are given, what it computes, and what it refuses."""

from functools import partial

import numpy as np
import tensorflow as tf

from twins import family

v1 = tf.compat.v1
tpu = v1.estimator.tpu
Pipeline = tpu.InputPipelineConfig


class Line:
    """A line through the origin, which notes what it is given."""

    def __init__(self, x, y):
        self.rows = {"x": x.numpy()}, y.numpy()
        self.told, self.hosted = [], []

    def note(self, params):
        self.told += [params.get("batch_size", -1), int(params.get("use_tpu", -1))]

    def count_rows(self, batch):
        self.hosted.append(len(batch))
        return batch

    def build(self, features, labels, mode, params):
        self.note(params)
        slope = v1.get_variable("slope", [], initializer=v1.zeros_initializer())
        y = slope * features["x"]
        fields = {
            "predictions": {"y": y},
            "scaffold_fn": lambda: v1.train.Scaffold(init_fn=lambda _, session: slope.load(0.5, session)),
            "host_call": (lambda batch: tf.numpy_function(self.count_rows, [batch], tf.float32), [features["x"]]),
        }
        if mode != "infer":
            fields["loss"] = tf.reduce_mean(tf.square(y - labels))
        if mode == "train":
            optimizer = v1.train.MomentumOptimizer(0.1, 0.5)
            fields["train_op"] = optimizer.minimize(fields["loss"], v1.train.get_global_step())
        if mode == "eval":
            fields["eval_metrics"] = (
                lambda wanted, got: {"error": v1.metrics.mean_absolute_error(wanted, got)},
                [labels, y],
            )
        return tpu.TPUEstimatorSpec(mode, **fields)

    def estimator(self, folder, config=None, **options):
        return tpu.TPUEstimator(
            self.build, folder, tpu.RunConfig(config), use_tpu=False, export_to_tpu=False, **options
        )

    def input(self, mode, params):
        self.note(params)
        rows = tf.data.Dataset.from_tensor_slices(self.rows)
        return rows.repeat(None if mode == "train" else 1).batch(params.get("batch_size", 5))


def receive():
    features = {"x": v1.placeholder(tf.float32, [None])}
    return tf.estimator.export.ServingInputReceiver(features, features)


def whole_life(x, y, **options):
    line = Line(x, y)
    model = line.estimator("model", **options)
    scores = model.train(line.input, steps=7).evaluate(line.input)
    predicted = [row["y"] for row in model.predict(line.input)]
    model.export_saved_model("export", receive)
    return {
        "told": np.int64(line.told),
        "hosted": np.int64(line.hosted),
        "scores": np.float32([scores["loss"], scores["error"]]),
        "predicted": np.float32(predicted),
        "names": np.array(model.get_variable_names()),
    }


CONFIGS = {
    "no steps": {"iterations_per_loop": 0},
    "minutes": {"iterations_per_loop": "30m"},
    "digits": {"iterations_per_loop": "30"},
    "days": {"iterations_per_loop": "2d"},
    "no seconds": {"iterations_per_loop": "0s"},
    "no shards": {"num_shards": 0},
    "3 cores": {"num_cores_per_replica": 3},
    "128 cores": {"num_cores_per_replica": 128},
    "256 cores": {"num_cores_per_replica": 256},
    "negative sleep": {"initial_infeed_sleep_secs": -1},
    "broadcast evaluation": {"eval_training_input_configuration": Pipeline.BROADCAST},
} | {
    name: {"num_cores_per_replica": cores, "per_host_input_for_training": pipeline, "input_partition_dims": dims}
    for name, cores, pipeline, dims in [
        ("partitions", 2, Pipeline.PER_HOST_V2, [[1, 2]]),
        ("three partitions", 2, Pipeline.PER_HOST_V2, [[1], [1], [1]]),
        ("partitions in v1", 2, True, [[1, 2]]),
        ("partitions without cores", None, Pipeline.PER_HOST_V2, [[1, 2]]),
    ]
}


def is_refused(action):
    try:
        action()
    except ValueError:
        return True
    return False


def refusals(x, y):
    line = Line(x, y)
    sliced = line.estimator("sliced", tpu.TPUConfig(eval_training_input_configuration=Pipeline.SLICED))
    attempts = {name: partial(tpu.TPUConfig, **fields) for name, fields in CONFIGS.items()}
    attempts |= {
        key: partial(line.estimator, "unused", params={key: 1}) for key in ("batch_size", "context", "use_tpu")
    }
    attempts |= {
        "input without params": lambda: sliced.train(lambda: line.input("train", {}), steps=1),
        "sliced training": lambda: sliced.train(line.input, steps=1),
        "sliced evaluation": lambda: sliced.evaluate(line.input),
        "sliced prediction": lambda: next(sliced.predict(line.input)),
    }
    return {name: is_refused(action) for name, action in attempts.items()}


SIZES = {"train_batch_size": 3, "eval_batch_size": 4, "predict_batch_size": 6}

TestTpu = family(
    "tpu",
    {
        "with_sizes": partial(whole_life, config=tpu.TPUConfig(50, 8), params={"use_tpu": True}, **SIZES),
        "without_sizes": whole_life,
        "refusals": refusals,
    },
)
