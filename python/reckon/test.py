"""tf.test's questions about devices."""

from reckon._estimator.devices import gpu_device_name, is_built_with_cuda, is_gpu_available
from reckon._estimator.devices import is_built_with_cuda as is_built_with_gpu_support
from reckon._framework.namespace import namespace

__all__ = ["gpu_device_name", "is_built_with_cuda", "is_built_with_gpu_support", "is_gpu_available"]

namespace(__name__)
