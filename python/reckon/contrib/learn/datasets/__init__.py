"""tf.contrib.learn.datasets."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace

if TYPE_CHECKING:
    from reckon.contrib.learn.datasets import base as base

namespace(__name__)
