"""Cropping, padding, turning and resizing an image, [height, width, channels], or a batch of them."""

from collections.abc import Callable, Sequence
from typing import Any

import _reckon as core
from reckon._framework import dtypes, rows
from reckon._framework.arguments import as_sizes, get_static_value, shape_of
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named

HEIGHT, WIDTH = -3, -2


def as_images(image: TensorLike) -> Tensor:
    """One of unknown rank is a single image."""
    images = convert_to_tensor(image)
    if images.ndim not in (None, 3, 4):
        raise ValueError(f"An image is [height, width, channels], or a batch of those, not of shape {images.shape}.")
    return core.ensure_shape(images, [None] * 3) if images.ndim is None else images


def _settled(*numbers: TensorLike) -> list[Any]:
    """Python's integers for those that are known already, and int64 scalars for the others."""
    tensors = [as_int64(number) for number in numbers]
    return [tensor if (known := get_static_value(tensor)) is None else int(known) for tensor in tensors]


def _are_known(numbers: Sequence[Any]) -> bool:
    return all(isinstance(number, int) for number in numbers)


def _sides(images: Tensor) -> list[Any]:
    return shape_of(images)[HEIGHT:-1]


def _with_sides(images: Tensor, height: Any, width: Any) -> core.Sizes:
    *batch, _, _, channels = shape_of(images)
    return as_sizes([*batch, height, width, channels])


def crop_to_bounding_box(
    image: TensorLike,
    offset_height: TensorLike,
    offset_width: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
) -> Tensor:
    images, box = as_images(image), _settled(offset_height, offset_width, target_height, target_width)
    if _are_known(box):
        return core.crop_to_bounding_box(images, *box)
    corner = [0, *box[:2], 0][-len(images.shape) :]
    return core.slice(images, as_sizes(corner), _with_sides(images, *box[2:]))


def pad_to_bounding_box(
    image: TensorLike,
    offset_height: TensorLike,
    offset_width: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
) -> Tensor:
    images, box = as_images(image), _settled(offset_height, offset_width, target_height, target_width)
    if _are_known(box):
        return core.pad_to_bounding_box(images, *box)
    whole = _with_sides(images, *box[2:])
    for axis, offset, target in zip((HEIGHT, WIDTH), box[:2], box[2:], strict=True):
        sizes = shape_of(images)
        before, after = (
            core.zeros(as_sizes([*sizes[:axis], count, *sizes[axis + 1 :]]), images.dtype.core)
            for count in (offset, target - offset - sizes[axis])
        )
        images = core.concat([before, images, after], axis)
    return core.reshape(images, whole)


