"""tf.keras.backend: Keras's spellings of the common ops, and its settings."""

from collections.abc import Callable
from typing import Any

import reckon as tf
from reckon import math, nn, random
from reckon._framework.arguments import shape_of
from reckon._framework.graph import name_scope
from reckon._framework.namespace import namespace
from reckon._framework.refusal import refuse
from reckon._framework.tensor import TensorLike
from reckon._layers import context
from reckon._layers.activations import elu, hard_sigmoid, relu, sigmoid, softmax, softplus, softsign, tanh
from reckon._layers.context import next_uid as get_uid
from reckon._layers.merging import batch_dot
from reckon._layers.reshaping import repeated
from reckon._layers.symbolic import KerasTensor
from reckon._layers.values import (
    batch_get_value,
    batch_set_value,
    clear_session,
    get_session,
    get_value,
    set_session,
    set_value,
)
from reckon._nn.activations import as_flag
from reckon.keras import losses

__all__ = [
    "abs",
    "all",
    "any",
    "arange",
    "argmax",
    "argmin",
    "backend",
    "batch_dot",
    "batch_flatten",
    "batch_get_value",
    "batch_set_value",
    "bias_add",
    "binary_crossentropy",
    "cast",
    "cast_to_floatx",
    "categorical_crossentropy",
    "clear_session",
    "clip",
    "concatenate",
    "constant",
    "conv1d",
    "conv2d",
    "cos",
    "count_params",
    "ctc_batch_cost",
    "cumsum",
    "dot",
    "dropout",
    "dtype",
    "elu",
    "epsilon",
    "equal",
    "eval",
    "exp",
    "expand_dims",
    "flatten",
    "floatx",
    "gather",
    "get_session",
    "get_uid",
    "get_value",
    "gradients",
    "greater",
    "greater_equal",
    "hard_sigmoid",
    "image_data_format",
    "in_train_phase",
    "int_shape",
    "is_keras_tensor",
    "l2_normalize",
    "learning_phase",
    "less",
    "less_equal",
    "log",
    "max",
    "maximum",
    "mean",
    "min",
    "minimum",
    "name_scope",
    "ndim",
    "not_equal",
    "one_hot",
    "ones",
    "ones_like",
    "permute_dimensions",
    "pool2d",
    "pow",
    "prod",
    "random_normal",
    "random_uniform",
    "relu",
    "repeat",
    "repeat_elements",
    "reshape",
    "reverse",
    "round",
    "set_floatx",
    "set_image_data_format",
    "set_learning_phase",
    "set_session",
    "set_value",
    "shape",
    "sigmoid",
    "sign",
    "sin",
    "softmax",
    "softplus",
    "softsign",
    "sparse_categorical_crossentropy",
    "sqrt",
    "square",
    "squeeze",
    "stack",
    "std",
    "stop_gradient",
    "sum",
    "switch",
    "tanh",
    "tile",
    "transpose",
    "truncated_normal",
    "var",
    "variable",
    "zeros",
    "zeros_like",
]

abs, sign, round, square, exp, log, sin, cos = tf.abs, tf.sign, tf.round, tf.square, tf.exp, math.log, tf.sin, tf.cos
equal, not_equal, maximum, minimum = tf.equal, tf.not_equal, tf.maximum, tf.minimum
less, less_equal, greater, greater_equal = tf.less, tf.less_equal, tf.greater, tf.greater_equal
cast = tf.cast
l2_normalize, cumsum = math.l2_normalize, tf.cumsum
eval = get_value


def epsilon() -> float:
    return 1e-7


def floatx() -> str:
    return "float32"


def backend() -> str:
    return "tensorflow"


def image_data_format() -> str:
    return "channels_last"


def set_floatx(value: str) -> None:
    if value != floatx():
        refuse(f"The default dtype {value!r}", "Give each layer a `dtype`.")


def set_image_data_format(data_format: str) -> None:
    if data_format != image_data_format():
        refuse(f"The default data format {data_format!r}", "Give each layer a `data_format`.")


def learning_phase() -> Any:
    phase = context.state().learning_phase
    return 0 if phase is None else phase


def set_learning_phase(value: Any) -> None:
    """For the graph that is being built, or for eager code."""
    context.state().learning_phase = value


