"""TF 1's decays of a learning rate.

In a graph each gives a tensor. Eagerly it gives a function, which reads the step anew whenever an optimizer calls it.
The rate, the step and the counts of steps may be tensors, and the other arguments must be constants.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import _reckon as core
import reckon as tf
from reckon._framework.arguments import static
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, promote
from reckon._training.dense import cast, gather, reduce_sum

__all__ = [
    "cosine_decay",
    "cosine_decay_restarts",
    "exponential_decay",
    "inverse_time_decay",
    "linear_cosine_decay",
    "natural_exp_decay",
    "piecewise_constant",
    "piecewise_constant_decay",
    "polynomial_decay",
]


def _wide(value: TensorLike) -> Tensor:
    return cast(convert_to_tensor(value, dtype_hint=tf.float64), tf.float64)


def _decayed(
    start: TensorLike,
    step: TensorLike,
    steps: TensorLike,
    share_left: Callable[[Tensor], Tensor],
    name: str | None,
    end: TensorLike = 0.0,
) -> Any:
    if step is None:
        raise ValueError("A decay needs a global_step. Pass tf.compat.v1.train.get_or_create_global_step().")
    if isinstance(steps, int | float) and steps <= 0:
        raise ValueError(f"decay_steps is {steps}; it must be positive.")

    def rate() -> Tensor:
        first = convert_to_tensor(start, dtype_hint=tf.float32)
        share, last = cast(share_left(_wide(step) / _wide(steps)), first.dtype), cast(end, first.dtype)
        return named((first - last) * share + last, name)

    return rate if core.executing_eagerly() else rate()


def exponential_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Any:
    factor = float(static(decay_rate, "decay_rate"))
    return _decayed(
        learning_rate, global_step, decay_steps, lambda at: core.exponential_decay(at, factor, bool(staircase)), name
    )


def natural_exp_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Any:
    factor = math.exp(-static(decay_rate, "decay_rate"))
    return exponential_decay(learning_rate, global_step, decay_steps, factor, staircase, name)


def inverse_time_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Any:
    factor = float(static(decay_rate, "decay_rate"))
    return _decayed(
        learning_rate, global_step, decay_steps, lambda at: core.inverse_time_decay(at, factor, bool(staircase)), name
    )


def polynomial_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    end_learning_rate: TensorLike = 0.0001,
    power: TensorLike = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Any:
    def share_left(at: Tensor) -> Tensor:
        return core.polynomial_decay(at, float(static(power, "power")), bool(cycle))

    return _decayed(learning_rate, global_step, decay_steps, share_left, name, end_learning_rate)


def cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    alpha: TensorLike = 0.0,
    name: str | None = None,
) -> Any:
    floor = float(static(alpha, "alpha"))
    return _decayed(learning_rate, global_step, decay_steps, lambda at: core.cosine_decay(at, floor), name)


def cosine_decay_restarts(
    learning_rate: TensorLike,
    global_step: TensorLike,
    first_decay_steps: TensorLike,
    t_mul: TensorLike = 2.0,
    m_mul: TensorLike = 1.0,
    alpha: TensorLike = 0.0,
    name: str | None = None,
) -> Any:
    shape = [float(each) for each in static([t_mul, m_mul, alpha], "t_mul, m_mul or alpha")]
    return _decayed(
        learning_rate, global_step, first_decay_steps, lambda at: core.cosine_decay_restarts(at, *shape), name
    )


def linear_cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    num_periods: TensorLike = 0.5,
    alpha: TensorLike = 0.0,
    beta: TensorLike = 0.001,
    name: str | None = None,
) -> Any:
    def share_left(at: Tensor) -> Tensor:
        at = tf.minimum(at, 1)
        wave = (1 + core.cos(2 * math.pi * _wide(num_periods) * at)) / 2
        return (_wide(alpha) + 1 - at) * wave + _wide(beta)

    return _decayed(learning_rate, global_step, decay_steps, share_left, name)


def piecewise_constant(
    x: TensorLike, boundaries: Sequence[TensorLike], values: Sequence[TensorLike], name: str | None = None
) -> Any:
    if len(values) != len(boundaries) + 1:
        raise ValueError(f"{len(boundaries)} boundaries need {len(boundaries) + 1} values, not {len(values)}.")

    def value() -> Tensor:
        edges = tf.stack([_wide(edge) for edge in [*boundaries, math.inf]])
        passed = reduce_sum(cast(edges < _wide(x), tf.int32))
        return gather(tf.stack(promote(*values)), passed, name=name)

    return value if core.executing_eagerly() else value()


piecewise_constant_decay = piecewise_constant
