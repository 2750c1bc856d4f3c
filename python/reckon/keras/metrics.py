"""tf.keras.metrics."""

from reckon._framework.namespace import namespace
from reckon._training.confusion_metrics import *
from reckon._training.keras_metric import Metric as Metric
from reckon._training.loss_functions import *
from reckon._training.mean_metrics import *


def get(identifier: object) -> object:
    """From a metric, or the name of its function or class."""
    from reckon._training.mean_metrics import accuracy

    if identifier is None or callable(identifier):
        return identifier
    found = accuracy if identifier in ("acc", "accuracy") else globals().get(str(identifier))
    if not callable(found):
        raise ValueError(f'There is no metric {identifier!r}. Use a name in tf.keras.metrics, such as "AUC".')
    return found() if isinstance(found, type) else found


namespace(__name__)
