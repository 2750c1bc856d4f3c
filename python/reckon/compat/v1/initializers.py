"""tf.initializers, as TF 1 had it."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._framework.variables import global_variables_initializer as global_variables
from reckon._framework.variables import local_variables_initializer as local_variables
from reckon._framework.variables import variables_initializer as variables
from reckon._layers import initializers_v1 as _v1
from reckon._names.framework_v1 import tables_initializer

zeros, ones, constant, identity, orthogonal = _v1.Zeros, _v1.Ones, _v1.Constant, _v1.Identity, _v1.Orthogonal
random_normal, random_uniform, truncated_normal = _v1.RandomNormal, _v1.RandomUniform, _v1.TruncatedNormal
glorot_normal, glorot_uniform = _v1.GlorotNormal, _v1.GlorotUniform
variance_scaling, uniform_unit_scaling = _v1.VarianceScaling, _v1.UniformUnitScaling

__all__ = [
    "constant",
    "global_variables",
    "glorot_normal",
    "glorot_uniform",
    "identity",
    "local_variables",
    "ones",
    "orthogonal",
    "random_normal",
    "random_uniform",
    "tables_initializer",
    "truncated_normal",
    "uniform_unit_scaling",
    "variables",
    "variance_scaling",
    "zeros",
]

if TYPE_CHECKING:
    from reckon.initializers import *  # type: ignore[assignment]

namespace(__name__)
