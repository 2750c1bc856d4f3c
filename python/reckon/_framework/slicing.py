"""`x[...]`."""

import operator
from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_index, get_static_value, static_int
from reckon._framework.tensor import Tensor, convert_to_tensor, is_dense


def _settled(item: Any) -> Any:
    """With Python's integers for whatever is known already."""
    if isinstance(item, slice):
        return slice(_settled(item.start), _settled(item.stop), _settled(item.step))
    if item is None or item is Ellipsis:
        return item
    known = get_static_value(item) if is_dense(item) else item
    if known is None:
        return convert_to_tensor(item)
    try:
        return operator.index(known)
    except TypeError:
        raise TypeError(
            f"A tensor is indexed by integers, slices, None and `...`, not by {item!r:.100}. Use tf.gather for a list."
        ) from None


def _is_open(item: Any) -> bool:
    parts = (item.start, item.stop, item.step) if isinstance(item, slice) else (item,)
    return any(isinstance(part, Tensor) for part in parts)


def _position(given: Any, size: Tensor) -> Tensor:
    position = core.cast(as_index(given), core.DType.int64)
    return core.where(position < 0, position + size, position)


def _take(x: Tensor, item: Any, axis: int) -> Tensor:
    size = core.dimension(x, axis)
    if not isinstance(item, slice):
        return core.gather(x, _position(item, size), axis, 0)
    step = 1 if item.step is None else static_int(item.step, "the step of a slice")
    lowest = convert_to_tensor(0 if step > 0 else -1, dtypes.int64)
    highest = size + lowest
    start, stop = (
        default if end is None else core.clip_by_value(_position(end, size), lowest, highest)
        for end, default in zip((item.start, item.stop), (lowest, highest)[:: 1 if step > 0 else -1], strict=True)
    )
    stop = (core.maximum if step > 0 else core.minimum)(start, stop)
    return core.gather(x, core.range(start, stop, convert_to_tensor(step, dtypes.int64)), axis, 0)


def subscript(x: Tensor, key: Any) -> Tensor:
    if getattr(key, "dtype", None) == dtypes.bool_:
        return core.boolean_mask(x, convert_to_tensor(key), 0)
    items = [_settled(item) for item in (key if isinstance(key, tuple) else (key,))]
    if len(items) == 1 and isinstance(items[0], int) and core.op_type(x) == "Cast":
        # Taken from the library's own int64 shape, a size of tf.shape(x) that is known already stays known.
        (wide,) = core.op_inputs(x)
        if core.op_type(wide) == "Shape":
            return core.cast(core.strided_slice(wide, items), x.dtype.core)
    if not any(map(_is_open, items)):
        return core.strided_slice(x, items)

    # First all that is known. Then each of the other axes, which is counted from the back if it follows a `...`.
    x = core.strided_slice(x, [slice(None) if _is_open(item) else item for item in items])
    kept = [item for item in items if not isinstance(item, int)]
    gap = next((place for place, item in enumerate(kept) if item is Ellipsis), len(kept))
    from_front = list(enumerate(kept[:gap]))[::-1]
    from_back = [(place - len(kept), kept[place]) for place in range(gap + 1, len(kept))]
    for axis, item in from_front + from_back:
        if _is_open(item):
            x = _take(x, item, axis)
    return x


def replace_part(x: Tensor, key: Any, part: Tensor) -> Tensor:
    """`x`, with `part` in place of `x[key]`."""
    count = core.size(x)
    sizes = core.Sizes.of_vector(core.shape(x))
    places = subscript(core.reshape(core.range(count * 0, count, count * 0 + 1), sizes), key)

    def spread(values: Tensor) -> Tensor:
        return core.reshape(core.unsorted_segment_sum(core.broadcast_like(values, places), places, count), sizes)

    return core.where(spread(convert_to_tensor(1)) > 0, spread(part), x)
