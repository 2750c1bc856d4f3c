"""Modules and initializers."""

from reckon._layers import initializers as _v2
from reckon._layers.module import Module
from reckon._nn.ctc import edit_distance

zeros_initializer, ones_initializer, constant_initializer = _v2.Zeros, _v2.Ones, _v2.Constant
random_normal_initializer, random_uniform_initializer = _v2.RandomNormal, _v2.RandomUniform

__all__ = [
    "Module",
    "constant_initializer",
    "edit_distance",
    "ones_initializer",
    "random_normal_initializer",
    "random_uniform_initializer",
    "zeros_initializer",
]
