"""Edges, patches, boxes and similarity, for batches of images."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import reckon as tf
from reckon._framework.arguments import reshaped, shape_of
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._image.colour import convert_image_dtype


def _each_channel(images: Tensor, kernels: Any) -> Tensor:
    """`kernels` is [height, width, count]."""
    filters = tf.tile(tf.constant(kernels[:, :, None], images.dtype), [1, 1, shape_of(images)[3], 1])
    return tf.nn.depthwise_conv2d(images, filters, [1, 1, 1, 1], "VALID")


def image_gradients(image: TensorLike) -> tuple[Tensor, Tensor]:
    x = convert_to_tensor(image)
    down, right = x[:, 1:] - x[:, :-1], x[:, :, 1:] - x[:, :, :-1]
    return tf.pad(down, [[0, 0], [0, 1], [0, 0], [0, 0]]), tf.pad(right, [[0, 0], [0, 0], [0, 1], [0, 0]])


def sobel_edges(image: TensorLike) -> Tensor:
    x, down = convert_to_tensor(image), np.outer([-1, 0, 1], [1, 2, 1])
    edges = _each_channel(tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT"), np.stack([down, down.T], 2))
    return reshaped(edges, [*shape_of(x), 2])


def ssim(
    img1: TensorLike,
    img2: TensorLike,
    max_val: TensorLike,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
    return_index_map: bool = False,
) -> Any:
    first = convert_to_tensor(img1)
    x, y, peak = (convert_image_dtype(each, tf.float32) for each in (first, img2, tf.cast(max_val, first.dtype)))
    bell = np.exp(-0.5 * ((np.arange(filter_size) - (filter_size - 1) / 2) / filter_sigma) ** 2)
    window = (np.outer(bell, bell) / bell.sum() ** 2)[:, :, None]

    def local_mean(images: Tensor) -> Tensor:
        sizes = shape_of(images)
        means = _each_channel(reshaped(images, [-1, *sizes[-3:]]), window)
        return reshaped(means, [*sizes[:-3], *shape_of(means)[1:]])

    mean_x, mean_y, c1, c2 = local_mean(x), local_mean(y), (k1 * peak) ** 2, (k2 * peak) ** 2
    product, squares = 2 * mean_x * mean_y, mean_x * mean_x + mean_y * mean_y
    structure = (2 * local_mean(x * y) - product + c2) / (local_mean(x * x + y * y) - squares + c2)
    return tf.reduce_mean((product + c1) / (squares + c1) * structure, [-1] if return_index_map else [-3, -2, -1])


def extract_patches(
    images: TensorLike,
    sizes: Sequence[int],
    strides: Sequence[int],
    rates: Sequence[int],
    padding: str,
    name: str | None = None,
) -> Tensor:
    x = convert_to_tensor(images)
    for axis in (2, 1):
        length, stride, span = shape_of(x)[axis], strides[axis], (sizes[axis] - 1) * rates[axis] + 1
        count = ((length - 1) if padding == "SAME" else (length - span)) // stride + 1
        reach = (count - 1) * stride + 1
        missing = (
            max(reach + span - 1 - length, 0) if isinstance(length, int) else tf.maximum(reach + span - 1 - length, 0)
        )
        x = tf.pad(x, [[missing // 2, missing - missing // 2] if each == axis else [0, 0] for each in range(4)])
        offsets = range(0, span, rates[axis])
        x = tf.concat([x[(*[slice(None)] * axis, slice(at, at + reach, stride))] for at in offsets], 3)
    return named(x, name)


def extract_image_patches(
    images: TensorLike,
    ksizes: Any = None,
    strides: Any = None,
    rates: Any = None,
    padding: Any = None,
    name: str | None = None,
    sizes: Any = None,
) -> Tensor:
    return extract_patches(images, ksizes or sizes, strides, rates, padding, name)


def crop_and_resize(
    image: TensorLike,
    boxes: TensorLike,
    box_indices: TensorLike = None,
    crop_size: Any = None,
    method: str = "bilinear",
    extrapolation_value: float = 0.0,
    name: str | None = None,
    box_ind: TensorLike = None,
) -> Tensor:
    if method not in ("bilinear", "nearest"):
        refuse(f"The method {method!r} of crop_and_resize", 'Use "bilinear" or "nearest".')
    corners = convert_to_tensor(boxes, tf.float32)
    crops: Any = tf.gather(tf.cast(image, tf.float32), box_ind if box_indices is None else box_indices)
    is_inside = []
    for axis in (0, 1):
        last = tf.cast(tf.shape(crops)[1] - 1, tf.float32)
        shares = tf.where(tf.equal(crop_size[axis], 1), 0.5, tf.linspace(0.0, 1.0, crop_size[axis]))
        places = (corners[:, axis, None] * (1 - shares) + corners[:, axis + 2, None] * shares) * last
        is_inside.append((places >= 0) & (places <= last))
        places = tf.clip_by_value(places if method == "bilinear" else tf.floor(places + 0.5), 0, last)
        low, high = (
            tf.gather(crops, tf.cast(x, tf.int32), batch_dims=1) for x in (tf.floor(places), tf.math.ceil(places))
        )
        crops = tf.transpose(low + (high - low) * (places - tf.floor(places))[:, :, None, None], [0, 2, 1, 3])
    return named(
        tf.where((is_inside[0][:, :, None] & is_inside[1][:, None])[..., None], crops, extrapolation_value), name
    )


def non_max_suppression(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = float("-inf"),
    name: str | None = None,
) -> Tensor:
    corners, merits = tf.reshape(convert_to_tensor(boxes, dtype_hint=tf.float32), [-1, 2, 2]), convert_to_tensor(scores)
    starts, ends = tf.reduce_min(corners, 1), tf.reduce_max(corners, 1)
    areas = tf.reduce_prod(ends - starts, 1)

    def choose(is_left: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
        best = tf.argmax(tf.where(is_left, merits, float("-inf")), output_type=tf.int32)
        shared = tf.reduce_prod(tf.maximum(tf.minimum(ends, ends[best]) - tf.maximum(starts, starts[best]), 0), 1)
        is_apart = tf.math.divide_no_nan(shared, areas + areas[best] - shared) <= iou_threshold
        return is_left & is_apart & tf.not_equal(tf.range(tf.size(merits)), best), tf.concat([chosen, [best]], 0)

    start, shapes = (merits > score_threshold, tf.zeros([0], tf.int32)), (tf.TensorShape([None]),) * 2
    _, chosen = tf.while_loop(lambda x, _: tf.reduce_any(x), choose, start, shapes, maximum_iterations=max_output_size)
    return named(chosen, name)
