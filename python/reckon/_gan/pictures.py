"""Grids of images, and the summaries of a GAN."""

import math
from collections.abc import Sequence
from typing import Any

import _reckon as core
import reckon.compat.v1 as tf
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._gan.model import GANModel


def image_grid(
    input_tensor: TensorLike, grid_shape: Sequence[int], image_shape: Sequence[int] = (32, 32), num_channels: int = 3
) -> Tensor:
    """One image of [rows, columns] images, which may come flattened."""
    images, (rows, columns) = convert_to_tensor(input_tensor), grid_shape
    shape = [rows * columns, *image_shape, num_channels]
    if not any(images.shape.is_compatible_with(each) for each in (shape, [shape[0], math.prod(shape[1:])])):
        raise ValueError(
            f"A grid of {rows} by {columns} with that image_shape and num_channels needs images of shape {shape}, and "
            f"they have {images.shape}."
        )
    return core.image_grid(tf.reshape(images, shape), rows, columns)


def image_reshaper(images: Any, num_cols: int | None = None) -> Tensor:
    """One image of a batch or a list of them. Without `num_cols` it is about square."""
    batch = convert_to_tensor(images)
    if batch.shape.rank != 4 or (count := batch.shape.as_list()[0]) is None:
        raise ValueError(f"image_reshaper needs a known number of images with channels, not the shape {batch.shape}.")
    columns = num_cols or math.ceil(math.sqrt(count))
    return core.image_grid(batch, math.ceil(count / columns), columns)


def add_gan_model_image_summaries(gan_model: GANModel, grid_size: int = 4, model_summaries: bool = True) -> None:
    for name in ("real_data", "generated_data"):
        tf.summary.image(name, core.image_grid(getattr(gan_model, name), grid_size, grid_size), max_outputs=1)
    if model_summaries:
        add_gan_model_summaries(gan_model)


def add_image_comparison_summaries(gan_model: GANModel, num_comparisons: int = 2, display_diffs: bool = False) -> None:
    """For a generator whose inputs are images: a row of those, a row of its results and a row of the real data."""
    rows = [gan_model.generator_inputs, gan_model.generated_data, gan_model.real_data]
    if display_diffs:
        rows.append(tf.abs(gan_model.generated_data - gan_model.real_data))
    strips = [core.image_grid(convert_to_tensor(row), 1, num_comparisons) for row in rows]
    tf.summary.image("image_comparison", tf.concat(strips, 1), max_outputs=1)


def add_gan_model_summaries(gan_model: GANModel) -> None:
    for player in ("generator_variables", "discriminator_variables"):
        with tf.name_scope(player):
            for variable in getattr(gan_model, player):
                tf.summary.histogram(variable.op.name, variable)
