"""The initializers and regularizers of tf.contrib.layers. A regularizer that is switched off gives None."""

from collections.abc import Callable, Iterable
from typing import Any

import _reckon as core
from reckon._framework import graph
from reckon._framework.dtypes import float32
from reckon._framework.graph import GraphKeys
from reckon._framework.tensor import Tensor, convert_to_tensor, is_dense, named
from reckon._layers.initializers_v1 import VarianceScaling

type Regularizer = Callable[[Any], Tensor | None]

# What contrib made up for cutting the normal distribution by, as a share of the exact amount.
_TRUNCATION = 1.3 * 0.8796256610342398**2


def variance_scaling_initializer(
    factor: float = 2.0, mode: str = "FAN_IN", uniform: bool = False, seed: int | None = None, dtype: Any = float32
) -> VarianceScaling:
    if uniform:
        return VarianceScaling(factor, mode, "uniform", seed, dtype)
    return VarianceScaling(factor * _TRUNCATION, mode, "truncated_normal", seed, dtype)


def xavier_initializer(uniform: bool = True, seed: int | None = None, dtype: Any = float32) -> VarianceScaling:
    return variance_scaling_initializer(1.0, "FAN_AVG", uniform, seed, dtype)


def _scaled(scale: Any, size: Callable[[Tensor], Tensor], scope: str | None) -> Regularizer:
    if not is_dense(scale) and scale < 0:
        raise ValueError(f"A regularizer's scale must not be negative, and this is {scale}.")
    return lambda weights: (
        None if not is_dense(scale) and scale == 0 else named(size(convert_to_tensor(weights)) * scale, scope)
    )


def l1_regularizer(scale: Any, scope: str | None = None) -> Regularizer:
    return _scaled(scale, lambda w: core.reduce_sum(abs(w), [], False), scope)


def l2_regularizer(scale: Any, scope: str | None = None) -> Regularizer:
    """Of half the sum of squares, unlike Keras's."""
    return _scaled(scale, core.l2_loss, scope)


def sum_regularizer(regularizer_list: Iterable[Regularizer | None], scope: str | None = None) -> Regularizer:
    chosen = list(filter(None, regularizer_list))

    def penalty(weights: Any) -> Tensor | None:
        terms = [term for each in chosen if (term := each(weights)) is not None]
        return named(core.add_n(terms), scope) if terms else None

    return penalty


def l1_l2_regularizer(scale_l1: float = 1.0, scale_l2: float = 1.0, scope: str | None = None) -> Regularizer:
    return sum_regularizer([l1_regularizer(scale_l1), l2_regularizer(scale_l2)], scope)


def apply_regularization(regularizer: Regularizer, weights_list: Iterable[Any] | None = None) -> Tensor:
    """The sum of the penalties, which also goes into REGULARIZATION_LOSSES."""
    weights = list(weights_list or graph.get_default_graph().get_collection(GraphKeys.WEIGHTS))
    if not weights:
        raise ValueError("There are no weights to regularize. Give a weights_list, such as tf.trainable_variables().")
    total = core.add_n(
        [term for each in weights if (term := regularizer(each)) is not None] or [convert_to_tensor(0.0)]
    )
    graph.get_default_graph().add_to_collection(GraphKeys.REGULARIZATION_LOSSES, total)
    return total
