"""tf.contrib.framework."""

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

namespace(__name__)
