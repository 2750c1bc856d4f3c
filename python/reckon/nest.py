"""tf.nest."""

from reckon._framework.namespace import namespace
from reckon._framework.nest import assert_same_structure, flatten, is_nested, map_structure, pack_sequence_as

__all__ = ["assert_same_structure", "flatten", "is_nested", "map_structure", "pack_sequence_as"]

namespace(__name__)
