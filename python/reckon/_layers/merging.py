"""The layers that make one tensor of several."""

import functools
import string
from collections.abc import Callable
from typing import Any, ClassVar

import _reckon as core
from reckon._framework.tensor import Tensor, promote
from reckon._layers.layer import Layer


class _Merge(Layer):
    _op: ClassVar[Callable[[Tensor, Tensor], Tensor]]

    def call(self, inputs: Any) -> Tensor:
        if not isinstance(inputs, list | tuple) or not inputs:
            raise ValueError(f"{self.name} merges a list of tensors, and was given {inputs!r}.")
        return self._merge(promote(*inputs))

    def _merge(self, parts: list[Tensor]) -> Tensor:
        rank = max(part.ndim or 0 for part in parts)
        # The batch stays in front.
        aligned = [x[(slice(None), *[None] * (rank - x.ndim))] if x.ndim and x.ndim < rank else x for x in parts]
        return functools.reduce(type(self)._op, aligned)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return None if mask is None else functools.reduce(core.logical_and, [each for each in mask if each is not None])


class Add(_Merge):
    _op = core.add


class Multiply(_Merge):
    _op = core.multiply


class Maximum(_Merge):
    _op = core.maximum


class Minimum(_Merge):
    _op = core.minimum


class Average(Add):
    def _merge(self, parts: list[Tensor]) -> Tensor:
        return super()._merge(parts) / len(parts)


class Subtract(_Merge):
    _op = core.subtract

    def _merge(self, parts: list[Tensor]) -> Tensor:
        if len(parts) != 2:
            raise ValueError(f"{self.name} takes two tensors, not {len(parts)}.")
        return super()._merge(parts)


class Concatenate(_Merge):
    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def _merge(self, parts: list[Tensor]) -> Tensor:
        return core.concat(parts, self.axis)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        if mask is None or (axis := self.axis % inputs[0].ndim) == inputs[0].ndim - 1:
            return super().compute_mask(inputs, mask)
        filled = [
            core.cast(core.ones_like(x[..., 0]), core.DType.bool) if own is None else own
            for x, own in zip(inputs, mask, strict=True)
        ]
        return core.concat(filled, axis)


def batch_dot(x: Any, y: Any, axes: Any = None) -> Tensor:
    x, y = promote(x, y)
    left, right = list("z" + string.ascii_lowercase[: x.ndim - 1]), list("z" + string.ascii_uppercase[: y.ndim - 1])
    if axes is None:
        axes = -1, -1 if y.ndim == 2 else -2
    first, second = (axes, axes) if isinstance(axes, int) else axes
    left[first] = right[second] = "y"
    kept = "".join(left + right[1:]).replace("y", "")
    product = core.einsum(f"{''.join(left)},{''.join(right)}->{kept}", [x, y])
    return core.expand_dims(product, 1) if product.ndim == 1 else product


class Dot(_Merge):
    def __init__(self, axes: Any, normalize: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def _merge(self, parts: list[Tensor]) -> Tensor:
        axes = [self.axes] * 2 if isinstance(self.axes, int) else self.axes
        x, y = (
            core.l2_normalize(x, [axis], 1e-12) if self.normalize else x for x, axis in zip(parts, axes, strict=True)
        )
        return batch_dot(x, y, axes)

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        return None


def _as_function(kind: type[_Merge]) -> Callable[..., Any]:
    def merge(inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return kind(*args, **kwargs)(inputs)

    merge.__name__ = merge.__qualname__ = kind.__name__.lower()
    return merge


add, subtract, multiply, average = map(_as_function, (Add, Subtract, Multiply, Average))
maximum, minimum, concatenate, dot = map(_as_function, (Maximum, Minimum, Concatenate, Dot))