def resize_with_crop_or_pad(image: TensorLike, target_height: TensorLike, target_width: TensorLike) -> Tensor:
    images, target = as_images(image), _settled(target_height, target_width)
    if _are_known(target):
        return core.resize_with_crop_or_pad(images, *target)
    sides = as_int64(_sides(images))
    kept = core.minimum(sides, as_int64(target))
    cropped = crop_to_bounding_box(images, *((sides - kept) // 2), *kept)
    return pad_to_bounding_box(cropped, *((as_int64(target) - kept) // 2), *target)


def central_crop(image: TensorLike, central_fraction: TensorLike) -> Tensor:
    if isinstance(central_fraction, int | float) and not 0 < central_fraction <= 1:
        raise ValueError(f"central_fraction must be above 0 and at most 1, not {central_fraction}.")
    images = as_images(image)
    fraction = core.cast(convert_to_tensor(central_fraction, dtype_hint=dtypes.float64), core.DType.float64)
    sides = as_int64(_sides(images))
    wide = core.cast(sides, core.DType.float64)
    margins = as_int64((wide - wide * fraction) / 2)
    return crop_to_bounding_box(images, *margins, *(sides - 2 * margins))


def flip_left_right(image: TensorLike) -> Tensor:
    return core.flip_left_right(as_images(image))


def flip_up_down(image: TensorLike) -> Tensor:
    return core.flip_up_down(as_images(image))


def transpose(image: TensorLike, name: str | None = None) -> Tensor:
    images = as_images(image)
    return named(core.transpose(images, [1, 0, 2] if images.ndim == 3 else [0, 2, 1, 3]), name)


def rot90(image: TensorLike, k: TensorLike = 1, name: str | None = None) -> Tensor:
    images, (turns,) = as_images(image), _settled(k)
    if isinstance(turns, int):
        for _ in range(turns % 4):
            images = transpose(flip_left_right(images))
        return named(images, name)
    # For each number of turns: the new sides, the pixel that comes first, and the steps to its two neighbours.
    height, width = _sides(images)
    last = height * width - 1
    plans = [
        [height, width, 0, width, 1],
        [width, height, width - 1, -1, width],
        [height, width, last, -width, -1],
        [width, height, last + 1 - width, 1, -width],
    ]
    new_height, new_width, first, down, across = rows.take(as_int64(plans), turns % 4)
    if _are_known([height, width]) and height == width:
        new_height = new_width = height
    places = first + rows.count_up(new_height)[:, None] * down + rows.count_up(new_width) * across
    *batch, _, _, channels = shape_of(images)
    return named(core.gather(core.reshape(images, as_sizes([*batch, last + 1, channels])), places, len(batch), 0), name)


class ResizeMethod:
    BILINEAR = "bilinear"
    NEAREST_NEIGHBOR = "nearest"
    BICUBIC = "bicubic"
    AREA = "area"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    GAUSSIAN = "gaussian"
    MITCHELLCUBIC = "mitchellcubic"


def _method_of(method: str | int) -> core.ResizeMethod:
    names = list(core.ResizeMethod.__members__)  # TF 1 has their numbers.
    chosen = names[method] if isinstance(method, int) and method in range(len(names)) else method
    if chosen not in names:
        refuse(f"The resize method {method!r}", f"Use one of {', '.join(names)}.")
    return core.ResizeMethod[str(chosen)]


def _as_floats(numbers: Any) -> Tensor:
    return core.cast(as_int64(numbers), core.DType.float32)


def new_sides(images: Tensor, size: TensorLike, preserve_aspect_ratio: bool) -> list[Any]:
    if as_int64(size).shape.rank not in (1, None) or as_int64(size).shape[0] not in (2, None):
        raise ValueError(f"size is a height and a width, not {size}.")
    sides = _settled(size[0], size[1])
    if not preserve_aspect_ratio:
        return sides
    old = _as_floats(_sides(images))
    return _settled(*core.round(old * core.reduce_min(_as_floats(sides) / old, [], False)))


def resize_on(
    grid: core.PixelGrid, images: Tensor, sides: Sequence[Any], method: str | int, name: str | None = None
) -> Tensor:
    return named(core.resize(images, as_int64(sides[0]), as_int64(sides[1]), _method_of(method), grid), name)


def resize(
    images: TensorLike,
    size: TensorLike,
    method: str = ResizeMethod.BILINEAR,
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    refuse_if_set(
        "resize", 'For shrinking, use method="area".', antialias=antialias and method not in ("nearest", "area")
    )
    x = as_images(images)
    return resize_on(core.PixelGrid.CENTRES, x, new_sides(x, size, preserve_aspect_ratio), method, name)


def fit_and_pad(
    image: TensorLike, target: Sequence[TensorLike], resize_to: Callable[[Tensor, list[Any]], Tensor]
) -> Tensor:
    images = as_images(image)
    old, wanted = _as_floats(_sides(images)), _as_floats(target)
    fitted = old / core.reduce_max(old / wanted, [], False)
    margins = core.maximum(as_int64(core.floor((wanted - fitted) / 2)), as_int64(0))
    return pad_to_bounding_box(resize_to(images, _settled(*core.floor(fitted))), *margins, *target)


def resize_with_pad(
    image: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
    method: str = ResizeMethod.BILINEAR,
    antialias: bool = False,
) -> Tensor:
    return fit_and_pad(
        image, [target_height, target_width], lambda x, sides: resize(x, sides, method, antialias=antialias)
    )
