"""A job's optimizers as the legacy Keras ones, which tf.estimator takes, or as those of tf.compat.v1.train."""

import functools
from typing import Any

import tensorflow as tf

from jobs import Settings

legacy = tf.keras.optimizers.legacy


class LazyAdam(tf.keras.optimizers.legacy.Adam):  # type: ignore[misc]
    """Adam that changes only the rows in a sparse gradient. TensorFlow has none of its own."""

    def _resource_apply_sparse(self, grad: Any, var: Any, indices: Any, apply_state: Any) -> Any:
        state = apply_state[var.device, var.dtype.base_dtype]  # Its "lr" includes the bias correction.
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        m_rows = state["beta_1_t"] * tf.gather(m, indices) + state["one_minus_beta_1_t"] * grad
        v_rows = state["beta_2_t"] * tf.gather(v, indices) + state["one_minus_beta_2_t"] * tf.square(grad)
        step = state["lr"] * m_rows / (tf.sqrt(v_rows) + state["epsilon"])
        return tf.group(
            m.scatter_update(tf.IndexedSlices(m_rows, indices)),
            v.scatter_update(tf.IndexedSlices(v_rows, indices)),
            var.scatter_sub(tf.IndexedSlices(step, indices)),
        )


def _momentum(momentum: float = 0.9, use_nesterov: bool = False, **options: Any) -> Any:
    return legacy.SGD(momentum=momentum, nesterov=use_nesterov, **options)


OPTIMIZERS = {
    "sgd": legacy.SGD,
    "momentum": _momentum,
    "adagrad": legacy.Adagrad,
    "ftrl": legacy.Ftrl,
    "rmsprop": legacy.RMSprop,
    "adam": legacy.Adam,
    "lazy_adam": LazyAdam,
}
V1_OPTIMIZERS = {"momentum": tf.compat.v1.train.MomentumOptimizer, "adam": tf.compat.v1.train.AdamOptimizer}


def make_optimizer(setting: Settings | str, is_v1: bool) -> Any:
    """A bare name goes to the estimator as it is, so that TensorFlow chooses the rate."""
    if isinstance(setting, str):
        return setting
    options = dict(setting)
    return functools.partial((V1_OPTIMIZERS if is_v1 else OPTIMIZERS)[options.pop("type")], **options)
