"""Ops that tell whether variables have their values. Only a Session knows, so it feeds them the answer."""

from collections.abc import Iterable

import _reckon as core
from reckon._framework import graph
from reckon._framework.tensor import Tensor, convert_to_tensor, named
from reckon._framework.variables import Variable, global_variables, local_variables
from reckon.errors import FailedPreconditionError


class _Questions(dict[int, tuple[core.Variable, Tensor]]):
    """By the ids of the variables."""


def is_variable_initialized(variable: Variable) -> Tensor:
    yes, handle = convert_to_tensor(True), variable._handle
    if variable._is_eager:
        return yes
    questions = graph.current_data().local(_Questions)
    if handle.id not in questions:
        questions[handle.id] = handle, core.placeholder_with_default(yes, [], "")
    return questions[handle.id][1]


def report_uninitialized_variables(
    var_list: Iterable[Variable] | None = None, name: str = "report_uninitialized_variables"
) -> Tensor:
    from reckon import boolean_mask

    variables = [*global_variables(), *local_variables()] if var_list is None else list(var_list)
    names = convert_to_tensor([variable.name.removesuffix(":0") for variable in variables], "string")
    lacking = convert_to_tensor([~is_variable_initialized(variable) for variable in variables], "bool")
    return named(boolean_mask(names, lacking), name)


def answers(session: core.Session, owner: graph.Graph, ready: set[int]) -> list[tuple[Tensor, Tensor]]:
    """The feeds for the variables that have no value. `ready` gathers the others, which never lose theirs."""
    feeds = []
    for key, (variable, question) in owner._data.local(_Questions).items():
        if key not in ready:
            try:
                session.get_value(variable)
                ready.add(key)
            except FailedPreconditionError:
                feeds.append((question, convert_to_tensor(False)))
    return feeds
