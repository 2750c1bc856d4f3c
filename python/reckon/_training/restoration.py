"""Gives stored values to the variables that an object leads to, also to those that it makes later."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Self

import _reckon as core
from reckon._framework import deferred
from reckon._framework.log import logger
from reckon._framework.session import Session, require_session
from reckon._framework.shapes import TensorShape
from reckon._framework.variables import Variable, variables_initializer
from reckon._training.object_graph import GRAPH_KEY, SLOT, VALUE, ObjectGraph, children_of, escaped
from reckon._training.optimizer import OptimizerBase


class Restoration:
    def __init__(self, prefix: str) -> None:
        self._reader = core.CheckpointReader(prefix)
        self.unused = set(self._reader.shapes()) - {GRAPH_KEY}
        self.restored: dict[int, tuple[Variable, str]] = {}
        # For each path in the checkpoint, the names that go on from it.
        self._branches: defaultdict[str, set[str]] = defaultdict(set)
        for key in self.unused:
            if key.endswith(VALUE) and SLOT not in key:
                names = key.removesuffix(VALUE).split("/")
                for depth, name in enumerate(names):
                    self._branches["/".join(names[:depth])].add(name)
        self._matched: dict[str, Any] = {}

    def start(self, root: Any) -> None:
        if self._branches:
            self.unused.discard("global_step")  # An Estimator adds it.
            self._resume(root, "")
            return
        for variable in ObjectGraph(root).variables.values():
            self._load(variable, variable.op.name)

    def _resume(self, owner: Any, path: str) -> None:
        self._match(owner, path)
        for key in [key for key in self.unused if SLOT in key]:
            weight_path, _, rest = key.removesuffix(VALUE).partition(SLOT)
            own_path, _, name = rest.rpartition("/")
            weight, optimizer = self._matched.get(weight_path), self._matched.get(own_path)
            if weight is not None and optimizer is not None and not optimizer._lists_its_slots:
                slot = optimizer._slots_of(weight, make=weight._is_eager).get(name)
                if slot is not None:
                    self._load(slot, key)

    def _match(self, owner: Any, path: str) -> bool:
        """Whether it has found a place for all that is stored under the path, or left that to someone else."""
        if isinstance(owner, Variable):
            self._matched[path] = owner
            self._load(owner, path + VALUE)
            return True
        if isinstance(owner, OptimizerBase):
            self._match_optimizer(owner, path)
        children = {escaped(name): child for name, child in children_of(owner).items()}
        found = [
            name in children and self._match(children[name], f"{path}/{name}".lstrip("/"))
            for name in self._branches[path]
        ]
        if isinstance(owner, list | tuple | dict):
            return all(found)
        if isinstance(owner, OptimizerBase) and not owner._lists_its_slots:
            return True
        deferred.waiting.pop(owner, None)
        if not all(found):
            deferred.waiting[owner] = lambda later: self._resume(later, path)
        return True

    def _match_optimizer(self, optimizer: OptimizerBase, path: str) -> None:
        other_counter = "iter" if optimizer._lists_its_slots else "_iterations"
        if path not in self._matched and other_counter in self._branches[path]:
            logger.warning(
                "The slots of %s in %s are not restored: one of the two optimizers is a legacy one.",
                path,
                self._reader.prefix,
            )
        self._matched[path] = optimizer
        # Its settings are those that it was made with.
        self.unused -= {f"{path}/{name}{VALUE}" for name in ("decay", *getattr(optimizer, "_hyper", ()))}

    def _load(self, variable: Variable, key: str) -> None:
        if key not in self.unused:
            return
        value = self._reader.get_tensor(key)
        if not TensorShape(variable.shape).is_compatible_with(value.shape) or value.dtype is not variable.dtype:
            raise ValueError(
                f"The variable {variable.name} is {variable.dtype.name} {variable.shape}, and "
                f"{key.removesuffix(VALUE)} in {self._reader.prefix} is {value.dtype.name} {value.shape}."
            )
        self.unused.remove(key)
        self.restored[id(variable)] = variable, key
        if variable._is_eager:
            with core.eager_scope():
                variable.assign(value)

    def load_into(self, session: Session) -> None:
        for variable, key in self.restored.values():
            if not variable._is_eager:
                session._set_value(variable, self._reader.get_tensor(key))


class LoadStatus:
    """What `Checkpoint.restore` gives. There is no restoration if that was given None for a path."""

    def __init__(self, root: Any, restoration: Restoration | None) -> None:
        self._root, self._restoration = root, restoration

    def _require(self) -> Restoration:
        if self._restoration is None:
            raise AssertionError("Nothing was restored, since the path was None.")
        return self._restoration

    def _unrestored(self) -> dict[str, Variable]:
        restored = self._restoration.restored if self._restoration else {}
        return {key: each for key, each in ObjectGraph(self._root).variables.items() if id(each) not in restored}

    def expect_partial(self) -> Self:
        return self

    def assert_consumed(self) -> Self:
        deferred.settle()
        _expect_none("The checkpoint has values that no variable has taken", self._require().unused)
        return self.assert_existing_objects_matched()

    def assert_existing_objects_matched(self) -> Self:
        deferred.settle()
        self._require()
        _expect_none("The checkpoint has no value for", self._unrestored().keys() - {"save_counter" + VALUE})
        return self

    def assert_nontrivial_match(self) -> Self:
        if all(key == "save_counter" + VALUE for _, key in self._require().restored.values()):
            raise AssertionError(
                "No variable matches the checkpoint. Give Checkpoint the keywords that it was saved with."
            )
        return self

    def run_restore_ops(self, session: Session | None = None) -> None:
        if not core.executing_eagerly():
            self._require().load_into(require_session(session))

    def initialize_or_restore(self, session: Session | None = None) -> None:
        if core.executing_eagerly():
            return
        fresh = [variable for variable in self._unrestored().values() if not variable._is_eager]
        if self._restoration is not None:
            self.run_restore_ops(session)
        require_session(session).run(variables_initializer(fresh))


def _expect_none(problem: str, keys: Iterable[str]) -> None:
    if paths := sorted(key.removesuffix(VALUE) for key in keys):
        raise AssertionError(f"{problem}: {', '.join(paths[:5])}{', ...' * (len(paths) > 5)}.")
