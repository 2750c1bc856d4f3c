"""tf.saved_model, for the exports that Reckon writes."""

from reckon._estimator.saved_model import contains_saved_model as contains_saved_model
from reckon._estimator.saved_model import load as load
from reckon._framework.namespace import namespace
from reckon.saved_model.constants import *
from reckon.saved_model.signature_constants import *
from reckon.saved_model.tag_constants import *

namespace(__name__)
