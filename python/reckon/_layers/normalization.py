"""The layers that shift and scale their input."""

import math
from typing import Any

import numpy as np

import _reckon as core
from reckon._framework import nest
from reckon._framework.arguments import reshaped, static_ints
from reckon._framework.effects import as_result
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, convert_to_tensor, promote
from reckon._layers import context, values
from reckon._layers.layer import Layer
from reckon._nn.activations import as_flag


class _AlongAxes(Layer):
    supports_masking = True

    def _sizes(self, input_shape: Any) -> list[int]:
        """Those of `axis`. Also notes how a weight of that shape lines up with the input."""
        rank = len(TensorShape(input_shape))
        self._axes = sorted(axis % rank for axis in static_ints(self.axis, "axis"))
        self._lined_up = [self._known_size(input_shape, axis) if axis in self._axes else 1 for axis in range(rank)]
        return [self._lined_up[axis] for axis in self._axes]

    def _add_gamma_and_beta(self, shape: list[int]) -> None:
        self.gamma = self._add_part("gamma", shape) if self.scale else None
        self.beta = self._add_part("beta", shape) if self.center else None


class BatchNormalization(_AlongAxes):
    # In TF 1 a layer that is not trainable still uses the batch's statistics in training.
    _freezes_statistics = True

    def __init__(
        self,
        axis: Any = -1,
        momentum: float = 0.99,
        epsilon: float = 0.001,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        moving_mean_initializer: Any = "zeros",
        moving_variance_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        synchronized: bool = False,
        *,
        fused: bool | None = None,
        **kwargs: Any,
    ) -> None:
        unsupported = {key: kwargs.pop(key, None) for key in ("renorm", "virtual_batch_size", "adjustment")}
        refuse_if_set("batch normalization", synchronized=synchronized, **unsupported)
        for only_for_renorm in ("renorm_clipping", "renorm_momentum"):
            kwargs.pop(only_for_renorm, None)
        del unsupported, only_for_renorm
        super().__init__(**kwargs)
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        shape = self._sizes(input_shape)
        if len(shape) != 1:
            refuse(f"Batch normalization with the axes {self.axis}", "Reshape the input, so that they are one.")
        self._add_gamma_and_beta(shape)
        self.moving_mean = self.add_weight("moving_mean", shape, None, self.moving_mean_initializer, trainable=False)
        self.moving_variance = self.add_weight(
            "moving_variance", shape, None, self.moving_variance_initializer, trainable=False
        )

    def call(self, inputs: Any, training: Any = None) -> Tensor:
        uses_batch = as_flag(training) if self.trainable or not self._freezes_statistics else False
        moves = not context.current_call().is_frozen
        gamma, beta = (None if weight is None else weight.read_value() for weight in (self.gamma, self.beta))
        outputs, updates = core.batch_normalize(
            core.cast(convert_to_tensor(inputs), self.moving_mean.dtype.core),
            gamma,
            beta,
            self.moving_mean._handle,
            self.moving_variance._handle,
            self._axes[0],
            self.momentum if moves else 1.0,
            self.epsilon,
            convert_to_tensor(uses_batch),
            self.fused is not False,
        )
        if moves and not core.executing_eagerly():
            self.add_update([as_result(update) for update in updates])
        return outputs


class LayerNormalization(_AlongAxes):
    def __init__(
        self,
        axis: Any = -1,
        epsilon: float = 0.001,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        self._add_gamma_and_beta(self._sizes(input_shape))

    def call(self, inputs: Tensor) -> Tensor:
        outputs = core.standardize(inputs, self._axes, self.epsilon)
        shape = self._lined_up[self._axes[0] :]
        if self.gamma is not None:
            outputs *= reshaped(self.gamma.read_value(), shape)
        return outputs if self.beta is None else outputs + reshaped(self.beta.read_value(), shape)


class Normalization(_AlongAxes):
    """Uses a mean and a variance that are given, or that `adapt` finds."""

    def __init__(
        self, axis: Any = -1, mean: Any = None, variance: Any = None, invert: bool = False, **kwargs: Any
    ) -> None:
        if (mean is None) != (variance is None):
            raise ValueError("Normalization needs both a mean and a variance, or neither.")
        super().__init__(**kwargs)
        self._keep({"axis": axis, "invert": invert})
        self._statistics = None if mean is None else (mean, variance)

    def build(self, input_shape: Any) -> None:
        self._shape = self._sizes(input_shape)
        if self._statistics is None:
            self.adapt_mean = self.add_weight("mean", self._shape, initializer="zeros", trainable=False)
            self.adapt_variance = self.add_weight("variance", self._shape, initializer="ones", trainable=False)
            self.count = self.add_weight("count", (), "int64", "zeros", trainable=False)

    def adapt(self, data: Any, batch_size: int | None = None, steps: int | None = None) -> None:
        if hasattr(data, "element_spec"):
            data = np.concatenate([np.asarray(nest.flatten(batch)[0]) for batch in data.take(steps or -1)])
        samples = np.asarray(data, np.float64)
        if not self.built:
            self.build((None, *samples.shape[1:]))
        others = tuple(axis for axis in range(samples.ndim) if axis not in self._axes)
        found = samples.mean(others), samples.var(others), samples.size // math.prod(self._shape)
        values.batch_set_value(zip((self.adapt_mean, self.adapt_variance, self.count), found, strict=True))

    def call(self, inputs: Tensor) -> Tensor:
        x = core.cast(inputs, core.DType[self.dtype])
        given = promote(x, *(self._statistics or (self.adapt_mean, self.adapt_variance)))[1:]
        mean, variance = (each if each.shape.num_elements() == 1 else reshaped(each, self._lined_up) for each in given)
        spread = core.maximum(*promote(core.sqrt(variance), 1e-7))
        return x * spread + mean if self.invert else (x - mean) / spread

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | dict(zip(("mean", "variance"), self._statistics or (None, None), strict=True))
