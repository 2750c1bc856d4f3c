"""Random changes to images. The choices are not TensorFlow's."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import _reckon as core
from reckon import random
from reckon._framework import dtypes, rows
from reckon._framework.arguments import as_sizes
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._image import colour
from reckon._image.geometry import as_images


def _own_seed(seed: int | None) -> int | None:
    """Eagerly, the library would make the same choice in each call, so it is given a new seed each time."""
    if seed is None:
        return None
    return int(random.uniform([], 0, 2**62, dtypes.int64, seed)) if core.executing_eagerly() else seed % 2**64


def random_flip_left_right(image: TensorLike, seed: int | None = None) -> Tensor:
    return core.random_flip_left_right(as_images(image), _own_seed(seed))


def random_flip_up_down(image: TensorLike, seed: int | None = None) -> Tensor:
    return core.random_flip_up_down(as_images(image), _own_seed(seed))


def random_crop(value: TensorLike, size: TensorLike, seed: int | None = None, name: str | None = None) -> Tensor:
    return named(core.random_crop(convert_to_tensor(value), as_sizes(size), _own_seed(seed)), name)


def _draw(lower: float, upper: float, seed: int | None, *, least: float = -math.inf) -> Tensor:
    if not least <= lower <= upper:
        raise ValueError(f"There is no amount to choose from {lower} to {upper}. Check their signs and their order.")
    amount: Tensor = random.uniform([], lower, upper, seed=seed)
    return amount


def random_brightness(image: TensorLike, max_delta: float, seed: int | None = None) -> Tensor:
    return colour.adjust_brightness(image, _draw(-max_delta, max_delta, seed))


def random_contrast(image: TensorLike, lower: float, upper: float, seed: int | None = None) -> Tensor:
    return colour.adjust_contrast(image, _draw(lower, upper, seed, least=0))


def random_saturation(image: TensorLike, lower: float, upper: float, seed: int | None = None) -> Tensor:
    return colour.adjust_saturation(image, _draw(lower, upper, seed, least=0))


def random_hue(image: TensorLike, max_delta: float, seed: int | None = None) -> Tensor:
    return colour.adjust_hue(image, _draw(-max_delta, max_delta, seed, least=-0.5))


class SampleDistortedBoundingBox(NamedTuple):
    begin: Tensor
    size: Tensor
    bboxes: Tensor


def sample_distorted_bounding_box(
    image_size: TensorLike,
    bounding_boxes: TensorLike,
    seed: int | None = 0,
    min_object_covered: TensorLike = 0.1,
    aspect_ratio_range: Sequence[float] | None = None,
    area_range: Sequence[float] | None = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> SampleDistortedBoundingBox:
    """Makes all attempts at once, and takes the first that succeeds, or else the whole image."""
    given = convert_to_tensor(image_size)
    sides = core.cast(given[:2], core.DType.float32)
    whole = convert_to_tensor([[0.0, 0.0, 1.0, 1.0]])
    objects = core.reshape(convert_to_tensor(bounding_boxes, dtypes.float32), as_sizes([-1, 4]))
    count = core.dimension(objects, 0)
    if not use_image_if_no_bounding_boxes:
        objects = rows.checked(objects, count > 0, "There are no bounding boxes. Set use_image_if_no_bounding_boxes.")
    objects = core.concat([objects, whole], 0)[: core.maximum(count, as_int64(1))]

    (narrowest, widest), (least, most) = aspect_ratio_range or (0.75, 1.33), area_range or (0.05, 1)
    draws = random.uniform([max_attempts or 100, 4], seed=seed or None)
    ratio, area = narrowest + draws[:, 0] * (widest - narrowest), sides[0] * sides[1]
    lowest = core.sqrt(least * area / ratio)
    highest = core.minimum(core.minimum(core.sqrt(most * area / ratio), sides[0]), sides[1] / ratio)
    height = core.round(lowest + draws[:, 1] * (highest - lowest))
    sizes = core.stack([height, core.round(height * ratio)], 1)
    begins = core.floor(draws[:, 2:] * (sides - sizes + 1))

    starts, ends = objects[:, :2] * sides, objects[:, 2:] * sides
    shared = core.minimum((begins + sizes)[:, None], ends) - core.maximum(begins[:, None], starts)
    covered = core.reduce_prod(core.maximum(shared, core.zeros_like(shared)) / (ends - starts), [2], False)
    share = sizes[:, 0] * sizes[:, 1] / area
    succeeds = core.reduce_any(covered >= min_object_covered, [1], False) & (least <= share) & (share <= most)
    succeeds &= core.reduce_all((sizes >= 1) & (sizes <= sides), [1], False)
    box = core.concat(
        [core.boolean_mask(core.stack([begins, sizes], 1), succeeds, 0), core.stack([sides * 0, sides], 0)[None]], 0
    )[0]

    begin, size = (
        core.cast(core.concat([box[row], convert_to_tensor([last])], 0), given.dtype.core)
        for row, last in enumerate((0.0, -1.0))
    )
    corners = core.concat([box[0] / sides, (box[0] + box[1]) / sides], 0)
    return SampleDistortedBoundingBox(named(begin, name), size, corners[None, None])
