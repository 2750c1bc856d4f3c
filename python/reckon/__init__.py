"""Runs TensorFlow's Estimator scripts without TensorFlow: `import reckon as tf`."""

import sys
from typing import TYPE_CHECKING

from reckon._framework import interrupts as _interrupts  # noqa: F401
from reckon._framework.aliases import Aliases as _Aliases
from reckon._framework.namespace import namespace
from reckon._names.array import *
from reckon._names.control_flow import *
from reckon._names.framework import *
from reckon._names.layers import *
from reckon._names.math import *
from reckon._names.text import *
from reckon._names.training import *
from reckon.version import VERSION as __version__  # noqa: F401

if TYPE_CHECKING:
    from reckon import audio as audio
    from reckon import autograph as autograph
    from reckon import bitwise as bitwise
    from reckon import compat as compat
    from reckon import config as config
    from reckon import contrib as contrib
    from reckon import data as data
    from reckon import debugging as debugging
    from reckon import distribute as distribute
    from reckon import dtypes as dtypes
    from reckon import errors as errors
    from reckon import estimator as estimator
    from reckon import feature_column as feature_column
    from reckon import image as image
    from reckon import initializers as initializers
    from reckon import io as io
    from reckon import keras as keras
    from reckon import linalg as linalg
    from reckon import lookup as lookup
    from reckon import losses as losses
    from reckon import math as math
    from reckon import metrics as metrics
    from reckon import nest as nest
    from reckon import nn as nn
    from reckon import optimizers as optimizers
    from reckon import ragged as ragged
    from reckon import random as random
    from reckon import saved_model as saved_model
    from reckon import sets as sets
    from reckon import signal as signal
    from reckon import sparse as sparse
    from reckon import strings as strings
    from reckon import summary as summary
    from reckon import test as test
    from reckon import train as train
    from reckon import version as version

sys.meta_path.append(_Aliases("reckon", "reckon"))

namespace(__name__)
