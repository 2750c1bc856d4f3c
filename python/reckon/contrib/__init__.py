"""tf.contrib, which TensorFlow 2 dropped: the part of it that Estimator scripts use."""

from reckon._framework.namespace import namespace

namespace(__name__)
