"""tf.compat.v1.saved_model."""

from reckon._estimator import saved_model
from reckon._framework.namespace import namespace
from reckon.saved_model import *

load_v2 = saved_model.load
load = saved_model.load_into_session  # type: ignore[assignment]
simple_save = saved_model.simple_save
maybe_saved_model_directory = saved_model.contains_saved_model

namespace(__name__)
