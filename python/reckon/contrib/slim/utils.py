"""tf.contrib.slim.utils."""

from reckon._framework.namespace import namespace
from reckon._layers.slim import convert_collection_to_dict

__all__ = ["convert_collection_to_dict"]

namespace(__name__)
