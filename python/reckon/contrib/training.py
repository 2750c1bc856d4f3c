"""tf.contrib.training."""

from reckon._estimator.hparams import HParams
from reckon._framework.namespace import namespace
from reckon._training.checkpoint_files import checkpoints_iterator

__all__ = ["HParams", "checkpoints_iterator"]

namespace(__name__)
