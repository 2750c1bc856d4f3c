"""tf.compat.v1.dtypes, where it differs from tf.dtypes."""

from reckon._framework.namespace import namespace
from reckon.strings import as_string

__all__ = ["as_string"]

namespace(__name__)
