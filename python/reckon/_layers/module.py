"""tf.Module: an object whose variables are found by looking through its attributes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

from reckon._framework import deferred, graph
from reckon._framework.variables import Variable
from reckon._layers.registry import snake_case


def distinct[T](items: Iterable[T]) -> list[T]:
    """By identity, since `==` on variables is an op."""
    return list({id(item): item for item in items}.values())


def members_in(value: object) -> Iterator[Module | Variable]:
    if isinstance(value, Module | Variable):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from members_in(item)


class Module:
    def __init__(self, name: str | None = None) -> None:
        if name is not None and not name.isidentifier():
            raise ValueError(f"A module's name must be a Python identifier, and {name!r} is none.")
        self._name = name or snake_case(type(self).__name__)
        with graph.name_scope(self._name) as prefix:
            self._prefix = prefix

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if deferred.waiting and next(members_in(value), None) is not None:
            deferred.settle()

    @property
    def name(self) -> str:
        return self._name

    @property
    def name_scope(self) -> AbstractContextManager[str]:
        return graph.name_scope(self._prefix)

    @classmethod
    def with_name_scope(cls, method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def scoped(self: Module, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return method(self, *args, **kwargs)

        return scoped

    def _trackable_children(self) -> dict[str, Any]:
        """What holds its variables, under the names that a tf.train.Checkpoint gives them."""
        return dict(sorted(vars(self).items()))

    def _members(self) -> list[Module | Variable]:
        return distinct(members_in(self._trackable_children()))

    def _descendants(self, seen: set[int]) -> Iterator[Module | Variable]:
        """Its own members first, then those of each module among them."""
        members = [member for member in self._members() if id(member) not in seen]
        seen.update(map(id, members))
        yield from members
        for member in members:
            if isinstance(member, Module):
                yield from member._descendants(seen)

    @property
    def submodules(self) -> Any:
        return tuple(each for each in self._descendants({id(self)}) if isinstance(each, Module))

    @property
    def variables(self) -> Any:
        return tuple(each for each in self._descendants({id(self)}) if isinstance(each, Variable))

    @property
    def trainable_variables(self) -> Any:
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def non_trainable_variables(self) -> Any:
        return tuple(variable for variable in self.variables if not variable.trainable)
