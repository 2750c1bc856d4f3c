"""tf.contrib.slim.utils."""

from reckon._framework.namespace import namespace
from reckon._framework.shapes import TensorShape
from reckon._layers.slim_making import collect_named_outputs, convert_collection_to_dict

__all__ = ["collect_named_outputs", "convert_collection_to_dict", "last_dimension"]


def last_dimension(shape: TensorShape, min_rank: int = 1) -> int:
    if (sizes := shape.sizes) is None or len(sizes) < min_rank or sizes[-1] is None:
        raise ValueError(f"A shape of at least {min_rank} axes, whose last is known, is needed, and not {shape}.")
    return sizes[-1]


namespace(__name__)
