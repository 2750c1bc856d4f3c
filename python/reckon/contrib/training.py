"""tf.contrib.training."""

from reckon._estimator.hparams import HParams
from reckon._framework.namespace import namespace

__all__ = ["HParams"]

namespace(__name__)
