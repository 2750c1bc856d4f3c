"""The layers that prepare images."""

from typing import Any

import reckon as tf
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Tensor
from reckon._layers.layer import Layer


class Resizing(Layer):
    def __init__(
        self,
        height: int,
        width: int,
        interpolation: str = "bilinear",
        crop_to_aspect_ratio: bool = False,
        **kwargs: Any,
    ) -> None:
        refuse_if_set("Resizing", "Crop with tf.image first.", crop_to_aspect_ratio=crop_to_aspect_ratio)
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Any:
        return tf.cast(tf.image.resize(inputs, [self.height, self.width], self.interpolation), self.dtype)


class _Augmentation(Layer):
    """Changes its input only in training."""

    def _change(self, images: Tensor) -> Any:
        raise NotImplementedError

    def call(self, inputs: Tensor, training: Any = True) -> Any:
        images = tf.cast(inputs, self.dtype)
        if tf.is_tensor(training):
            return tf.where(tf.cast(training, tf.bool), self._change(images), images)
        return self._change(images) if training else images


class RandomFlip(_Augmentation):
    def __init__(self, mode: str = "horizontal_and_vertical", seed: int | None = None, **kwargs: Any) -> None:
        if mode not in ("horizontal", "vertical", "horizontal_and_vertical"):
            raise ValueError(f'The mode must be "horizontal", "vertical" or "horizontal_and_vertical", not {mode!r}.')
        super().__init__(**kwargs)
        self._keep(locals())

    def _change(self, images: Tensor) -> Tensor:
        if "horizontal" in self.mode:
            images = tf.image.random_flip_left_right(images, self.seed)
        seed = None if self.seed is None else self.seed + 1
        return tf.image.random_flip_up_down(images, seed) if "vertical" in self.mode else images
