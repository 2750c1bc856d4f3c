"""tf.saved_model, for the exports that Reckon writes."""

from typing import TYPE_CHECKING

from reckon._estimator.saved_model import contains_saved_model as contains_saved_model
from reckon._estimator.saved_model import load as load
from reckon._framework.namespace import namespace
from reckon.saved_model.constants import *
from reckon.saved_model.signature_constants import *
from reckon.saved_model.tag_constants import *

if TYPE_CHECKING:
    from reckon.saved_model import constants as constants
    from reckon.saved_model import signature_constants as signature_constants
    from reckon.saved_model import tag_constants as tag_constants

namespace(__name__)
