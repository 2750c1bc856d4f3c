"""The layers that prepare images."""

import math
from typing import Any

import reckon as tf
from reckon._framework.arguments import shape_of
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Tensor
from reckon._image import warping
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


class CenterCrop(Layer):
    def __init__(self, height: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Any:
        rows, columns = shape_of(inputs)[-3:-1]
        corner = (rows - self.height) // 2, (columns - self.width) // 2
        return tf.cast(tf.image.crop_to_bounding_box(inputs, *corner, self.height, self.width), self.dtype)


class _Warping(_Augmentation):
    """A factor is a range, or the half of one around 0."""

    def _draw(self, images: Tensor, factor: Any, offset: int = 0) -> Any:
        low, high = factor if isinstance(factor, list | tuple) else (-factor, factor)
        count = shape_of(images)[0] if images.ndim == 4 else 1
        return tf.random.uniform([count], low, high, seed=None if self.seed is None else self.seed + offset)

    def _transforms(self, images: Tensor, height: Tensor, width: Tensor) -> Any:
        raise NotImplementedError

    def _change(self, images: Tensor) -> Tensor:
        transforms = self._transforms(images, *warping.sides(images))
        return warping.warp(images, transforms, self.interpolation, self.fill_mode, self.fill_value)


class RandomRotation(_Warping):
    def __init__(
        self,
        factor: Any,
        fill_mode: str = "reflect",
        interpolation: str = "bilinear",
        seed: int | None = None,
        fill_value: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def _transforms(self, images: Tensor, height: Tensor, width: Tensor) -> Any:
        return warping.angles_to_projective_transforms(self._draw(images, self.factor) * math.tau, height, width)


class RandomTranslation(_Warping):
    def __init__(
        self,
        height_factor: Any,
        width_factor: Any,
        fill_mode: str = "reflect",
        interpolation: str = "bilinear",
        seed: int | None = None,
        fill_value: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def _transforms(self, images: Tensor, height: Tensor, width: Tensor) -> Any:
        down, right = self._draw(images, self.height_factor), self._draw(images, self.width_factor, 1)
        return warping.affine(1, 0, -right * width, 0, 1, -down * height)


class RandomZoom(RandomTranslation):
    def __init__(self, height_factor: Any, width_factor: Any = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(height_factor, width_factor, *args, **kwargs)

    def _transforms(self, images: Tensor, height: Tensor, width: Tensor) -> Any:
        taller = self._draw(images, self.height_factor)
        wider = taller if self.width_factor is None else self._draw(images, self.width_factor, 1)
        return warping.affine(1 + wider, 0, -wider * (width - 1) / 2, 0, 1 + taller, -taller * (height - 1) / 2)