def switch(condition: TensorLike, then_expression: Any, else_expression: Any) -> Any:
    sides: list[Any] = [
        side if callable(side) else lambda side=side: side for side in (then_expression, else_expression)
    ]
    condition = tf.cast(condition, tf.bool)
    if condition.ndim == 0:
        return tf.cond(condition, sides[0], sides[1])
    x, y = (tf.convert_to_tensor(side()) for side in sides)
    return tf.where(condition[(..., *[None] * (len(x.shape) - len(condition.shape)))], x, y)


def in_train_phase(x: Any, alt: Any, training: Any = None) -> Any:
    phases = training, context.current_call().training, learning_phase()
    flag = as_flag(next(phase for phase in phases if phase is not None))
    if not isinstance(flag, bool):
        return switch(flag, x, alt)
    chosen = x if flag else alt
    return chosen() if callable(chosen) else chosen


def is_keras_tensor(x: object) -> bool:
    return isinstance(x, KerasTensor)


def int_shape(x: Any) -> tuple[int | None, ...] | None:
    return tf.TensorShape(x.shape).sizes


def ndim(x: Any) -> int | None:
    return tf.TensorShape(x.shape).rank


def dtype(x: Any) -> str:
    return str(x.dtype.name)


def count_params(x: Any) -> int | None:
    return tf.TensorShape(x.shape).num_elements()


def cast_to_floatx(x: TensorLike) -> Any:
    cast_value = tf.cast(x, floatx())
    return cast_value if tf.is_tensor(x) else cast_value.numpy()


def constant(value: TensorLike, dtype: Any = None, shape: Any = None, name: str | None = None) -> Any:
    return tf.constant(value, dtype or floatx(), shape, name)


def variable(value: TensorLike, dtype: Any = None, name: str | None = None, constraint: Any = None) -> Any:
    return tf.Variable(value, name=name, dtype=dtype or floatx(), constraint=constraint)


def zeros(shape: Any, dtype: Any = None, name: str | None = None) -> Any:
    """A variable, if the shape is known."""
    x = tf.zeros(shape, dtype or floatx())
    return variable(x, dtype, name) if x.shape.is_fully_defined() else x


def ones(shape: Any, dtype: Any = None, name: str | None = None) -> Any:
    """A variable, if the shape is known."""
    x = tf.ones(shape, dtype or floatx())
    return variable(x, dtype, name) if x.shape.is_fully_defined() else x


def arange(start: TensorLike, stop: TensorLike = None, step: TensorLike = 1, dtype: Any = "int32") -> Any:
    return tf.cast(tf.range(start, stop, step), dtype)


def random_normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: int | None = None) -> Any:
    return random.normal(shape, mean, stddev, dtype or floatx(), seed)


def random_uniform(shape: Any, minval: Any = 0.0, maxval: Any = 1.0, dtype: Any = None, seed: int | None = None) -> Any:
    return random.uniform(shape, minval, maxval, dtype or floatx(), seed)


def _reduction(reduce: Callable[..., Any], *, of: str | None = None) -> Callable[..., Any]:
    """`of` is the dtype that booleans are cast to, or with "bool" that all is."""

    def reduced(x: TensorLike, axis: Any = None, keepdims: bool = False) -> Any:
        x = tf.convert_to_tensor(x)
        return reduce(tf.cast(x, of) if of == "bool" or (of and x.dtype.is_bool) else x, axis, keepdims)

    reduced.__name__ = reduce.__name__
    return reduced


sum, prod, max, min = map(_reduction, (tf.reduce_sum, tf.reduce_prod, tf.reduce_max, tf.reduce_min))
mean, var, std = (_reduction(each, of="float32") for each in (tf.reduce_mean, math.reduce_variance, math.reduce_std))
any, all = _reduction(tf.reduce_any, of="bool"), _reduction(tf.reduce_all, of="bool")


def argmax(x: TensorLike, axis: int = -1) -> Any:
    return tf.argmax(x, axis)


def argmin(x: TensorLike, axis: int = -1) -> Any:
    return tf.argmin(x, axis)


def sqrt(x: TensorLike) -> Any:
    return tf.sqrt(tf.maximum(x, 0))


def pow(x: TensorLike, a: TensorLike) -> Any:
    return tf.pow(x, a)


def clip(x: TensorLike, min_value: TensorLike, max_value: TensorLike) -> Any:
    x = x if min_value is None else tf.maximum(x, min_value)
    return x if max_value is None else tf.minimum(x, max_value)


def dot(x: TensorLike, y: TensorLike) -> Any:
    return tf.tensordot(x, y, [[-1], [-2 if len(y.shape) > 1 else 0]])


def concatenate(tensors: Any, axis: int = -1) -> Any:
    return tf.concat(tensors, axis)


