"""Saving and restoring variables by their names."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from typing import Any

import _reckon as core
from reckon import errors
from reckon._framework.log import logger
from reckon._framework.nearest import explain_missing_member
from reckon._framework.nest import flatten
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.session import Session
from reckon._framework.tensor import is_dense
from reckon._framework.variables import Variable, find_variable, global_variables
from reckon._io.files import local_path
from reckon._training.checkpoint_files import checkpoint_exists, expect_usual_list

_NEVER = 10000.0


class SaverDef:
    LEGACY, V1, V2 = range(3)


def _by_name(var_list: Iterable[Any] | Mapping[str, Any]) -> dict[str, Variable]:
    pairs = var_list.items() if isinstance(var_list, Mapping) else ((None, each) for each in flatten(list(var_list)))
    variables: dict[str, Variable] = {}
    for given_name, given in pairs:
        variable = _only_variable(given)
        name = given_name or variable.op.name
        if variables.setdefault(name, variable) is not variable:
            raise ValueError(f"Two variables have the name {name!r}. Give each its own, or pass a dict from names.")
    return variables


def _only_variable(given: Any) -> Variable:
    variable = given[0] if isinstance(given, list | tuple) and len(given) == 1 else given
    if not isinstance(variable, Variable):
        raise TypeError(f"A variable is needed, not {given!r:.100}.")
    return variable


class Saver:
    """`max_to_keep` counts the checkpoints of earlier runs too.

    A checkpoint is one file of values, which is listed by its relative path and has no graph beside it. The arguments
    about shards, paths, graphs and the order of restoring would change none of those values, and are passed over.
    """

    def __init__(
        self,
        var_list: Iterable[Any] | Mapping[str, Any] | None = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float | None = _NEVER,
        name: str | None = None,
        restore_sequentially: bool = False,
        saver_def: object = None,
        builder: object = None,
        defer_build: bool = False,
        allow_empty: bool = False,
        write_version: int = SaverDef.V2,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
        filename: str | None = None,
    ) -> None:
        refuse_if_set("Saver", "Use tf.train.load_variable, and assign the reshaped value.", reshape=reshape)
        refuse_if_set("Saver", saver_def=saver_def, builder=builder)
        if write_version != SaverDef.V2:
            refuse("The V1 format of checkpoints", "Leave write_version out.")
        if var_list is None and core.executing_eagerly():
            raise RuntimeError("Eagerly a Saver needs a var_list. Or use tf.train.Checkpoint.")
        hours = None if keep_checkpoint_every_n_hours == _NEVER else keep_checkpoint_every_n_hours or None
        self._var_list, self._rotation = var_list, (max_to_keep or 0, hours)
        self._allow_empty, self._pad_step_number = allow_empty, pad_step_number
        self._saved: list[str] = []
        self._variables: dict[str, Variable] | None = None
        if not defer_build:
            self.build()

    def build(self) -> None:
        if self._variables is None:
            self._variables = _by_name(global_variables() if self._var_list is None else self._var_list)
        if not self._variables and not self._allow_empty:
            raise ValueError("No variables to save. Make the Saver after the variables, or list them in var_list.")

    def _handles(self) -> dict[str, core.Variable]:
        self.build()
        return {name: variable._handle for name, variable in (self._variables or {}).items()}

    @property
    def _handle(self) -> core.Saver:
        return core.Saver(self._handles(), *self._rotation)

    @property
    def last_checkpoints(self) -> list[str]:
        return list(filter(checkpoint_exists, self._saved))

    def recover_last_checkpoints(self, checkpoint_paths: Iterable[Any]) -> None:
        self._saved = list(map(local_path, checkpoint_paths))

    def save(
        self,
        sess: Session | None,
        save_path: Any,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> str | None:
        expect_usual_list(latest_filename)
        prefix, handles = local_path(save_path), self._handles()
        if global_step is not None:
            step = int(sess.run(global_step) if sess and is_dense(global_step) else global_step)
            prefix += f"-{step:08d}" if self._pad_step_number else f"-{step}"
        if not handles:
            return None
        with _library_session(sess) as session:
            if write_state:
                self._handle.save(session, prefix)
                self._saved = [*(each for each in self.last_checkpoints if each != prefix), prefix]
            else:
                read = session.get_value if session else core.Variable.read
                core.write_checkpoint(prefix, {name: read(handle) for name, handle in handles.items()})
        return prefix

    def restore(self, sess: Session | None, save_path: Any) -> None:
        if save_path is None:
            raise ValueError("save_path is None, which latest_checkpoint gives for a folder without a checkpoint.")
        if not self._handles():
            return
        try:
            reader = core.CheckpointReader(local_path(save_path))
        except errors.NotFoundError as error:
            raise ValueError(error.message) from None
        logger.info("Restoring variables from %s.", reader.prefix)
        try:
            with _library_session(sess) as session:
                self._handle.restore(session, reader.prefix)
        except errors.FailedPreconditionError as error:
            is_complete = all(map(reader.has_tensor, self._handles()))
            raise (errors.InvalidArgumentError if is_complete else errors.NotFoundError)(
                message=error.message
            ) from None

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


def _library_session(session: Any) -> Any:
    if session is not None and not isinstance(session, Session):
        raise TypeError(f"A Saver needs a Session, or None for eager variables, not {session!r:.100}.")
    return nullcontext() if session is None else session._handle()


def init_from_checkpoint(ckpt_dir_or_file: Any, assignment_map: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> None:
    """In a graph it replaces initial values. So in a model function it counts only until there is a checkpoint."""
    chosen: dict[str, Variable] = {}
    for stored, target in dict(assignment_map).items():
        chosen |= _assigned(stored, target)
    if not chosen:
        logger.warning("Nothing is loaded from %s, since the assignment map matches no variable.", ckpt_dir_or_file)
        return
    try:
        core.init_from_checkpoint(local_path(ckpt_dir_or_file), {name: each._handle for name, each in chosen.items()})
    except (errors.NotFoundError, errors.FailedPreconditionError) as error:
        raise ValueError(error.message) from None


def _assigned(stored: str, target: Any) -> dict[str, Variable]:
    variable = find_variable(target) if isinstance(target, str) else _only_variable(target)
    if variable is not None:
        return {stored: variable}
    if not stored.endswith("/"):
        raise ValueError(f"There is no variable {target!r} so far. To map a scope to a scope, end both with a slash.")
    old, new = (name[: name.rfind("/") + 1].lstrip("/") for name in (stored, target))
    inside = [each for each in global_variables() if each.op.name.startswith(new)]
    return {old + each.op.name.removeprefix(new): each for each in inside}


def warm_start(
    ckpt_to_initialize_from: Any,
    vars_to_warm_start: Any = ".*",
    var_name_to_vocab_info: Mapping[str, Any] | None = None,
    var_name_to_prev_var_name: Mapping[str, str] | None = None,
) -> None:
    from reckon._estimator.warm_start import WarmStartSettings

    settings = ckpt_to_initialize_from, vars_to_warm_start, var_name_to_vocab_info, var_name_to_prev_var_name
    core.warm_start(WarmStartSettings(*settings)._to_library())
