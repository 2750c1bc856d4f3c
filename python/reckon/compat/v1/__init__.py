"""TF 1's names and defaults: `import reckon.compat.v1 as tf`.

Python keeps the last meaning that a name is given, and a type checker the first. So TF 2's names come first for the
one and last for the other, here and in the namespaces inside.
"""

# isort: skip_file
from typing import TYPE_CHECKING


if not TYPE_CHECKING:
    from reckon import *
from reckon._framework.namespace import namespace
from reckon._names.framework_v1 import *
from reckon._names.layers_v1 import *
from reckon._names.text_v1 import *
from reckon._names.control_flow_v1 import *
from reckon._names.array_v1 import *
from reckon._names.math_v1 import *
from reckon._names.training_v1 import *
from reckon._names.templates_v1 import *
from reckon._data.readers import *
from reckon.version import VERSION as VERSION, VERSION as __version__  # noqa: F401

if TYPE_CHECKING:
    from reckon.compat.v1 import distributions as distributions
    from reckon.compat.v1 import app as app
    from reckon.compat.v1 import debugging as debugging
    from reckon.compat.v1 import dtypes as dtypes
    from reckon.compat.v1 import estimator as estimator
    from reckon.compat.v1 import feature_column as feature_column
    from reckon.compat.v1 import flags as flags
    from reckon.compat.v1 import gfile as gfile
    from reckon.compat.v1 import image as image
    from reckon.compat.v1 import initializers as initializers
    from reckon.compat.v1 import io as io
    from reckon.compat.v1 import keras as keras
    from reckon.compat.v1 import layers as layers
    from reckon.compat.v1 import linalg as linalg
    from reckon.compat.v1 import logging as logging
    from reckon.compat.v1 import losses as losses
    from reckon.compat.v1 import math as math
    from reckon.compat.v1 import metrics as metrics
    from reckon.compat.v1 import nn as nn
    from reckon.compat.v1 import python_io as python_io
    from reckon.compat.v1 import ragged as ragged
    from reckon.compat.v1 import random as random
    from reckon.compat.v1 import saved_model as saved_model
    from reckon.compat.v1 import sets as sets
    from reckon.compat.v1 import sparse as sparse
    from reckon.compat.v1 import strings as strings
    from reckon.compat.v1 import summary as summary
    from reckon.compat.v1 import tpu as tpu
    from reckon.compat.v1 import train as train
    from reckon import *  # type: ignore[assignment, no-redef]

namespace(__name__)
