"""tf.TensorArray. In a graph it is one tensor, so each write copies it, and all elements have one shape."""

from __future__ import annotations

import copy
from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_index, as_sizes, get_static_value
from reckon._framework.composites import as_int64
from reckon._framework.dtypes import as_dtype
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse_if_set
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named


def _as_row(element: Tensor) -> Tensor:
    return core.reshape(element, as_sizes([1, -1]))


class TensorArray:
    """Any element may be read or written again, and a write beyond the end makes it grow, whatever the options say."""

    _is_array = True

    def __init__(
        self,
        dtype: Any,
        size: TensorLike = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: object = None,
        flow: object = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        refuse_if_set("tf.TensorArray", "Pass the TensorArray itself along.", handle=handle, flow=flow)
        self.dtype, self.dynamic_size = as_dtype(dtype), bool(dynamic_size)
        self.element_shape = TensorShape(element_shape)
        self._size = as_int64(0 if size is None else size)
        self._known_size = None if self.dynamic_size else get_static_value(self._size)
        self._items: dict[int, Tensor] | None = {} if core.executing_eagerly() else None
        # In a graph: a row for each element up to the last that was written, and the shape that each has.
        self._rows = self._blank(0, 0)
        self._sizes = as_int64([size or 0 for size in self.element_shape.sizes or ()])

    def _blank(self, *shape: TensorLike) -> Tensor:
        return core.fill(as_sizes(shape), convert_to_tensor("" if self.dtype is dtypes.string else 0, self.dtype))

    def _rows_up_to(self, count: Tensor, width: Tensor) -> Tensor:
        written = core.dimension(self._rows, 0)
        rest = self._blank(core.maximum(count - written, as_int64(0)), width)
        return core.concat([core.reshape(self._rows, as_sizes([written, width])), rest], 0)

    def _with(self, rows: Tensor, sizes: Tensor, element_shape: TensorShape) -> TensorArray:
        changed = self._with_components([rows, sizes, core.maximum(self._size, core.dimension(rows, 0))])
        changed.element_shape = self.element_shape.merge_with(element_shape)
        return changed

    def write(self, index: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        element, place = convert_to_tensor(value, self.dtype), as_int64(index)
        if self._items is not None:
            self._items[int(place)] = element
            self._size = core.maximum(self._size, place + 1)
            return self
        rows = self._rows_up_to(place, core.size(element))
        joined = core.concat([rows[:place], _as_row(element), rows[place + 1 :]], 0)
        return self._with(joined, core.shape(element), element.shape)

    def _append(self, element: Tensor) -> TensorArray:
        if element.dtype is not self.dtype:
            raise TypeError(f"The function gave {element.dtype.name} for {self.dtype.name}. Set fn_output_signature.")
        if self._items is not None:
            return self.write(len(self._items), element)
        rows = core.reshape(self._rows, as_sizes([core.dimension(self._rows, 0), core.size(element)]))
        return self._with(core.concat([rows, _as_row(element)], 0), core.shape(element), element.shape)

    def read(self, index: TensorLike, name: str | None = None) -> Tensor:
        if self._items is not None and int(index) in self._items:
            return self._items[int(index)]
        return self.gather(index, name)

    def gather(self, indices: TensorLike, name: str | None = None) -> Tensor:
        return named(core.gather(self.stack(), as_index(indices), None, 0), name)

    def stack(self, name: str | None = None) -> Tensor:
        """What was not written is zeros."""
        if self._items:
            usual = next(iter(self._items.values())).shape.as_list()
            return core.stack(
                [self._items[i] if i in self._items else self._blank(*usual) for i in range(self._size)], 0
            )
        shape, sizes = self.element_shape, self._sizes
        if shape.rank is not None:
            # Before the first write, only the static shape can tell.
            sizes = core.concat([sizes, as_int64([size or 0 for size in shape.as_list()])], 0)[: shape.rank]
        rows = self._rows_up_to(self._size, core.reduce_prod(sizes, [], False))
        whole = core.reshape(rows, as_sizes(core.concat([core.shape(rows)[:1], sizes], 0)))
        return named(core.ensure_shape(whole, TensorShape([self._known_size]).concatenate(shape).sizes), name)

    def concat(self, name: str | None = None) -> Tensor:
        if self._items:
            return core.concat([self._items[i] for i in sorted(self._items)], 0)
        whole = self.stack()
        joined = core.reshape(whole, as_sizes(core.concat([as_int64([-1]), core.shape(whole)[2:]], 0)))
        return named(core.ensure_shape(joined, TensorShape([None]).concatenate(self.element_shape[1:]).sizes), name)

    def unstack(self, value: TensorLike, name: str | None = None) -> TensorArray:
        whole = convert_to_tensor(value, self.dtype)
        count, sizes = core.shape(whole)[0], core.shape(whole)[1:]
        rows = core.reshape(whole, as_sizes([count, core.reduce_prod(sizes, [], False)]))
        changed = self._with(rows, sizes, whole.shape[1:])
        changed._known_size = None
        if self._items is not None:
            changed._items = dict(enumerate(whole))
        return changed

    def scatter(self, indices: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        from reckon._control.loops import foldl

        pairs = as_index(indices), convert_to_tensor(value, self.dtype)
        written: TensorArray = foldl(lambda array, pair: array.write(*pair), pairs, self)
        return written

    def size(self, name: str | None = None) -> Tensor:
        return named(core.cast(self._size, core.DType.int32), name)

    def identity(self) -> TensorArray:
        return self

    def close(self, name: str | None = None) -> None:
        """Its memory goes with the last use."""

    def _components(self) -> list[Tensor]:
        return [self._rows, self._sizes, self._size]

    def _with_components(self, components: list[Tensor]) -> TensorArray:
        changed = copy.copy(self)
        changed._rows, changed._sizes, changed._size = components
        return changed

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name) if name.startswith("_") else explain_missing_member(self, name)
