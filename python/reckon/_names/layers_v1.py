"""TF 1's initializers."""

from reckon._image.measures import extract_image_patches
from reckon._layers import initializers_v1 as _v1
from reckon._nn.v1 import depth_to_space, space_to_depth

zeros_initializer, ones_initializer, constant_initializer = _v1.Zeros, _v1.Ones, _v1.Constant
random_normal_initializer, random_uniform_initializer = _v1.RandomNormal, _v1.RandomUniform
truncated_normal_initializer, orthogonal_initializer = _v1.TruncatedNormal, _v1.Orthogonal
glorot_normal_initializer, glorot_uniform_initializer = _v1.GlorotNormal, _v1.GlorotUniform
variance_scaling_initializer, uniform_unit_scaling_initializer = _v1.VarianceScaling, _v1.UniformUnitScaling

__all__ = [
    "constant_initializer",
    "depth_to_space",
    "extract_image_patches",
    "glorot_normal_initializer",
    "glorot_uniform_initializer",
    "ones_initializer",
    "orthogonal_initializer",
    "random_normal_initializer",
    "random_uniform_initializer",
    "space_to_depth",
    "truncated_normal_initializer",
    "uniform_unit_scaling_initializer",
    "variance_scaling_initializer",
    "zeros_initializer",
]
