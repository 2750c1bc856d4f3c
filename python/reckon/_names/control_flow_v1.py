"""TF 1's forms of the branches, the loops, and the ops that call Python."""

from reckon._control.branches import cond_v1 as cond
from reckon._control.branches import tuple_v1 as tuple
from reckon._control.host import py_func
from reckon._control.loops import while_loop_v1 as while_loop

__all__ = ["cond", "py_func", "tuple", "while_loop"]
