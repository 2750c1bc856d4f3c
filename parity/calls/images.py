"""tf.image."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1, within

image = tf.image
BYTES = np.random.default_rng(0).integers(0, 256, (7, 10, 3), np.uint8)
FLOATS = BYTES.astype(np.float32) / 255
BATCH = np.stack([FLOATS[:5, :4], FLOATS[2:, 6:]])


def late(value):
    """In a graph, its value and its sides are known only when that runs."""
    tensor = tf.constant(value)
    shape = [None, None, 3] if len(tensor.shape) == 3 else tensor.shape
    return tensor if tf.executing_eagerly() else v1.placeholder_with_default(tensor, shape)


def geometry():
    x = late(BYTES)
    return [
        [image.flip_left_right(x), image.flip_up_down(BATCH), image.transpose(x), v1.image.transpose_image(BATCH)],
        [image.rot90(each, k) for each in (x, BATCH) for k in (1, 2, late(0), late(1), late(2), late(3))],
        [image.central_crop(x, 0.5), image.central_crop(BATCH, 0.6), image.central_crop(BATCH, 0.6).shape],
        [image.crop_to_bounding_box(x, top, 2, 3, 4) for top in (1, late(1))],
        [image.pad_to_bounding_box(BATCH, top, 2, 7, 6) for top in (1, late(1))],
        [v1.image.resize_image_with_crop_or_pad(x, side, 5) for side in (10, late(10))],
        image.resize_with_crop_or_pad(x, 4, 4).shape,
    ]


def case_geometry():
    return geometry(), in_graph(geometry)()


def resizing():
    x, old = late(FLOATS), v1.image
    return [
        [
            image.resize(x, size, method)
            for method in ("bilinear", "nearest", "bicubic", "area")
            for size in ([3, 13], late([9, 4]))
        ],
        [old.resize_images(x, [11, 4], method, corners) for method in range(4) for corners in (False, True)],
        [
            f(BATCH, [1, 7], align_corners=True)
            for f in (old.resize_bilinear, old.resize_nearest_neighbor, old.resize_bicubic, old.resize_area)
        ],
        old.resize_bilinear(BATCH, [3, 3], half_pixel_centers=True),
        [
            old.resize_images(BYTES, [7, 10]),
            image.resize(BYTES, [7, 10]),
            image.resize(BYTES, [2, 2], image.ResizeMethod.NEAREST_NEIGHBOR),
        ],
        [image.resize(x, [5, 5], preserve_aspect_ratio=True), image.resize(x, (4, 6)).shape],
        [image.resize_with_pad(x, 6, 6), old.resize_image_with_pad(BATCH, 7, 9), image.resize_with_pad(x, 6, 6).shape],
    ]


def case_resizing():
    return resizing(), in_graph(resizing)()


@within(1e-4)
def case_colours():
    return [
        [image.convert_image_dtype(BYTES, tf.float32), image.per_image_standardization(BYTES)],
        [image.rgb_to_grayscale(FLOATS), image.grayscale_to_rgb(tf.constant(BYTES[..., :1]))],
        [image.rgb_to_hsv(FLOATS), image.hsv_to_rgb(FLOATS), image.rgb_to_hsv(tf.zeros([1, 3]))],
        [image.adjust_brightness(x, 0.2) for x in (FLOATS, BYTES)],
        [image.adjust_contrast(x, 1.5) for x in (BATCH, BYTES)],
        [image.adjust_gamma(FLOATS, 2, 0.5), image.adjust_saturation(BATCH, 1.4), image.adjust_hue(FLOATS - 0.2, -0.3)],
        [image.total_variation(tf.constant(BATCH)), image.psnr(BYTES, BYTES[::-1], 255)],
    ]


def files():
    png, jpeg = image.encode_png(BYTES), image.encode_jpeg(BYTES, quality=80)
    return [
        [image.decode_png(png, channels) for channels in (0, 1, 3, 4)],
        [tf.io.decode_png(tf.io.encode_png(BYTES[..., :depth]), 3) for depth in (1, 2)],
        [image.decode_jpeg(jpeg, channels) for channels in (0, 1)],
        image.decode_jpeg(jpeg, 3, ratio=2, fancy_upscaling=False, dct_method="INTEGER_ACCURATE"),
        tf.io.decode_jpeg(tf.io.encode_jpeg(BYTES[..., :1], "grayscale", progressive=True), 3),
        image.decode_jpeg(image.encode_jpeg(BYTES, chroma_downsampling=False, optimize_size=True)),
        [image.decode_image(jpeg), tf.io.decode_image(png, 3, tf.float32, expand_animations=False)],
        [image.is_jpeg(png), tf.io.is_jpeg(jpeg), image.extract_jpeg_shape(jpeg), image.decode_jpeg(png, 3).shape],
        image.decode_and_crop_jpeg(jpeg, [0, 0, 7, 10], channels=3),
    ]


def case_files():
    return files(), in_graph(files)()


def case_damaged_files():
    png, jpeg = image.encode_png(BYTES).numpy(), image.encode_jpeg(BYTES).numpy()
    return [
        raises(tf.errors.InvalidArgumentError, lambda x=x: image.decode_image(x))
        for x in (png[:60], jpeg[:-60], jpeg[:30], b"", b"text")
    ]


def case_random_changes():
    """The choices differ, so these leave none."""
    begin, size, box = image.sample_distorted_bounding_box(
        [8, 8, 3], tf.zeros([1, 0, 4]), 0, 1.0, use_image_if_no_bounding_boxes=True
    )
    return [
        [f(tf.ones([2, 2, 1]), seed=1) for f in (image.random_flip_left_right, image.random_flip_up_down)],
        [image.random_crop(BYTES, [7, 10, 3]), v1.random_crop(BYTES, [2, 3, 3], seed=1).shape],
        [image.random_brightness(FLOATS, 1e-7), image.random_hue(FLOATS, 1e-7)],
        [f(FLOATS, 0.5, 0.500001) for f in (image.random_contrast, image.random_saturation)],
        [begin, size, box],
    ]