def expand_dims(x: TensorLike, axis: int = -1) -> Any:
    return tf.expand_dims(x, axis)


def squeeze(x: TensorLike, axis: int) -> Any:
    return tf.squeeze(x, [axis])


def flatten(x: TensorLike) -> Any:
    return tf.reshape(x, [-1])


def batch_flatten(x: TensorLike) -> Any:
    return tf.reshape(x, [shape_of(tf.convert_to_tensor(x))[0], tf.TensorShape(x.shape)[1:].num_elements() or -1])


def permute_dimensions(x: TensorLike, pattern: Any) -> Any:
    return tf.transpose(x, pattern)


def tile(x: TensorLike, n: Any) -> Any:
    return tf.tile(x, [n] if isinstance(n, int) else n)


def repeat(x: TensorLike, n: int) -> Any:
    return tf.tile(tf.expand_dims(x, 1), [1, n, 1])


def repeat_elements(x: TensorLike, rep: int, axis: int) -> Any:
    return repeated(tf.convert_to_tensor(x), rep, axis)


def dropout(x: TensorLike, level: float, noise_shape: Any = None, seed: int | None = None) -> Any:
    return nn.dropout(x, level, noise_shape, seed)


def binary_crossentropy(target: TensorLike, output: TensorLike, from_logits: bool = False) -> Any:
    """For each element."""
    logits = output if from_logits else getattr(output, "_keras_logits", None)
    if logits is not None:
        return nn.sigmoid_cross_entropy_with_logits(target, logits)
    chance = clip(output, epsilon(), 1 - epsilon())
    return -(log(chance + epsilon()) * target + log(1 - chance + epsilon()) * (1 - target))


def categorical_crossentropy(target: TensorLike, output: TensorLike, from_logits: bool = False, axis: int = -1) -> Any:
    return losses.categorical_crossentropy(target, output, from_logits, axis=axis)


def sparse_categorical_crossentropy(
    target: TensorLike, output: TensorLike, from_logits: bool = False, axis: int = -1
) -> Any:
    return losses.sparse_categorical_crossentropy(target, output, from_logits, axis=axis)


def shape(x: TensorLike) -> Any:
    return tf.shape(x)


def reshape(x: TensorLike, shape: Any) -> Any:
    return tf.reshape(x, shape)


def transpose(x: TensorLike) -> Any:
    return tf.transpose(x)


def reverse(x: TensorLike, axes: Any) -> Any:
    return tf.reverse(x, [axes] if isinstance(axes, int) else axes)


def stack(x: Any, axis: int = 0) -> Any:
    return tf.stack(x, axis)


def gather(reference: TensorLike, indices: TensorLike) -> Any:
    return tf.gather(reference, indices)


def one_hot(indices: TensorLike, num_classes: int) -> Any:
    return tf.one_hot(indices, num_classes)


def zeros_like(x: TensorLike, dtype: Any = None, name: str | None = None) -> Any:
    return tf.zeros_like(x, dtype, name)


def ones_like(x: TensorLike, dtype: Any = None, name: str | None = None) -> Any:
    return tf.ones_like(x, dtype, name)


def stop_gradient(variables: Any) -> Any:
    return tf.nest.map_structure(tf.stop_gradient, variables)


def gradients(loss: TensorLike, variables: Any) -> Any:
    return tf.gradients(loss, variables)


def bias_add(x: TensorLike, bias: TensorLike, data_format: str | None = None) -> Any:
    return nn.bias_add(x, bias, data_format)


def truncated_normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: int | None = None) -> Any:
    return random.truncated_normal(shape, mean, stddev, dtype or floatx(), seed)


def conv2d(
    x: TensorLike,
    kernel: TensorLike,
    strides: Any = 1,
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: Any = 1,
) -> Any:
    return nn.convolution(x, kernel, strides, padding, data_format, dilation_rate)


def pool2d(
    x: TensorLike,
    pool_size: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: str | None = None,
    pool_mode: str = "max",
) -> Any:
    return nn.pool(x, pool_size, pool_mode.upper(), strides, padding, data_format)


def ctc_batch_cost(y_true: TensorLike, y_pred: TensorLike, input_length: TensorLike, label_length: TensorLike) -> Any:
    return nn.ctc_loss(
        y_true,
        log(y_pred + epsilon()),
        flatten(label_length),
        cast(flatten(input_length), "int32"),
        False,
        blank_index=-1,
    )[:, None]


conv1d = conv2d


namespace(__name__)
