"""tf.compat.v1.image, whose resizing lines up the images' first pixels, where TF 2's lines up their edges."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import _reckon as core
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike, named
from reckon._image import augmentation
from reckon._image.geometry import as_images, fit_and_pad, new_sides, resize_on
from reckon._image.geometry import resize_with_crop_or_pad as resize_image_with_crop_or_pad
from reckon._image.geometry import transpose as transpose_image
from reckon._image.measures import extract_image_patches

__all__ = [
    "ResizeMethod",
    "extract_image_patches",
    "resize",
    "resize_area",
    "resize_bicubic",
    "resize_bilinear",
    "resize_image_with_crop_or_pad",
    "resize_image_with_pad",
    "resize_images",
    "resize_nearest_neighbor",
    "sample_distorted_bounding_box",
    "transpose_image",
]


class ResizeMethod:
    BILINEAR = 0
    NEAREST_NEIGHBOR = 1
    BICUBIC = 2
    AREA = 3


def _grid(align_corners: bool, half_pixel_centers: bool = False) -> core.PixelGrid:
    if align_corners and half_pixel_centers:
        raise ValueError("Set align_corners or half_pixel_centers, not both.")
    if half_pixel_centers:
        return core.PixelGrid.CENTRES
    return core.PixelGrid.CORNERS if align_corners else core.PixelGrid.TOP_LEFT


def resize_images(
    images: TensorLike,
    size: TensorLike,
    method: int | str = ResizeMethod.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """Images that are known to have that size stay as they are, dtype and all."""
    x = as_images(images)
    sides = new_sides(x, size, preserve_aspect_ratio)
    if all(isinstance(side, int) for side in sides) and sides == x.shape.as_list()[-3:-1]:
        return named(x, name)
    return resize_on(_grid(align_corners), x, sides, method, name)


resize = resize_images


def resize_image_with_pad(
    image: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
    method: int | str = ResizeMethod.BILINEAR,
    align_corners: bool = False,
) -> Tensor:
    return fit_and_pad(
        image, [target_height, target_width], lambda x, sides: resize_images(x, sides, method, align_corners)
    )


def _resizer(method: int) -> Callable[..., Tensor]:
    def function(
        images: TensorLike,
        size: TensorLike,
        align_corners: bool = False,
        name: str | None = None,
        half_pixel_centers: bool = False,
    ) -> Tensor:
        x = as_images(images)
        return resize_on(_grid(align_corners, half_pixel_centers), x, new_sides(x, size, False), method, name)

    return function


resize_bilinear, resize_nearest_neighbor, resize_bicubic, resize_area = map(_resizer, range(4))


def sample_distorted_bounding_box(
    image_size: TensorLike,
    bounding_boxes: TensorLike,
    seed: int | None = None,
    seed2: int | None = None,
    *args: Any,
    **kwargs: Any,
) -> augmentation.SampleDistortedBoundingBox:
    """The other arguments are those of TF 2's."""
    return augmentation.sample_distorted_bounding_box(
        image_size, bounding_boxes, (seed or 0) + ((seed2 or 0) << 32), *args, **kwargs
    )


if TYPE_CHECKING:
    from reckon.image import *  # type: ignore[assignment]

namespace(__name__)
