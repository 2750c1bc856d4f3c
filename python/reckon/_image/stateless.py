"""Random changes to images that a seed tensor decides. The choices are not TensorFlow's."""

from typing import Any

import reckon as tf
from reckon._framework.tensor import Tensor, TensorLike, named
from reckon._image import colour, geometry


def _flipped(image: TensorLike, flip: Any, seed: TensorLike) -> Any:
    images = geometry.as_images(image)
    flips = tf.random.stateless_uniform(tf.shape(images)[:-3], seed) < 0.5
    return tf.where(flips[..., None, None, None], flip(images), images)


def stateless_random_flip_left_right(image: TensorLike, seed: TensorLike) -> Any:
    return _flipped(image, geometry.flip_left_right, seed)


def stateless_random_flip_up_down(image: TensorLike, seed: TensorLike) -> Any:
    return _flipped(image, geometry.flip_up_down, seed)


def stateless_random_crop(value: TensorLike, size: TensorLike, seed: TensorLike, name: str | None = None) -> Tensor:
    room = tf.shape(value) - tf.cast(size, tf.int32) + 1
    corner = tf.random.stateless_uniform(tf.shape(room), seed, 0, tf.int32.max, tf.int32) % room
    return named(tf.slice(value, corner, size), name)


def stateless_random_brightness(image: TensorLike, max_delta: float, seed: TensorLike) -> Tensor:
    return colour.adjust_brightness(image, tf.random.stateless_uniform([], seed, -max_delta, max_delta))


def stateless_random_contrast(image: TensorLike, lower: float, upper: float, seed: TensorLike) -> Tensor:
    return colour.adjust_contrast(image, tf.random.stateless_uniform([], seed, lower, upper))


def stateless_random_saturation(image: TensorLike, lower: float, upper: float, seed: TensorLike = None) -> Tensor:
    return colour.adjust_saturation(image, tf.random.stateless_uniform([], seed, lower, upper))


def stateless_random_hue(image: TensorLike, max_delta: float, seed: TensorLike) -> Tensor:
    return colour.adjust_hue(image, tf.random.stateless_uniform([], seed, -max_delta, max_delta))
