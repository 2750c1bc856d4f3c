"""Branches, loops, and ops that call Python."""

from reckon._control.branches import case, cond, switch_case
from reckon._control.branches import tuple_ as tuple
from reckon._control.host import custom_gradient, grad_pass_through, numpy_function, py_function
from reckon._control.loops import foldl, foldr, map_fn, scan, vectorized_map, while_loop
from reckon._control.tensor_array import TensorArray

__all__ = [
    "TensorArray",
    "case",
    "cond",
    "custom_gradient",
    "foldl",
    "foldr",
    "grad_pass_through",
    "map_fn",
    "numpy_function",
    "py_function",
    "scan",
    "switch_case",
    "tuple",
    "vectorized_map",
    "while_loop",
]
