"""tf.compat.v1.saved_model.loader."""

from reckon._estimator.saved_model import contains_saved_model as maybe_saved_model_directory
from reckon._estimator.saved_model import load_into_session as load
from reckon._framework.namespace import namespace

__all__ = ["load", "maybe_saved_model_directory"]

namespace(__name__)
