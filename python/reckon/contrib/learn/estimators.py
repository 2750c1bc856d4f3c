"""The modules that tf.contrib.learn's names were defined in, which scripts import too."""

from reckon._framework.namespace import namespace
from reckon.contrib import learn
from reckon.contrib.learn import *

estimator = model_fn = run_config = prediction_key = dnn = linear = dnn_linear_combined = learn

namespace(__name__)
