"""tf.contrib.gan.eval."""

from reckon._framework.namespace import namespace
from reckon._gan.pictures import (
    add_gan_model_image_summaries,
    add_gan_model_summaries,
    add_image_comparison_summaries,
    image_grid,
    image_reshaper,
)

__all__ = [
    "add_gan_model_image_summaries",
    "add_gan_model_summaries",
    "add_image_comparison_summaries",
    "image_grid",
    "image_reshaper",
]

namespace(__name__)
