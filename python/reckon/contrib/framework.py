"""tf.contrib.framework."""

from collections.abc import Callable
from typing import Any

from reckon import argsort, is_tensor, nest, sort
from reckon._framework.namespace import namespace
from reckon._layers.arg_scope import (
    add_arg_scope,
    add_model_variable,
    arg_scope,
    current_arg_scope,
    get_model_variables,
    get_trainable_variables,
    get_variables,
    get_variables_by_name,
    get_variables_to_restore,
    has_arg_scope,
    model_variable,
    variable,
)
from reckon.compat.v1.train import (
    Saver,
    create_global_step,
    get_global_step,
    get_or_create_global_step,
    init_from_checkpoint,
    list_variables,
    load_checkpoint,
    load_variable,
)

__all__ = [
    "add_arg_scope",
    "add_model_variable",
    "arg_scope",
    "argsort",
    "assign_from_checkpoint_fn",
    "create_global_step",
    "current_arg_scope",
    "get_global_step",
    "get_model_variables",
    "get_or_create_global_step",
    "get_trainable_variables",
    "get_variables",
    "get_variables_by_name",
    "get_variables_to_restore",
    "has_arg_scope",
    "init_from_checkpoint",
    "is_tensor",
    "list_variables",
    "load_checkpoint",
    "load_variable",
    "model_variable",
    "nest",
    "sort",
    "variable",
]


def assign_from_checkpoint_fn(
    model_path: str, var_list: Any, ignore_missing_vars: bool = False
) -> Callable[[Any], None] | None:
    """Takes a session. None if the checkpoint has none of the variables."""
    wanted = var_list if isinstance(var_list, dict) else {each.op.name: each for each in var_list}
    if ignore_missing_vars:
        stored = dict(list_variables(model_path))
        wanted = {name: each for name, each in wanted.items() if name in stored}
    if not wanted:
        return None
    saver = Saver(wanted)
    return lambda session: saver.restore(session, model_path)


namespace(__name__)
