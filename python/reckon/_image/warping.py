"""Projective transforms. Each is eight numbers of a matrix that takes an output pixel's (x, y, 1) to its source."""

from typing import Any

import reckon as tf
from reckon._framework.arguments import reshaped, shape_of
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named


def _brought_inside(places: Any, size: Any, fill_mode: str) -> Any:
    if fill_mode == "constant":
        return places
    if fill_mode == "reflect":
        mirrored = tf.where(places < 0, -places - 1, places) % (2 * size)
        places = tf.where(mirrored >= size, 2 * size - 1 - mirrored, mirrored)
    elif fill_mode == "wrap":
        places = places % size
    elif fill_mode != "nearest":
        raise ValueError(f'The fill_mode must be "constant", "reflect", "wrap" or "nearest", not {fill_mode!r}.')
    return tf.clip_by_value(places, 0, size - 1)


def warp(
    images: Tensor, transforms: Any, interpolation: str, fill_mode: str = "constant", fill_value: float = 0.0
) -> Tensor:
    """Of one image or a batch, with one transform or one for each."""
    if interpolation.lower() not in ("nearest", "bilinear"):
        raise ValueError(f'The interpolation must be "nearest" or "bilinear", not {interpolation!r}.')
    whole = images[:, :, None] if images.ndim == 2 else images
    *batch, rows, columns, channels = shape_of(whole)
    pixels = tf.cast(tf.reshape(whole, [-1, channels]), tf.float32)
    first_pixels = tf.range(batch[0] if batch else 1)[:, None, None] * tf.cast(rows * columns, tf.int32)
    height, width = tf.cast(rows, tf.float32), tf.cast(columns, tf.float32)
    a, b, c, d, e, f, g, h = tf.unstack(tf.reshape(tf.cast(transforms, tf.float32), [-1, 8, 1, 1]), axis=1)
    x, y = tf.range(width), tf.range(height)[:, None]
    depth = g * x + h * y + 1
    across = _brought_inside((a * x + b * y + c) / depth, width, fill_mode)
    down = _brought_inside((d * x + e * y + f) / depth, height, fill_mode)

    def at(row: Any, column: Any) -> Any:
        is_inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        places = tf.where(is_inside, tf.cast(row, tf.int32) * tf.cast(columns, tf.int32) + tf.cast(column, tf.int32), 0)
        return tf.where(is_inside[..., None], tf.gather(pixels, first_pixels + places), fill_value)

    if interpolation.lower() == "nearest":
        result = at(tf.floor(down + 0.5), tf.floor(across + 0.5))
    else:
        top, left = tf.floor(down), tf.floor(across)
        below, right = (down - top)[..., None], (across - left)[..., None]
        upper, lower = (at(row, left) * (1 - right) + at(row, left + 1) * right for row in (top, top + 1))
        result = upper * (1 - below) + lower * below
    return reshaped(tf.cast(result, images.dtype), shape_of(images))


def affine(*six: TensorLike) -> Any:
    blank = tf.zeros_like(sum(tf.reshape(tf.cast(each, tf.float32), [-1]) for each in six))
    return tf.stack([blank + each for each in (*six, 0, 0)], 1)


def sides(images: Tensor) -> list[Any]:
    return [tf.cast(size, tf.float32) for size in shape_of(images)[images.ndim == 4 :][:2]]


def transform(
    images: TensorLike, transforms: TensorLike, interpolation: str = "NEAREST", *, name: str | None = None
) -> Tensor:
    return named(warp(convert_to_tensor(images), transforms, interpolation), name)


def angles_to_projective_transforms(
    angles: TensorLike, image_height: TensorLike, image_width: TensorLike, name: str | None = None
) -> Tensor:
    cos, sin = (op(tf.cast(angles, tf.float32)) for op in (tf.cos, tf.sin))
    x, y = ((tf.cast(size, tf.float32) - 1) / 2 for size in (image_width, image_height))
    return named(affine(cos, -sin, x - cos * x + sin * y, sin, cos, y - sin * x - cos * y), name)


def rotate(images: TensorLike, angles: TensorLike, interpolation: str = "NEAREST", name: str | None = None) -> Tensor:
    """Anticlockwise, in radians."""
    x = convert_to_tensor(images)
    return transform(x, angles_to_projective_transforms(angles, *sides(x)), interpolation, name=name)


def translate(
    images: TensorLike, translations: TensorLike, interpolation: str = "NEAREST", name: str | None = None
) -> Tensor:
    """By [dx, dy]."""
    moves = tf.reshape(tf.cast(translations, tf.float32), [-1, 2])
    return transform(images, affine(1, 0, -moves[:, 0], 0, 1, -moves[:, 1]), interpolation, name=name)
