"""The numbers that stages take, which a graph may know only later, and the numbers of elements that follow."""

import operator
from collections.abc import Callable, Sequence

import _reckon as core
from reckon._framework.arguments import get_static_value
from reckon._framework.tensor import TensorLike, convert_to_tensor, is_dense

AUTOTUNE = -1
INFINITE_CARDINALITY = INFINITE = -1
UNKNOWN_CARDINALITY = UNKNOWN = -2


def known(count: TensorLike) -> int | None:
    value = get_static_value(count) if is_dense(count) else count
    if value is None and count is not None:
        return None
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"A dataset's count or size must be an integer, not {count!r:.100}.") from None


def with_count(
    count: TensorLike, make: Callable[[int], core.Dataset], examples: Sequence[int] = (1, 2)
) -> core.Dataset:
    """`make(count)`, even if that is fed, or depends on the element of a flat_map."""
    if (number := known(count)) is not None:
        return make(number)
    with core.late_arguments():
        return core.Dataset.with_count(convert_to_tensor(count), make, examples)


def parallel_calls(count: TensorLike) -> int:
    """It changes neither the elements nor their order, so one that is not known yet is left to the library."""
    return 1 if count is None else known(count) or AUTOTUNE


def after_repeat(elements: int, count: int | None) -> int:
    if 0 in (elements, count):
        return 0
    if count is None:
        return UNKNOWN
    return INFINITE if count < 0 else elements * count if elements > 0 else elements


def after_take(elements: int, count: int | None) -> int:
    if count is None or elements == UNKNOWN:
        return UNKNOWN
    return elements if count < 0 else count if elements == INFINITE else min(elements, count)


def after_skip(elements: int, count: int | None) -> int:
    if count is None:
        return UNKNOWN
    return elements if elements < 0 else 0 if count < 0 else max(elements - count, 0)


def after_batch(elements: int, size: int | None, drop_remainder: bool) -> int:
    if size is None:
        return UNKNOWN
    return elements if elements < 0 else elements // size if drop_remainder else -(-elements // size)


def after_zip(counts: list[int]) -> int:
    return UNKNOWN if UNKNOWN in counts else min((count for count in counts if count >= 0), default=INFINITE)


def after_concatenate(first: int, second: int) -> int:
    return INFINITE if INFINITE in (first, second) else UNKNOWN if UNKNOWN in (first, second) else first + second
