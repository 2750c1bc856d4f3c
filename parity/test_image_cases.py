"""Images. The twins of cases/image.cc."""

import tensorflow as tf

from twins import family


def through_files(text):
    pixels = tf.reshape(tf.io.decode_raw(text, tf.uint8), [3, 3, 3])
    return [tf.io.decode_png(tf.io.encode_png(pixels), 4), tf.io.decode_jpeg(tf.io.encode_jpeg(pixels, quality=80))]


TWINS = {
    "per_image_standardization": tf.image.per_image_standardization,
    "standardization_of_bytes": lambda *images: [tf.image.per_image_standardization(x) for x in images],
    "resize_with_crop_or_pad": lambda x, y: [
        tf.image.resize_with_crop_or_pad(x, 2, 7),
        tf.image.resize_with_crop_or_pad(y, 6, 2),
    ],
    "pad_to_bounding_box": lambda x: tf.image.pad_to_bounding_box(x, 1, 2, 7, 6),
    "crop_to_bounding_box": lambda x: tf.image.crop_to_bounding_box(x, 1, 2, 2, 3),
    "flips": lambda x, y: [tf.image.flip_left_right(x), tf.image.flip_up_down(y)],
    "resize": lambda x, y, z: [tf.image.resize(x, [8, 3]), tf.image.resize(y, [1, 11]), tf.image.resize(z, [3, 3])],
    "resize_nearest": lambda x, y: [tf.image.resize(x, [7, 2], "nearest"), tf.image.resize(y, [5, 5], "nearest")],
    "resize_as_in_tf1": lambda x: [
        tf.compat.v1.image.resize_bilinear(x, [6, 3]),
        tf.compat.v1.image.resize_bicubic(x, [4, 8], align_corners=True),
    ],
    "files": through_files,
    "bytes_to_others": lambda x: [tf.image.convert_image_dtype(x, dtype) for dtype in (tf.float32, tf.int32)],
    "others_to_bytes": lambda *images: [tf.image.convert_image_dtype(x, tf.uint8) for x in images],
    "saturated": lambda *images: [tf.image.convert_image_dtype(x, tf.uint8, saturate=True) for x in images],
    "rgb_to_grayscale": lambda *images: [tf.image.rgb_to_grayscale(x) for x in images],
}

TestImage = family("image", TWINS)
