"""tf.compat.v1.train."""

from reckon._data.queues import *
from reckon._estimator.session_names import *
from reckon._framework.namespace import namespace
from reckon._training.decays import *
from reckon._training.train_names_v1 import *
from reckon._training.v1_optimizers import *
from reckon.train import *

namespace(__name__)
