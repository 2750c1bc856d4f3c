"""Restores that wait for an object to make its variables."""

import weakref
from collections.abc import Callable
from typing import Any

# For each object, what gives it the stored values that it has had no place for so far.
waiting: weakref.WeakKeyDictionary[Any, Callable[[Any], None]] = weakref.WeakKeyDictionary()


def settle() -> None:
    """Call it when an object has gained a variable, or something that may hold one."""
    for owner in list(waiting):
        # It may make variables itself, so it is taken off the list first.
        if (restore := waiting.pop(owner, None)) is not None:
            restore(owner)
