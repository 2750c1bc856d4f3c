"""tf.compat.v1.sets."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon.sets import difference as set_difference
from reckon.sets import intersection as set_intersection
from reckon.sets import size as set_size
from reckon.sets import union as set_union

__all__ = ["set_difference", "set_intersection", "set_size", "set_union"]

if TYPE_CHECKING:
    from reckon.sets import *

namespace(__name__)
