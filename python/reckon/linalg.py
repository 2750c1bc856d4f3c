"""tf.linalg."""

from reckon._framework.namespace import namespace
from reckon._ops.clipping import global_norm
from reckon._ops.making import eye
from reckon._ops.matrices import (
    LinearOperatorLowerTriangular,
    adjoint,
    band_part,
    det,
    diag,
    diag_part,
    inv,
    matrix_transpose,
    set_diag,
    solve,
    tensor_diag,
    tensor_diag_part,
    trace,
)
from reckon._ops.products import cross, einsum, matmul, matvec, norm, normalize, tensordot
from reckon._ops.reductions import l2_normalize

__all__ = [
    "LinearOperatorLowerTriangular",
    "adjoint",
    "band_part",
    "cross",
    "det",
    "diag",
    "diag_part",
    "einsum",
    "eye",
    "global_norm",
    "inv",
    "l2_normalize",
    "matmul",
    "matrix_transpose",
    "matvec",
    "norm",
    "normalize",
    "set_diag",
    "solve",
    "tensor_diag",
    "tensor_diag_part",
    "tensordot",
    "trace",
]

namespace(__name__)
