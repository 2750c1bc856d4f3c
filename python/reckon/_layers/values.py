"""Reads and sets variables at once. In a graph that takes a session, which Keras keeps and initializes by itself."""

from collections.abc import Iterable
from typing import Any

import _reckon as core
from reckon._framework import graph
from reckon._framework.session import Session, get_default_session
from reckon._framework.tensor import TensorLike, convert_to_tensor, is_dense
from reckon._framework.variables import Variable, global_variables, variables_initializer
from reckon._layers.context import state
from reckon.errors import FailedPreconditionError


def set_session(session: Session) -> None:
    with session.graph.as_default():
        state().session = session


def get_session(op_input_list: object = ()) -> Session:
    session = get_default_session() or state().session
    if session is None:
        session = state().session = Session()
    with session.graph.as_default():
        for variable in global_variables():
            if not getattr(variable, "_has_been_checked", False):
                vars(variable)["_has_been_checked"] = True
                try:
                    session.run(variable)
                except FailedPreconditionError:
                    session.run(variables_initializer([variable]))
    return session


def _is_eager(x: object) -> bool:
    return x._is_eager if isinstance(x, Variable) else convert_to_tensor(x)._handle.has_value


def batch_get_value(tensors: Iterable[Any]) -> list[Any]:
    tensors = list(tensors)
    return [x.numpy() for x in tensors] if all(map(_is_eager, tensors)) else list(get_session().run(tensors))


def get_value(x: Any) -> Any:
    return batch_get_value([x])[0] if is_dense(x) else x


def batch_set_value(tuples: Iterable[tuple[Variable, TensorLike]]) -> None:
    for variable, value in tuples:
        if variable._is_eager:
            with core.eager_scope():
                variable.assign(value)
        else:
            variable.load(value, get_session())


def set_value(x: Variable, value: TensorLike) -> None:
    batch_set_value([(x, value)])


def clear_session() -> None:
    graph.reset_default_graph()
