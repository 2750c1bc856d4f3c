"""Colours. The channels lie along the last axis."""

import math
from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._framework.dtypes import as_dtype
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._image.geometry import HEIGHT, WIDTH, as_images


def convert_image_dtype(image: TensorLike, dtype: Any, saturate: bool = False, name: str | None = None) -> Tensor:
    return named(core.convert_image_dtype(convert_to_tensor(image), as_dtype(dtype).core, bool(saturate)), name)


def per_image_standardization(image: TensorLike) -> Tensor:
    return core.per_image_standardization(as_images(image))


def rgb_to_grayscale(images: TensorLike, name: str | None = None) -> Tensor:
    return named(core.rgb_to_grayscale(convert_to_tensor(images)), name)


def grayscale_to_rgb(images: TensorLike, name: str | None = None) -> Tensor:
    grey = convert_to_tensor(images)
    if grey.shape[-1] not in (1, None):
        raise ValueError(f"A grey image has one channel, and this has the shape {grey.shape}.")
    return named(core.concat([grey] * 3, -1), name)


def _channels(images: TensorLike) -> list[Tensor]:
    x = convert_to_tensor(images)
    return core.unstack(core.ensure_shape(x, [*[None] * (len(x.shape) - 1), 3]), -1)


def rgb_to_hsv(images: TensorLike, name: str | None = None) -> Tensor:
    red, green, blue = _channels(images)
    value = core.maximum(core.maximum(red, green), blue)
    spread = value - core.minimum(core.minimum(red, green), blue)
    others = core.where(core.equal(green, value), blue - red + 2 * spread, red - green + 4 * spread)
    hue = core.divide_no_nan(core.where(core.equal(red, value), green - blue, others), 6 * spread)
    saturation = core.where(value > 0, core.divide_no_nan(spread, value), core.zeros_like(value))
    return named(core.stack([core.where(hue < 0, hue + 1, hue), saturation, value], -1), name)


def _within_unit(x: Tensor) -> Tensor:
    return core.clip_by_value(x, convert_to_tensor(0, x.dtype), convert_to_tensor(1, x.dtype))


def hsv_to_rgb(images: TensorLike, name: str | None = None) -> Tensor:
    hue, saturation, value = _channels(images)
    pure = core.stack([abs(6 * hue - 3) - 1, 2 - abs(6 * hue - 2), 2 - abs(6 * hue - 4)], -1)
    return named((1 + saturation[..., None] * (_within_unit(pure) - 1)) * value[..., None], name)


def _adjusted(image: TensorLike, amount: TensorLike, change: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    """Makes the change in floats, and comes back to the image's dtype."""
    x = convert_to_tensor(image)
    floats = x if x.dtype.is_floating else core.convert_image_dtype(x, core.DType.float32, False)
    changed = change(floats, core.cast(convert_to_tensor(amount, dtype_hint=floats.dtype), floats.dtype.core))
    return core.convert_image_dtype(changed, x.dtype.core, True)


def adjust_brightness(image: TensorLike, delta: TensorLike) -> Tensor:
    return _adjusted(image, delta, core.add)


def adjust_contrast(images: TensorLike, contrast_factor: TensorLike) -> Tensor:
    def stretch(x: Tensor, factor: Tensor) -> Tensor:
        mean = core.reduce_mean(x, [HEIGHT, WIDTH], True)
        return (x - mean) * factor + mean

    return _adjusted(images, contrast_factor, stretch)


def adjust_gamma(image: TensorLike, gamma: TensorLike = 1, gain: TensorLike = 1) -> Tensor:
    if isinstance(gamma, int | float) and gamma < 0:
        raise ValueError(f"gamma must not be negative, and is {gamma}.")
    return _adjusted(image, gamma, lambda x, power: x**power * gain)


def adjust_saturation(image: TensorLike, saturation_factor: TensorLike, name: str | None = None) -> Tensor:
    def scale(x: Tensor, factor: Tensor) -> Tensor:
        hue, saturation, value = _channels(rgb_to_hsv(x))
        return hsv_to_rgb(core.stack([hue, _within_unit(saturation * factor), value], -1))

    return named(_adjusted(image, saturation_factor, scale), name)


def adjust_hue(image: TensorLike, delta: TensorLike, name: str | None = None) -> Tensor:
    def turn(x: Tensor, angle: Tensor) -> Tensor:
        # By way of the pure colour, since the saturation is lost in pixels that are below zero.
        hue, _, value = _channels(rgb_to_hsv(x))
        pure = hsv_to_rgb(core.stack([(hue + angle) % 1, core.ones_like(hue), core.ones_like(hue)], -1))
        least = core.reduce_min(x, [-1], True)
        return least + pure * (value[..., None] - least)

    return named(_adjusted(image, delta, turn), name)


def total_variation(images: TensorLike, name: str | None = None) -> Tensor:
    x = as_images(images)
    steps = x[..., 1:, :, :] - x[..., :-1, :, :], x[..., 1:, :] - x[..., :-1, :]
    return named(core.add_n([core.reduce_sum(abs(each), [HEIGHT, WIDTH, -1], False) for each in steps]), name)


def psnr(a: TensorLike, b: TensorLike, max_val: TensorLike, name: str | None = None) -> Tensor:
    peak = core.cast(convert_to_tensor(max_val), convert_to_tensor(a).dtype.core)
    first, second, peak = (convert_image_dtype(x, "float32") for x in (a, b, peak))
    error = core.reduce_mean(core.squared_difference(first, second), [HEIGHT, WIDTH, -1], False)
    return named(core.log(peak * peak / error) * (10 / math.log(10)), name)
