import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from jobs import Arrays, Settings
from oracle.columns import make_column
from oracle.inputs import read_rows
from oracle.optimizers import make_optimizer

MODELS = {
    "linear_classifier": "LinearClassifier",
    "linear_regressor": "LinearRegressor",
    "dnn_classifier": "DNNClassifier",
    "dnn_regressor": "DNNRegressor",
    "dnn_linear_combined_classifier": "DNNLinearCombinedClassifier",
    "dnn_linear_combined_regressor": "DNNLinearCombinedRegressor",
}

# Optimizing and saving a graph take longer than running it for 100 small steps.
QUICK_START = {
    "session_config": tf.compat.v1.ConfigProto(
        device_count={"CPU": 2},  # A checkpoint has a shard for each device that holds variables.
        graph_options={"rewrite_options": {"disable_meta_optimizer": True}},
    ),
    "checkpoint_save_graph_def": False,
}


class Oracle:
    """TensorFlow, running `job` in the model folder `folder`. It never shuffles."""

    def __init__(self, job: Settings, folder: str) -> None:
        self.job, self.folder = job, folder
        is_v1 = job["model"].get("compat") == "v1"
        options = {key: _argument(key, value, job["columns"], is_v1) for key, value in job["model"].items()}
        options.pop("compat", None)
        # TensorFlow keeps one event writer for each spelling of a path, so a relative one would outlive its folder.
        config = tf.estimator.RunConfig(Path(folder).resolve(), **job["run"], **QUICK_START)
        model = getattr(tf.compat.v1.estimator if is_v1 else tf.estimator, MODELS[options.pop("type")])
        self._estimator = model(**options, config=config)

    def train(self, copy_start_to: str | None = None) -> None:
        """Trains to `max_steps`. The copy is of the folder as it is before the first step, less its events."""
        train = self.job["train"]
        self._estimator.train(
            lambda: read_rows(self.job, self.job["data"]["train"], labelled=True).repeat().batch(train["batch_size"]),
            max_steps=train["max_steps"],
            saving_listeners=[_CopyStart(self.folder, copy_start_to)] if copy_start_to else None,
        )

    def evaluate(self) -> Arrays:
        return dict(self._estimator.evaluate(lambda: self._eval_batches(labelled=True)))

    def predict(self) -> Arrays:
        rows = list(self._estimator.predict(lambda: self._eval_batches(labelled=False)))
        arrays = {key: np.stack([row[key] for row in rows]) for key in rows[0]}
        return {key: array.astype(str) if array.dtype == object else array for key, array in arrays.items()}

    def save_weights(self, fill: Callable[[tuple[int, ...]], Any]) -> None:
        """Writes a checkpoint in which each weight is `fill` of its shape."""
        v1 = tf.compat.v1
        with tf.Graph().as_default(), v1.Session() as session:
            step = v1.train.create_global_step()
            features = v1.data.make_initializable_iterator(self._eval_batches(labelled=False)).get_next()
            self._estimator.model_fn(features, None, tf.estimator.ModeKeys.PREDICT, self._estimator.config)
            for variable in v1.global_variables():
                variable.load(0 if variable is step else fill(tuple(variable.shape)), session)
            v1.train.Saver().save(session, f"{self.folder}/model.ckpt", global_step=0, write_meta_graph=False)

    def _eval_batches(self, *, labelled: bool) -> Any:
        return read_rows(self.job, self.job["data"]["eval"], labelled=labelled).batch(self.job["eval"]["batch_size"])


class _CopyStart(tf.estimator.CheckpointSaverListener):  # type: ignore[misc]
    def __init__(self, source: str, target: str) -> None:
        self._source, self._target = source, target

    def after_save(self, session: Any, step: int) -> None:
        if not Path(self._target).exists():
            shutil.copytree(self._source, self._target, ignore=shutil.ignore_patterns("events.*"))


def _argument(key: str, value: Any, columns: Settings, is_v1: bool) -> Any:
    if key.endswith("feature_columns"):
        return [make_column(name, columns) for name in value]
    if key.endswith("optimizer"):
        return make_optimizer(value, is_v1)
    if key.endswith("activation_fn"):
        return None if value in ("linear", "none") else getattr(tf.nn, value)
    if key == "loss_reduction" and is_v1:
        return getattr(tf.compat.v1.losses.Reduction, value.upper())
    if key == "weight_column" and value in columns:
        return make_column(value, columns)
    return value
