"""tf.contrib.training's step of training."""

from collections.abc import Callable
from typing import Any

import reckon.compat.v1 as tf


def create_train_op(
    total_loss: Any,
    optimizer: Any,
    global_step: Any = ...,
    update_ops: Any = None,
    variables_to_train: Any = None,
    transform_grads_fn: Callable[[Any], Any] | None = None,
    summarize_gradients: bool = False,
    gate_gradients: int = 1,
    aggregation_method: object = None,
    colocate_gradients_with_ops: bool = False,
    check_numerics: bool = True,
) -> Any:
    """Gives the loss, after the updates and the step. The three options of scheduling change no gradient."""
    step = tf.train.get_or_create_global_step() if global_step is ... else global_step
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS) if update_ops is None else update_ops):
        loss = tf.identity(total_loss)
    pairs = optimizer.compute_gradients(loss, variables_to_train)
    pairs = list(transform_grads_fn(pairs) if transform_grads_fn else pairs)
    for gradient, variable in pairs if summarize_gradients else ():
        if gradient is not None:
            tf.summary.histogram(f"{variable.op.name}_gradient", getattr(gradient, "values", gradient))
    with tf.control_dependencies([optimizer.apply_gradients(pairs, global_step=step)]):
        return tf.check_numerics(loss, "The loss is not finite") if check_numerics else tf.identity(loss)
