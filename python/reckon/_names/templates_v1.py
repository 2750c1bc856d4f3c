"""Functions that share their variables among calls."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import _reckon as core
from reckon._framework.variable_scope import EagerVariableStore, VariableScope, variable_scope
from reckon._framework.variables import Variable

__all__ = ["make_template"]


class Template:
    """Its first call makes the variables, in a scope of its own, and later calls find them there."""

    def __init__(self, name: str, func: Callable[..., Any], unique_name: str | None, custom_getter: Any) -> None:
        self.name, self.func = name, func
        self.variable_scope: VariableScope | None = None
        self._unique_name, self._custom_getter = unique_name, custom_getter
        self._store = EagerVariableStore() if core.executing_eagerly() else None
        self._was_called = False

    def _own_scope(self) -> VariableScope:
        if self.variable_scope is None:
            with variable_scope(self._unique_name, self.name, custom_getter=self._custom_getter) as scope:
                self.variable_scope = scope
        return self.variable_scope

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        scope = self._own_scope()
        with self._store.as_default() if self._store else nullcontext(), variable_scope(scope, reuse=self._was_called):
            result = self.func(*args, **kwargs)
        self._was_called = True
        return result

    @property
    def variables(self) -> list[Variable]:
        if self._store is not None:
            return self._store.variables()
        return self._own_scope().global_variables() if self._was_called else []

    global_variables = variables

    @property
    def trainable_variables(self) -> list[Variable]:
        return [variable for variable in self.variables if variable.trainable]


def make_template(
    name_: str,
    func_: Callable[..., Any],
    create_scope_now_: bool = False,
    unique_name_: str | None = None,
    custom_getter_: Any = None,
    **kwargs: Any,
) -> Template:
    template = Template(name_, partial(func_, **kwargs), unique_name_, custom_getter_)
    if create_scope_now_:
        template._own_scope()
    return template
