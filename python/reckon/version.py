"""tf.version."""

import _reckon as core
from reckon._framework.namespace import namespace

__all__ = ["GIT_VERSION", "RECKON_VERSION", "VERSION"]

# Scripts branch on this, so it is that of the TensorFlow whose behaviour they get.
VERSION = "2.15.0"
RECKON_VERSION = core.version()
GIT_VERSION = f"reckon-{RECKON_VERSION}"

namespace(__name__)
