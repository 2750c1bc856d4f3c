"""tf.contrib.gan: TF-GAN's estimator, with its losses and summaries."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._gan.model import GANModel, GANTrainSteps, get_joint_train_hooks, get_sequential_train_hooks

if TYPE_CHECKING:
    from reckon.contrib.gan import estimator as estimator
    from reckon.contrib.gan import eval as eval
    from reckon.contrib.gan import features as features
    from reckon.contrib.gan import losses as losses

__all__ = ["GANModel", "GANTrainSteps", "get_joint_train_hooks", "get_sequential_train_hooks"]

namespace(__name__)
