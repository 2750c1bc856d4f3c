"""The tags of a SavedModel's graphs."""

from reckon._framework.namespace import namespace

SERVING = "serve"
TRAINING = "train"
GPU = "gpu"
TPU = "tpu"

namespace(__name__)
