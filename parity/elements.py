"""The twin of cases/elements.h."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf


def reading(make: Callable[..., Any]) -> Callable[..., Any]:
    def read(*inputs: Any) -> list[Any]:
        dataset = make(*inputs)
        shapes = [spec.shape.as_list() for spec in tf.nest.flatten(dataset.element_spec)]
        return [np.array([-1 if size is None else size for size in shape], np.int64) for shape in shapes] + [*dataset]

    return read
