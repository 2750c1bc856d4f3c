"""The layers that move elements about."""

import math
from typing import Any

import _reckon as core
from reckon._framework.arguments import as_sizes, reshaped, shape_of, static_ints
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._layers.layer import InputSpec, Layer
from reckon._nn.windows import as_format


def spatial_axes(rank: int, data_format: str | None) -> list[int]:
    first = 2 if as_format(data_format) is core.DataFormat.CHANNELS_FIRST else 1
    return list(range(first, first + rank))


def per_axis(value: Any, rank: int, what: str) -> tuple[int, ...]:
    sizes = static_ints(value, what)
    if len(sizes) not in (1, rank):
        raise ValueError(f"The {what} must be an integer or {rank} of them, not {value}.")
    return tuple(sizes * (rank // len(sizes)))


class Flatten(Layer):
    def __init__(self, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Any) -> Tensor:
        return core.flatten(convert_to_tensor(inputs), as_format(self.data_format))


class Reshape(Layer):
    def __init__(self, target_shape: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep({"target_shape": tuple(static_ints(target_shape, "target_shape"))})

    def call(self, inputs: Tensor) -> Tensor:
        sizes, count = list(self.target_shape), inputs.shape[1:].num_elements()
        if count is not None:
            sizes = [count // -math.prod(sizes) if size == -1 else size for size in sizes]
            if math.prod(sizes) != count:
                raise ValueError(
                    f"{self.name} cannot turn examples of shape {inputs.shape[1:]} into {self.target_shape}."
                )
        return reshaped(inputs, [core.dimension(inputs, 0), *sizes])


class Permute(Layer):
    def __init__(self, dims: Any, **kwargs: Any) -> None:
        if sorted(dims) != list(range(1, len(dims) + 1)):
            raise ValueError(f"Permute needs the axes from 1 to {len(dims)} in some order, not {dims}.")
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return core.transpose(inputs, [0, *self.dims])


def repeated(x: Tensor, times: int, axis: int) -> Tensor:
    """Each entry of the axis, several times in a row."""
    sizes = shape_of(x)
    axis %= len(sizes)
    copies = core.tile(
        core.expand_dims(x, axis + 1), as_sizes([1] * (axis + 1) + [times] + [1] * len(sizes[axis + 1 :]))
    )
    return reshaped(copies, [*sizes[:axis], sizes[axis] * times, *sizes[axis + 1 :]])


class RepeatVector(Layer):
    input_spec = InputSpec(ndim=2)

    def __init__(self, n: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return core.tile(core.expand_dims(inputs, 1), as_sizes([1, self.n, 1]))


class UpSampling1D(Layer):
    input_spec = InputSpec(ndim=3)

    def __init__(self, size: int = 2, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return repeated(inputs, self.size, 1)


class UpSampling2D(Layer):
    input_spec = InputSpec(ndim=4)

    def __init__(
        self, size: Any = (2, 2), data_format: str | None = None, interpolation: str = "nearest", **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        size = per_axis(size, 2, "size")
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        rows, columns = spatial_axes(2, self.data_format)
        if self.interpolation == "nearest":
            return repeated(repeated(inputs, self.size[0], rows), self.size[1], columns)
        from reckon import image

        images = core.transpose(inputs, [0, 2, 3, 1]) if rows == 2 else inputs
        _, height, width, _ = shape_of(images)
        larger: Tensor = image.resize(images, [height * self.size[0], width * self.size[1]], self.interpolation)
        return core.transpose(larger, [0, 3, 1, 2]) if rows == 2 else larger


def _margins(amounts: Any, rank: int, data_format: str | None) -> list[tuple[int, int]]:
    """Before and after each of the input's axes."""
    margins = [(0, 0)] * (rank + 2)
    each_axis = [amounts] * rank if rank == 1 or isinstance(amounts, int) else amounts
    for axis, amount in zip(spatial_axes(rank, data_format), each_axis, strict=True):
        before, after = per_axis(amount, 2, "padding or cropping")
        margins[axis] = before, after
    return margins


def zero_padded(x: Tensor, amounts: Any, rank: int, data_format: str | None) -> Tensor:
    return core.pad(x, _margins(amounts, rank, data_format), core.PadMode.CONSTANT, convert_to_tensor(0, x.dtype))


def _cropped(x: Tensor, amounts: Any, rank: int, data_format: str | None) -> Tensor:
    return x[tuple(slice(before, -after or None) for before, after in _margins(amounts, rank, data_format))]


class ZeroPadding1D(Layer):
    def __init__(self, padding: Any = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return zero_padded(inputs, self.padding, 1, None)


class ZeroPadding2D(Layer):
    def __init__(self, padding: Any = (1, 1), data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return zero_padded(inputs, self.padding, 2, self.data_format)


class Cropping1D(Layer):
    def __init__(self, cropping: Any = (1, 1), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return _cropped(inputs, self.cropping, 1, None)


class Cropping2D(Layer):
    def __init__(self, cropping: Any = ((0, 0), (0, 0)), data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return _cropped(inputs, self.cropping, 2, self.data_format)
