"""tf.contrib.gan.features."""

from reckon._framework.namespace import namespace
from reckon._gan.conditioning import condition_tensor, condition_tensor_from_onehot

__all__ = ["condition_tensor", "condition_tensor_from_onehot"]

namespace(__name__)
