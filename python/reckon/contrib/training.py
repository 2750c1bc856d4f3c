"""tf.contrib.training."""

import sys

from reckon._estimator.hparams import HParams
from reckon._framework.namespace import namespace
from reckon._training.checkpoint_files import checkpoints_iterator
from reckon._training.train_op import create_train_op

__all__ = ["HParams", "checkpoints_iterator", "create_train_op"]

# Scripts import HParams from where it was defined: tensorflow.contrib.training.python.training.hparam.
python = training = hparam = sys.modules[__name__]

namespace(__name__)
