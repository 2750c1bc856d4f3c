"""tf.contrib.image."""

from reckon._framework.namespace import namespace
from reckon._image.warping import angles_to_projective_transforms, rotate, transform, translate

__all__ = ["angles_to_projective_transforms", "rotate", "transform", "translate"]

namespace(__name__)
