"""tf.autograph.experimental."""

from reckon._autograph.conversion import do_not_convert
from reckon._framework.namespace import namespace

__all__ = ["do_not_convert"]

namespace(__name__)
