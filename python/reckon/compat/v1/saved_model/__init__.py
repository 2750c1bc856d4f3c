"""tf.compat.v1.saved_model."""

from typing import TYPE_CHECKING

from reckon._estimator import saved_model
from reckon._framework.namespace import namespace
from reckon.saved_model import *

load_v2 = saved_model.load
load = saved_model.load_into_session  # type: ignore[assignment]
simple_save = saved_model.simple_save
maybe_saved_model_directory = saved_model.contains_saved_model

if TYPE_CHECKING:
    from reckon.compat.v1.saved_model import loader as loader
    from reckon.saved_model import constants as constants
    from reckon.saved_model import signature_constants as signature_constants
    from reckon.saved_model import tag_constants as tag_constants

namespace(__name__)
