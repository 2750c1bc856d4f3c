"""tf.compat.v1.dtypes, where it differs from tf.dtypes."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon.strings import as_string

__all__ = ["as_string"]

if TYPE_CHECKING:
    from reckon.dtypes import *

namespace(__name__)
