"""The modules that tf.contrib.learn's names for exports were defined in."""

from reckon._framework.namespace import namespace
from reckon.contrib import learn
from reckon.contrib.learn import InputFnOps, build_parsing_serving_input_fn, make_export_strategy

__all__ = [
    "InputFnOps",
    "build_parsing_serving_input_fn",
    "input_fn_utils",
    "make_export_strategy",
    "saved_model_export_utils",
]

input_fn_utils = saved_model_export_utils = learn

namespace(__name__)
