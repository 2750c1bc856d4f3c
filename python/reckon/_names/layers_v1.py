"""TF 1's initializers."""

from reckon._layers import initializers_v1 as _v1

zeros_initializer, ones_initializer, constant_initializer = _v1.Zeros, _v1.Ones, _v1.Constant
random_normal_initializer, random_uniform_initializer = _v1.RandomNormal, _v1.RandomUniform
truncated_normal_initializer, orthogonal_initializer = _v1.TruncatedNormal, _v1.Orthogonal
glorot_normal_initializer, glorot_uniform_initializer = _v1.GlorotNormal, _v1.GlorotUniform
variance_scaling_initializer, uniform_unit_scaling_initializer = _v1.VarianceScaling, _v1.UniformUnitScaling

__all__ = [
    "constant_initializer",
    "glorot_normal_initializer",
    "glorot_uniform_initializer",
    "ones_initializer",
    "orthogonal_initializer",
    "random_normal_initializer",
    "random_uniform_initializer",
    "truncated_normal_initializer",
    "uniform_unit_scaling_initializer",
    "variance_scaling_initializer",
    "zeros_initializer",
]
