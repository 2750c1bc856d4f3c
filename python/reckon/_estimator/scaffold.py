"""How a model's session is started and saved."""

from collections.abc import Callable
from typing import Any, Self

import _reckon as core
from reckon._framework import graph
from reckon._framework.effects import as_effect
from reckon._framework.fetches import as_feeds
from reckon._framework.graph import GraphKeys
from reckon._framework.refusal import refuse_if_set
from reckon._framework.session import Session
from reckon._framework.tensor import Operation
from reckon._framework.variables import global_variables, local_variables_initializer


def one_summary(summaries: Any) -> Any:
    from reckon.compat.v1 import summary

    return summary.merge(summaries) if isinstance(summaries, list | tuple) else summaries


def collected_saver() -> Any:
    return next(iter(graph.get_default_graph().get_collection(GraphKeys.SAVERS)), None)


def table_initializers() -> list[Any]:
    """Tables need none, but scripts put an iterator's initializer there."""
    return graph.get_default_graph().get_collection(GraphKeys.TABLE_INITIALIZERS)


class Scaffold:
    """Every variable first gets its stored or initial value, so the two ops that test for that are never run."""

    def __init__(
        self,
        init_op: Any = None,
        init_feed_dict: Any = None,
        init_fn: Callable[[Any, Session], object] | None = None,
        ready_op: Any = None,
        ready_for_local_init_op: Any = None,
        local_init_op: Any = None,
        summary_op: Any = None,
        saver: Any = None,
        copy_from_scaffold: "Scaffold | None" = None,
        local_init_feed_dict: Any = None,
    ) -> None:
        self.init_op, self.init_feed_dict, self._user_init_fn = init_op, init_feed_dict, init_fn
        self.ready_op, self.ready_for_local_init_op = ready_op, ready_for_local_init_op
        self.local_init_op, self.local_init_feed_dict = local_init_op, local_init_feed_dict
        self.summary_op, self.saver = summary_op, saver
        if copy_from_scaffold is not None:
            vars(self).update(
                {key: value for key, value in vars(copy_from_scaffold).items() if vars(self).get(key) is None}
            )

    @property
    def init_fn(self) -> Callable[[Session], object] | None:
        function = self._user_init_fn
        return None if function is None else lambda session: function(self, session)

    @staticmethod
    def default_local_init_op() -> Operation | None:
        from reckon._framework.effects import group

        return group(local_variables_initializer(), table_initializers())

    def finalize(self) -> Self:
        """Fills in what was left out, from the default graph."""
        from reckon.compat.v1 import summary, train

        if self.local_init_op is None:
            self.local_init_op = self.default_local_init_op()
        if self.summary_op is None:
            self.summary_op = summary.merge_all()
        if self.saver is None:
            self.saver = collected_saver() or (train.Saver() if global_variables() else None)
        return self

    def _to_library(self) -> core.Scaffold:
        refuse_if_set("Scaffold", "Run that op from a hook.", local_init_feed_dict=self.local_init_feed_dict)
        saver = self.saver or collected_saver()
        init_op = as_effect(self.init_op)
        local_init_op = as_effect(table_initializers() if self.local_init_op is None else self.local_init_op)
        return core.Scaffold(
            init_op,
            as_feeds(self.init_feed_dict, graph.get_default_graph()),
            self._start if self.init_fn else None,
            local_init_op,
            one_summary(self.summary_op),
            saver and saver._handle,
        )

    def _start(self, handle: core.Session) -> None:
        session = Session._of(handle)
        with session.graph.as_default():
            assert self.init_fn is not None
            self.init_fn(session)
