"""The layers that multiply, look up, drop out or apply a function."""

from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._framework.composites import SparseTensor
from reckon._framework.refusal import refuse_if_set
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, convert_to_tensor, promote
from reckon._layers import activations, initializers, regularizers
from reckon._layers.layer import InputSpec, Layer, Parameters
from reckon._layers.symbolic import takes_symbols
from reckon._nn import activations as ops
from reckon._nn.linear import bias_add, dense, embedding_lookup
from reckon._nn.windows import as_format
from reckon._ops import draws


class Dense(Layer):
    supports_masking = True

    def __init__(
        self,
        units: int,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        units = int(units)
        self._keep(locals())
        self.input_spec = InputSpec(min_ndim=2)

    def build(self, input_shape: Any) -> None:
        width = self._known_size(input_shape)
        self.input_spec = InputSpec(min_ndim=2, axes={-1: width})
        self.kernel = self._add_part("kernel", [width, self.units])
        self.bias = self._add_part("bias", [self.units]) if self.use_bias else None

    def call(self, inputs: Any) -> Any:
        if isinstance(inputs, SparseTensor):
            from reckon import sparse

            product = sparse.sparse_dense_matmul(inputs, self.kernel)
            return self.activation(product if self.bias is None else bias_add(product, self.bias))
        return dense(
            core.cast(convert_to_tensor(inputs), self.kernel.dtype.core), self.kernel, self.bias, self.activation
        )


@takes_symbols
def nonzero(x: Any) -> Tensor:
    return core.not_equal(*promote(x, 0))


class Embedding(Layer):
    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        embeddings_initializer: Any = "uniform",
        embeddings_regularizer: Any = None,
        activity_regularizer: Any = None,
        embeddings_constraint: Any = None,
        mask_zero: bool = False,
        input_length: Any = None,
        sparse: bool = False,
        **kwargs: Any,
    ) -> None:
        refuse_if_set("Embedding", "Use tf.nn.embedding_lookup_sparse.", sparse=sparse)
        if input_dim <= 0 or output_dim <= 0:
            raise ValueError(f"Embedding needs a positive input_dim and output_dim, not {input_dim} and {output_dim}.")
        kwargs.setdefault("input_shape", (input_length,))
        super().__init__(autocast=False, **kwargs)
        self._keep(locals())

    def build(self, input_shape: Any = None) -> None:
        self.embeddings = self._add_part("embeddings", [self.input_dim, self.output_dim])

    def _build_for(self, shapes: Any) -> None:
        if self._initial_weights is not None and not core.executing_eagerly():
            # So that they also reach a session that Keras does not know of, such as an Estimator's.
            (table,), self._initial_weights = self._initial_weights, None
            self.embeddings_initializer = initializers.Constant(table)
        self.build(shapes)

    def call(self, inputs: Any) -> Any:
        return embedding_lookup(
            self.embeddings, inputs if inputs.dtype.is_integer else core.cast(inputs, core.DType.int64)
        )

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return nonzero(inputs) if self.mask_zero else None


