"""Changes the shares of a dataset's classes by dropping elements."""

from typing import Any

import reckon as tf
from reckon._data.dataset import Dataset, Function
from reckon._framework.tensor import Tensor, TensorLike

PRIOR_COUNT = 10.0  # Of each class, so that the first estimates of the shares are not wild.


def rejection_resample(
    dataset: Dataset, class_func: Function, target_dist: TensorLike, initial_dist: TensorLike, seed: Any
) -> Dataset:
    """Pairs of a class and an element. Without `initial_dist`, the shares are those of the elements so far."""
    target = tf.cast(target_dist, tf.float32)
    is_tuple = type(dataset.element_spec) is tuple

    def weigh(counts: Tensor, pair: tuple[Tensor, Any]) -> Any:
        if initial_dist is None:
            counts += tf.one_hot(pair[0], tf.size(target))
        ratios = tf.math.divide_no_nan(target, counts)
        return counts, (tf.gather(ratios, pair[0]) / tf.reduce_max(ratios), pair)

    start = tf.ones_like(target) * PRIOR_COUNT if initial_dist is None else tf.cast(initial_dist, tf.float32)
    pairs = dataset.map(lambda *parts: (class_func(*parts), parts if is_tuple else parts[0]))
    kept = pairs.scan(start, weigh).filter(lambda chance, _: tf.random.uniform([], seed=seed) < chance)
    return kept.map(lambda _, pair: pair)
