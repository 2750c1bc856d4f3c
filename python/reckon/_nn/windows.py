"""Convolutions and poolings. A sequence is treated as an image of one row."""

from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._framework.arguments import as_sizes, reshaped, shape_of, static_ints
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, is_dense, named, promote

_CHANNELS_FIRST = ("NCW", "NCHW", "NCDHW", "channels_first")
_CHANNELS_LAST = (None, "NWC", "NHWC", "NDHWC", "NC", "N...C", "channels_last")


def as_format(data_format: str | None) -> core.DataFormat:
    if data_format not in (*_CHANNELS_FIRST, *_CHANNELS_LAST, "NC..."):
        raise ValueError(f'{data_format!r} is no data_format. Use one such as "NHWC" or "channels_first".')
    return core.DataFormat.CHANNELS_LAST if data_format in _CHANNELS_LAST else core.DataFormat.CHANNELS_FIRST


class _Layout:
    """How the arguments of an op over `rank` spatial axes become those of the library's op over two."""

    def __init__(self, rank: int, data_format: str | None) -> None:
        if rank not in (1, 2):
            refuse(f"A window over {rank} axes", "Fold an axis into the batch or the channels.")
        self.rank, self.format = rank, as_format(data_format)
        self.first = 2 if self.format is core.DataFormat.CHANNELS_FIRST else 1

    def spatial[T](self, each_axis: list[T], neutral: T, what: str) -> list[T]:
        inner = each_axis[self.first : self.first + self.rank]
        if any(each != neutral for each in each_axis[: self.first] + each_axis[self.first + self.rank :]):
            refuse(f"The {what} {each_axis}", f"Those of the batch and of the channels must be {neutral}.")
        return inner

    def pair(self, value: Any, what: str) -> tuple[int, int]:
        sizes = static_ints(value, what) or [1]
        if len(sizes) == self.rank + 2:
            sizes = self.spatial(sizes, 1, what)
        elif len(sizes) not in (1, self.rank):
            raise ValueError(f"The {what} must be 1, {self.rank} or {self.rank + 2} numbers, not {sizes}.")
        return sizes[0] if self.rank == 2 else 1, sizes[-1]

    def images(self, x: Tensor) -> Tensor:
        if x.ndim not in (None, self.rank + 2):
            raise ValueError(
                f"The input needs {self.rank + 2} axes, with a batch and channels. Its shape is {x.shape}."
            )
        return x if self.rank == 2 else core.expand_dims(x, self.first)

    def filters(self, filters: Tensor) -> Tensor:
        return filters if self.rank == 2 else core.expand_dims(filters, 0)

    def result(self, images: Tensor) -> Tensor:
        return images if self.rank == 2 else core.squeeze(images, [self.first])

    def padded(self, x: Tensor, padding: Any, fill: float = 0.0) -> tuple[Tensor, core.Padding]:
        if isinstance(padding, str):
            return x, _padding(padding)
        amounts = [(int(before), int(after)) for before, after in padding]
        self.spatial(amounts, (0, 0), "paddings")
        return core.pad(x, amounts, core.PadMode.CONSTANT, convert_to_tensor(fill, x.dtype)), core.Padding.VALID


def _padding(padding: Any) -> core.Padding:
    if str(padding).upper() not in ("SAME", "VALID"):
        raise ValueError(f'The padding must be "SAME" or "VALID", not {padding!r}.')
    return core.Padding[padding.upper()]


type _Convolve = Callable[[Tensor, Tensor, core.Conv2dOpOptions], Tensor]


