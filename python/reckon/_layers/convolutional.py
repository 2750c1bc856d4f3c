"""The layers that slide a window."""

from typing import Any, ClassVar

import _reckon as core
from reckon._framework.arguments import shape_of
from reckon._framework.tensor import Tensor
from reckon._layers.layer import InputSpec, Layer
from reckon._layers.reshaping import per_axis, spatial_axes, zero_padded
from reckon._nn import windows
from reckon._nn.activations import as_scalar
from reckon._nn.linear import bias_add


class _Windowed(Layer):
    rank: ClassVar[int]

    def _keep(self, arguments: Any) -> None:
        super()._keep(arguments)
        self.input_spec = InputSpec(ndim=self.rank + 2)
        self._axes = spatial_axes(self.rank, self.data_format)
        for key in {"kernel_size", "pool_size", "strides", "dilation_rate"} & set(arguments):
            setattr(self, key, per_axis(arguments[key], self.rank, key))

    def _channels(self, input_shape: Any) -> int:
        return self._known_size(input_shape, 1 if self._axes[0] == 2 else -1)


class _Convolution(_Windowed):
    def _add_bias(self, size: int) -> None:
        self.bias = self._add_part("bias", [size]) if self.use_bias else None

    def _slide(self, inputs: Tensor, kernel: Any, op: Any = None) -> Tensor:
        padding = self.padding
        if padding == "causal" and self.rank == 1:
            inputs, padding = (
                zero_padded(inputs, (self.dilation_rate[0] * (self.kernel_size[0] - 1), 0), 1, self.data_format),
                "valid",
            )
        return windows.convolve(
            self.rank, inputs, kernel, self.strides, padding, self.data_format, self.dilation_rate, op
        )

    def _convolve(self, inputs: Tensor) -> Tensor:
        raise NotImplementedError

    def call(self, inputs: Tensor) -> Any:
        outputs = self._convolve(inputs)
        return self.activation(outputs if self.bias is None else bias_add(outputs, self.bias, self.data_format))


