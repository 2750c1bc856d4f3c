"""PNG and JPEG files. As in TensorFlow, each decoder reads both."""

from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_sizes, static_int
from reckon._framework.dtypes import as_dtype
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named


def decode_jpeg(
    contents: TensorLike,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,  # Concerns only a truncated file.
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    refuse_if_set("decode_jpeg", "Leave out the files that are cut short.", try_recover_truncated=try_recover_truncated)
    if dct_method not in ("", "INTEGER_FAST", "INTEGER_ACCURATE"):
        raise ValueError(f'dct_method is "INTEGER_FAST" or "INTEGER_ACCURATE", not {dct_method!r}.')
    file, depth = convert_to_tensor(contents, dtypes.string), static_int(channels or 0, "channels")
    return named(core.decode_image(file, depth, ratio, bool(fancy_upscaling), dct_method == "INTEGER_ACCURATE"), name)


def decode_and_crop_jpeg(
    contents: TensorLike, crop_window: TensorLike, *args: Any, name: str | None = None, **kwargs: Any
) -> Tensor:
    """The other arguments are those of `decode_jpeg`."""
    top, left, height, width = (as_int64(crop_window)[place] for place in range(4))
    return named(
        core.slice(decode_jpeg(contents, *args, **kwargs), as_sizes([top, left, 0]), as_sizes([height, width, -1])),
        name,
    )


def decode_png(contents: TensorLike, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None) -> Tensor:
    if as_dtype(dtype) is not dtypes.uint8:
        refuse(f"Decoding a PNG file to {as_dtype(dtype).name}", "Use tf.uint8, and then convert_image_dtype.")
    return decode_jpeg(contents, channels, name=name)


def decode_image(
    contents: TensorLike,
    channels: int | None = None,
    dtype: Any = dtypes.uint8,
    name: str | None = None,
    expand_animations: bool = True,  # Concerns only GIF files, which are refused.
) -> Tensor:
    return named(core.convert_image_dtype(decode_jpeg(contents, channels or 0), as_dtype(dtype).core, False), name)


def extract_jpeg_shape(contents: TensorLike, output_type: Any = dtypes.int32, name: str | None = None) -> Tensor:
    return named(core.cast(core.shape(decode_jpeg(contents)), as_dtype(output_type).core), name)


def is_jpeg(contents: TensorLike, name: str | None = None) -> Tensor:
    start = core.substr(convert_to_tensor(contents, dtypes.string), 0, 3, core.StringUnit.BYTE)
    return named(core.equal(start, convert_to_tensor(b"\xff\xd8\xff")), name)


def encode_png(image: TensorLike, compression: int = -1, name: str | None = None) -> Tensor:
    """`compression` changes no pixel, and is left to the library."""
    return named(core.encode_png(convert_to_tensor(image, dtypes.uint8)), name)


def encode_jpeg(
    image: TensorLike,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
    name: str | None = None,
) -> Tensor:
    refuse_if_set(
        "encode_jpeg",
        "Leave it out: the files have 300 dots an inch, and no metadata.",
        density_unit=density_unit != "in",
        x_density=x_density != 300,
        y_density=y_density != 300,
        xmp_metadata=bool(xmp_metadata),
    )
    if format not in ("", "grayscale", "rgb"):
        raise ValueError(f'format is "grayscale" or "rgb", not {format!r}.')
    pixels = convert_to_tensor(image, dtypes.uint8)
    if format:
        pixels = core.ensure_shape(pixels, [None, None, 3 if format == "rgb" else 1])
    return named(
        core.encode_jpeg(pixels, quality, bool(progressive), bool(optimize_size), bool(chroma_downsampling)), name
    )
