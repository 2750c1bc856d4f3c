"""tf.contrib.tensorboard.plugins."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace

if TYPE_CHECKING:
    from reckon.contrib.tensorboard.plugins import projector as projector

namespace(__name__)
