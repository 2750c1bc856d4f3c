"""tensorflow.core."""

import sys

from reckon._private.paths import PrivatePath

sys.modules[__name__] = PrivatePath(__name__)