class Masking(Layer):
    def __init__(self, mask_value: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def compute_mask(self, inputs: Any, mask: Any = None) -> Tensor:
        return core.reduce_any(core.not_equal(*promote(inputs, self.mask_value)), [-1], False)

    def call(self, inputs: Tensor) -> Tensor:
        return inputs * ops.as_scalar(self.compute_mask(inputs)[..., None], inputs)


class Lambda(Layer):
    def __init__(
        self,
        function: Callable[..., Any],
        output_shape: Any = None,
        mask: Any = None,
        arguments: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        """The output's shape is read from the ops, so `output_shape` adds nothing."""
        super().__init__(**kwargs)
        self._keep({"function": function, "mask": mask, "arguments": arguments or {}})

    def call(self, inputs: Any, mask: Any = None, training: Any = None) -> Any:
        takes = Parameters(self.function).positional
        context = {name: value for name, value in (("mask", mask), ("training", training)) if name in takes}
        return self.function(inputs, **self.arguments, **context)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return self.mask(inputs, mask) if callable(self.mask) else self.mask


class _Elementwise(Layer):
    supports_masking = True


class Identity(_Elementwise):
    def call(self, inputs: Any) -> Any:
        return inputs


class ActivityRegularization(Identity):
    def __init__(self, l1: float = 0.0, l2: float = 0.0, **kwargs: Any) -> None:
        super().__init__(activity_regularizer=regularizers.L1L2(l1, l2), **kwargs)
        self._keep(locals())


class Rescaling(_Elementwise):
    def __init__(self, scale: Any, offset: Any = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Any:
        return core.cast(inputs, core.DType[self.dtype]) * self.scale + self.offset


class Activation(_Elementwise):
    def __init__(self, activation: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Any:
        return self.activation(inputs)


class ReLU(_Elementwise):
    def __init__(
        self, max_value: float | None = None, negative_slope: float = 0.0, threshold: float = 0.0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return activations.relu(inputs, self.negative_slope, self.max_value, self.threshold)


class LeakyReLU(_Elementwise):
    def __init__(self, alpha: float = 0.3, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return ops.leaky_relu(inputs, self.alpha)


class ELU(_Elementwise):
    def __init__(self, alpha: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return activations.elu(inputs, self.alpha)


class ThresholdedReLU(_Elementwise):
    def __init__(self, theta: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return activations.relu(inputs, threshold=self.theta)


class PReLU(_Elementwise):
    def __init__(
        self,
        alpha_initializer: Any = "zeros",
        alpha_regularizer: Any = None,
        alpha_constraint: Any = None,
        shared_axes: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        shared = [self.shared_axes] if isinstance(self.shared_axes, int) else self.shared_axes or []
        axes = range(1, len(TensorShape(input_shape)))
        self.alpha = self._add_part(
            "alpha", [1 if axis in shared else self._known_size(input_shape, axis) for axis in axes]
        )

    def call(self, inputs: Tensor) -> Tensor:
        return core.relu(inputs) - self.alpha * core.relu(-inputs)


class Softmax(_Elementwise):
    def __init__(self, axis: Any = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor, mask: Any = None) -> Tensor:
        if mask is not None:
            inputs += (ops.as_scalar(mask, inputs) - 1) * 1e9
        return activations.softmax(inputs, self.axis)


class Dropout(_Elementwise):
    def __init__(self, rate: Any, noise_shape: Any = None, seed: int | None = None, **kwargs: Any) -> None:
        if isinstance(rate, int | float) and not 0 <= rate <= 1:
            raise ValueError(f"Dropout needs a rate between 0 and 1, not {rate}.")
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor, training: Any = None) -> Tensor:
        # Eagerly a seed would give the same mask in each call.
        return ops.dropout_if(
            training, inputs, self.rate, self.noise_shape, None if core.executing_eagerly() else self.seed
        )


class SpatialDropout1D(Dropout):
    def __init__(self, rate: Any, **kwargs: Any) -> None:
        super().__init__(rate, **kwargs)
        self.noise_shape = None, 1, None


class SpatialDropout2D(Dropout):
    def __init__(self, rate: Any, data_format: str | None = None, **kwargs: Any) -> None:
        is_first = as_format(data_format) is core.DataFormat.CHANNELS_FIRST
        super().__init__(rate, **kwargs)
        self.noise_shape = (None, None, 1, 1) if is_first else (None, 1, 1, None)
        self._keep({"data_format": data_format})


class _Noise(_Elementwise):
    def _noise(self, like: Tensor) -> Tensor:
        return draws.normal(core.shape(like), dtype=like.dtype, seed=None if core.executing_eagerly() else self.seed)


class GaussianNoise(_Noise):
    def __init__(self, stddev: float, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor, training: Any = None) -> Any:
        if ops.as_flag(training) is False:
            return inputs
        return inputs + self._noise(inputs) * ops.if_training(training, self.stddev, inputs)


class GaussianDropout(_Noise):
    def __init__(self, rate: float, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor, training: Any = None) -> Any:
        if ops.as_flag(training) is False:
            return inputs
        return inputs * (
            1 + self._noise(inputs) * ops.if_training(training, (self.rate / (1 - self.rate)) ** 0.5, inputs)
        )