class _Conv(_Convolution):
    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str | None = None,
        dilation_rate: Any = 1,
        groups: int = 1,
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
        filters = int(filters)
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        channels = self._channels(input_shape)
        if channels % self.groups or self.filters % self.groups:
            raise ValueError(
                f"{self.name} cannot split {channels} channels and {self.filters} filters into {self.groups} groups."
            )
        self.input_spec = InputSpec(ndim=self.rank + 2, axes={1 if self._axes[0] == 2 else -1: channels})
        self.kernel = self._add_part("kernel", [*self.kernel_size, channels // self.groups, self.filters])
        self._add_bias(self.filters)

    def _convolve(self, inputs: Tensor) -> Tensor:
        return self._slide(inputs, self.kernel)


class _ConvTranspose(_Convolution):
    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        output_padding: Any = None,
        data_format: str | None = None,
        dilation_rate: Any = 1,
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
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        self.kernel = self._add_part("kernel", [*self.kernel_size, self.filters, self._channels(input_shape)])
        self._add_bias(self.filters)

    def _grown(self, size: Any, index: int) -> Any:
        stride, span = self.strides[index], (self.kernel_size[index] - 1) * self.dilation_rate[index] + 1
        is_same = self.padding.lower() == "same"
        if self.output_padding is None:
            return size * stride + (0 if is_same else max(span - stride, 0))
        extra = per_axis(self.output_padding, self.rank, "output_padding")[index]
        return (size - 1) * stride + (span % 2 if is_same else span) + extra

    def _convolve(self, inputs: Tensor) -> Tensor:
        sizes = shape_of(inputs)
        sizes[1 if self._axes[0] == 2 else -1] = self.filters
        for index, axis in enumerate(self._axes):
            sizes[axis] = self._grown(sizes[axis], index)
        return windows.conv_transpose(
            inputs, self.kernel, sizes, self.strides, self.padding, self.data_format, self.dilation_rate
        )


class _DepthwiseConv(_Convolution):
    def __init__(
        self,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        depth_multiplier: int = 1,
        data_format: str | None = None,
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        channels = self._channels(input_shape)
        self.depthwise_kernel = self._add_part(
            "depthwise_kernel", [*self.kernel_size, channels, self.depth_multiplier], "depthwise"
        )
        self._add_bias(channels * self.depth_multiplier)

    def _convolve(self, inputs: Tensor) -> Tensor:
        return self._slide(inputs, self.depthwise_kernel, core.depthwise_conv2d)


class _SeparableConv(_Convolution):
    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str | None = None,
        dilation_rate: Any = 1,
        depth_multiplier: int = 1,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = "glorot_uniform",
        pointwise_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        pointwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        pointwise_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        channels, multiplier = self._channels(input_shape), self.depth_multiplier
        self.depthwise_kernel = self._add_part(
            "depthwise_kernel", [*self.kernel_size, channels, multiplier], "depthwise"
        )
        self.pointwise_kernel = self._add_part(
            "pointwise_kernel", [*[1] * self.rank, channels * multiplier, self.filters], "pointwise"
        )
        self._add_bias(self.filters)

    def _convolve(self, inputs: Tensor) -> Tensor:
        apart = self._slide(inputs, self.depthwise_kernel, core.depthwise_conv2d)
        return windows.convolution(apart, self.pointwise_kernel, data_format=self.data_format)


class _Pooling(_Windowed):
    _kind: ClassVar[str]

    def __init__(
        self,
        pool_size: Any = 2,
        strides: Any = None,
        padding: str = "valid",
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        strides = pool_size if strides is None else strides
        self._keep(locals())

    def call(self, inputs: Tensor) -> Tensor:
        return windows.pooled(
            self.rank, self._kind, inputs, self.pool_size, self.strides, self.padding, self.data_format
        )


class _GlobalPooling(_Windowed):
    def __init__(self, data_format: str | None = None, keepdims: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())


class _GlobalMaxPooling(_GlobalPooling):
    def call(self, inputs: Tensor) -> Tensor:
        return core.reduce_max(inputs, self._axes, self.keepdims)


class GlobalAveragePooling1D(_GlobalPooling):
    rank = 1

    def call(self, inputs: Tensor, mask: Any = None) -> Tensor:
        if mask is None:
            return core.reduce_mean(inputs, self._axes, self.keepdims)
        weights = core.expand_dims(as_scalar(mask, inputs), 3 - self._axes[0])
        return core.reduce_sum(inputs * weights, self._axes, self.keepdims) / core.reduce_sum(
            weights, self._axes, self.keepdims
        )


class GlobalAveragePooling2D(_GlobalPooling):
    rank = 2

    def call(self, inputs: Tensor) -> Tensor:
        return core.reduce_mean(inputs, self._axes, self.keepdims)


class GlobalMaxPooling1D(_GlobalMaxPooling):
    rank = 1


class GlobalMaxPooling2D(_GlobalMaxPooling):
    rank = 2


class Conv1D(_Conv):
    rank = 1


class Conv2D(_Conv):
    rank = 2


class Conv1DTranspose(_ConvTranspose):
    rank = 1


class Conv2DTranspose(_ConvTranspose):
    rank = 2


class DepthwiseConv1D(_DepthwiseConv):
    rank = 1


class DepthwiseConv2D(_DepthwiseConv):
    rank = 2


class SeparableConv1D(_SeparableConv):
    rank = 1


class SeparableConv2D(_SeparableConv):
    rank = 2


class MaxPooling1D(_Pooling):
    rank, _kind = 1, "MAX"


class MaxPooling2D(_Pooling):
    rank, _kind = 2, "MAX"


class AveragePooling1D(_Pooling):
    rank, _kind = 1, "AVG"


class AveragePooling2D(_Pooling):
    rank, _kind = 2, "AVG"


class Conv3D(_Conv):
    rank = 3


class MaxPooling3D(_Pooling):
    rank, _kind = 3, "MAX"


class AveragePooling3D(_Pooling):
    rank, _kind = 3, "AVG"


class GlobalMaxPooling3D(_GlobalMaxPooling):
    rank = 3


class GlobalAveragePooling3D(GlobalAveragePooling2D):
    rank = 3