def _grouped(images: Tensor, filters: Tensor, options: core.Conv2dOpOptions, axis: int) -> Tensor:
    """Filters with fewer input channels than the images each see one group of them."""
    channels, seen = images.shape[axis], filters.shape[2]
    if not channels or not seen or channels == seen or channels % seen != 0:
        return core.conv2d(images, filters, options)
    count = int(channels // seen)
    groups = zip(core.split_evenly(images, count, axis), core.split_evenly(filters, count, 3), strict=True)
    return core.concat([core.conv2d(part, own, options) for part, own in groups], axis)


def convolve(
    rank: int,
    input: TensorLike,
    filters: TensorLike,
    strides: Any,
    padding: Any,
    data_format: str | None,
    dilations: Any,
    op: _Convolve | None = None,
) -> Tensor:
    if rank == 3:
        from reckon._nn import volumes

        return volumes.conv3d(input, filters, strides, padding, data_format, dilations)
    layout = _Layout(rank, data_format)
    x, weights = promote(input, filters)
    x, mode = layout.padded(x, padding)
    options = core.Conv2dOpOptions(
        layout.pair(strides, "strides"), mode, layout.format, layout.pair(dilations, "dilations")
    )
    operands = layout.images(x), layout.filters(weights), options
    return layout.result(op(*operands) if op else _grouped(*operands, axis=1 if layout.first == 2 else 3))


def conv1d(
    input: TensorLike,
    filters: TensorLike,
    stride: Any,
    padding: Any,
    data_format: str | None = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return named(convolve(1, input, filters, stride, padding, data_format, dilations), name)


def conv2d(
    input: TensorLike,
    filters: TensorLike,
    strides: Any,
    padding: Any,
    data_format: str | None = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return named(convolve(2, input, filters, strides, padding, data_format, dilations), name)


def _spatial_rank(x: Tensor) -> int:
    return len(x.shape) - 2


def convolution(
    input: TensorLike,
    filters: TensorLike,
    strides: Any = None,
    padding: Any = "VALID",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    x, weights = promote(input, filters)
    return named(convolve(_spatial_rank(weights), x, weights, strides, padding, data_format, dilations), name)


def atrous_conv2d(value: TensorLike, filters: TensorLike, rate: int, padding: str, name: str | None = None) -> Tensor:
    return conv2d(value, filters, 1, padding, dilations=rate, name=name)


def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return named(convolve(2, input, filter, strides, padding, data_format, dilations, core.depthwise_conv2d), name)


def separable_conv2d(
    input: TensorLike,
    depthwise_filter: TensorLike,
    pointwise_filter: TensorLike,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    apart = depthwise_conv2d(input, depthwise_filter, strides, padding, data_format, dilations)
    return conv2d(apart, pointwise_filter, 1, "VALID", data_format, name=name)


def conv_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: Any,
    strides: Any,
    padding: str = "SAME",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    x, weights = promote(input, filters)
    layout = _Layout(_spatial_rank(weights), data_format)
    sizes = [output_shape[axis] for axis in range(layout.rank + 2)]
    if not is_dense(sizes[0]) and sizes[0] in (None, -1):
        sizes[0] = shape_of(x)[0]
    if layout.rank == 1:
        sizes.insert(layout.first, 1)
    options = core.Conv2dOpOptions(
        layout.pair(strides, "strides"), _padding(padding), layout.format, layout.pair(dilations, "dilations")
    )
    return named(
        layout.result(core.conv2d_transpose(layout.images(x), layout.filters(weights), as_sizes(sizes), options)), name
    )


def pooled(
    rank: int, kind: str, input: TensorLike, ksize: Any, strides: Any, padding: Any, data_format: str | None
) -> Tensor:
    if kind not in ("MAX", "AVG"):
        raise ValueError(f'The pooling_type must be "MAX" or "AVG", not {kind!r}.')
    if rank == 3:
        from reckon._nn import volumes

        return volumes.pooled(kind, convert_to_tensor(input), ksize, strides, padding, data_format)
    layout, x = _Layout(rank, data_format), convert_to_tensor(input)
    x, mode = layout.padded(x, padding, -float("inf")) if kind == "MAX" else (x, _padding(padding))
    op = core.max_pool2d if kind == "MAX" else core.avg_pool2d
    return layout.result(
        op(layout.images(x), layout.pair(ksize, "ksize"), layout.pair(strides, "strides"), mode, layout.format)
    )


def _pooling(title: str, kind: str, rank: int | None) -> Callable[..., Tensor]:
    def pool(
        input: TensorLike,
        ksize: Any,
        strides: Any,
        padding: Any,
        data_format: str | None = None,
        name: str | None = None,
    ) -> Tensor:
        x = convert_to_tensor(input)
        return named(
            pooled(rank or (2 if x.ndim is None else _spatial_rank(x)), kind, x, ksize, strides, padding, data_format),
            name,
        )

    pool.__name__ = pool.__qualname__ = title
    return pool


max_pool, avg_pool = _pooling("max_pool", "MAX", None), _pooling("avg_pool", "AVG", None)
max_pool1d, avg_pool1d = _pooling("max_pool1d", "MAX", 1), _pooling("avg_pool1d", "AVG", 1)
max_pool2d, avg_pool2d = _pooling("max_pool2d", "MAX", 2), _pooling("avg_pool2d", "AVG", 2)
max_pool3d, avg_pool3d = _pooling("max_pool3d", "MAX", 3), _pooling("avg_pool3d", "AVG", 3)


def pool(
    input: TensorLike,
    window_shape: Any,
    pooling_type: str,
    strides: Any = None,
    padding: str = "VALID",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    if any(rate != 1 for rate in static_ints(dilations, "dilations")):
        refuse("A pooling with `dilations`", "Pool the strided slices of the input.")
    return named(pooled(len(window_shape), pooling_type, input, window_shape, strides, padding, data_format), name)


def _on_channels_last(x: Tensor, data_format: str, op: Callable[[Tensor], Tensor]) -> Tensor:
    if as_format(data_format) is core.DataFormat.CHANNELS_LAST:
        return op(x)
    return core.transpose(op(core.transpose(x, [0, 2, 3, 1])), [0, 3, 1, 2])


def space_to_depth(input: TensorLike, block_size: int, data_format: str = "NHWC", name: str | None = None) -> Tensor:
    def fold(x: Tensor) -> Tensor:
        batch, height, width, depth = shape_of(x)
        rows, columns = height // block_size, width // block_size
        blocks = core.transpose(reshaped(x, [-1, block_size, columns, block_size * depth]), [0, 2, 1, 3])
        return reshaped(blocks, [batch, rows, columns, depth * block_size**2])

    return named(_on_channels_last(convert_to_tensor(input), data_format, fold), name)


def depth_to_space(input: TensorLike, block_size: int, data_format: str = "NHWC", name: str | None = None) -> Tensor:
    def unfold(x: Tensor) -> Tensor:
        batch, rows, columns, depth = shape_of(x)
        blocks = core.transpose(reshaped(x, [-1, columns, block_size, depth // block_size]), [0, 2, 1, 3])
        return reshaped(blocks, [batch, rows * block_size, columns * block_size, depth // block_size**2])

    return named(_on_channels_last(convert_to_tensor(input), data_format, unfold), name)
