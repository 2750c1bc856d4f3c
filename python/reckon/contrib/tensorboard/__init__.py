"""tf.contrib.tensorboard."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace

if TYPE_CHECKING:
    from reckon.contrib.tensorboard import plugins as plugins

namespace(__name__)
