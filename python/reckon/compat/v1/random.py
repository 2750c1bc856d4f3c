"""tf.compat.v1.random, where it differs from tf.random."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._ops.draws import set_seed as set_random_seed
from reckon._ops.v1 import multinomial

__all__ = ["multinomial", "set_random_seed"]

if TYPE_CHECKING:
    from reckon.random import *

namespace(__name__)
