"""Runs TensorFlow's Estimator scripts without TensorFlow: `import reckon as tf`."""

import sys

from reckon._framework.aliases import Aliases as _Aliases
from reckon._framework.namespace import namespace
from reckon._names.array import *
from reckon._names.control_flow import *
from reckon._names.framework import *
from reckon._names.layers import *
from reckon._names.text import *
from reckon._names.math import *
from reckon._names.training import *
from reckon.version import VERSION as __version__  # noqa: F401

sys.meta_path.append(_Aliases("reckon", "reckon"))

namespace(__name__)
