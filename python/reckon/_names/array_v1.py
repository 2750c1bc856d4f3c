"""TF 1's names for making tensors and moving their elements about."""

from reckon._ops.making import linspace as lin_space
from reckon._ops.parts import where as where_v2
from reckon._ops.scattering import tensor_scatter_nd_add as tensor_scatter_add
from reckon._ops.scattering import tensor_scatter_nd_sub as tensor_scatter_sub
from reckon._ops.scattering import tensor_scatter_nd_update as tensor_scatter_update
from reckon._ops.shaping import reverse as reverse_v2
from reckon._ops.sorting import setdiff1d
from reckon._ops.v1 import (
    batch_gather,
    boolean_mask,
    constant,
    expand_dims,
    gather,
    gather_nd,
    ones_like,
    pad,
    reverse_sequence,
    scatter_nd_add,
    scatter_nd_sub,
    scatter_nd_update,
    shape,
    size,
    squeeze,
    transpose,
    where,
    zeros_like,
)
from reckon._ops.v1 import tuple_ as tuple

__all__ = [
    "batch_gather",
    "boolean_mask",
    "constant",
    "expand_dims",
    "gather",
    "gather_nd",
    "lin_space",
    "ones_like",
    "pad",
    "reverse_sequence",
    "reverse_v2",
    "scatter_nd_add",
    "scatter_nd_sub",
    "scatter_nd_update",
    "setdiff1d",
    "shape",
    "size",
    "squeeze",
    "tensor_scatter_add",
    "tensor_scatter_sub",
    "tensor_scatter_update",
    "transpose",
    "tuple",
    "where",
    "where_v2",
    "zeros_like",
]
