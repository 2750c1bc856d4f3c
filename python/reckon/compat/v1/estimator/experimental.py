"""tf.compat.v1.estimator.experimental."""

from reckon._estimator.networks import dnn_logit_fn_builder as dnn_logit_fn_builder
from reckon._estimator.networks import linear_logit_fn_builder as linear_logit_fn_builder
from reckon._framework.namespace import namespace
from reckon.estimator.experimental import *

namespace(__name__)
