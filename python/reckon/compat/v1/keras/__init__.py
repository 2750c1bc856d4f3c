"""tf.keras, as TF 1 had it."""

from reckon._framework.namespace import namespace

namespace(__name__)
