"""The layers that weigh the steps of one sequence for each step of another."""

import functools
import math
from typing import Any

import _reckon as core
import reckon
from reckon._framework.arguments import reshaped, shape_of, static_ints
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._layers import initializers
from reckon._layers.layer import Layer
from reckon._nn.activations import as_scalar, dropout_if
from reckon._nn.linear import dense


def _weights(scores: Tensor, masks: list[Any], *, is_causal: bool) -> Tensor:
    """The softmax over those keys that all masks allow."""
    allowed = [core.cast(convert_to_tensor(mask), core.DType.bool) for mask in masks if mask is not None]
    if is_causal:
        queries, keys = core.dimension(scores, -2), core.dimension(scores, -1)
        allowed.append(core.sequence_mask(reckon.range(queries) + 1, keys, core.DType.bool))
    if allowed:
        scores += (as_scalar(functools.reduce(core.logical_and, allowed), scores) - 1) * 1e9
    return core.softmax(scores)


class _Projection(Layer):
    """A dense layer from the last `axes` of its input to several."""

    def __init__(self, axes: int, sizes: list[int], owner: Layer, name: str) -> None:
        super().__init__(name=name, dtype=owner.dtype, activity_regularizer=owner._inner_activity_regularizer)
        self._axes, self._sizes = axes, sizes
        self._keep(
            {
                key: getattr(owner, key)
                for key in owner._option_names
                if key.startswith(("kernel_", "bias_", "use_bias"))
            }
        )

    def build(self, input_shape: Any) -> None:
        self.kernel = self._add_part(
            "kernel", [*(self._known_size(input_shape, axis) for axis in range(-self._axes, 0)), *self._sizes]
        )
        self.bias = self._add_part("bias", self._sizes) if self.use_bias else None

    def call(self, inputs: Tensor) -> Tensor:
        kernel = reshaped(self.kernel.read_value(), [-1, math.prod(self._sizes)])
        bias = None if self.bias is None else reshaped(self.bias.read_value(), [-1])
        return reshaped(
            dense(reshaped(inputs, [-1, kernel.shape[0]]), kernel, bias),
            [*shape_of(inputs)[: -self._axes], *self._sizes],
        )


class MultiHeadAttention(Layer):
    supports_masking = True

    def __init__(
        self,
        num_heads: int,
        key_dim: int,
        value_dim: int | None = None,
        dropout: float = 0.0,
        use_bias: bool = True,
        output_shape: Any = None,
        attention_axes: Any = None,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        if static_ints(attention_axes, "attention_axes") not in ([], [1]):
            refuse(f"Attention along the axes {attention_axes}", "Reshape the inputs to [batch, steps, width].")
        super().__init__(**kwargs)
        self._keep(
            {key: value for key, value in locals().items() if key not in ("output_shape", "activity_regularizer")}
        )
        self._output_sizes, self._inner_activity_regularizer = (
            static_ints(output_shape, "output_shape"),
            activity_regularizer,
        )

    def build(self, input_shape: Any) -> None:
        self._query_dense = _Projection(1, [self.num_heads, self.key_dim], self, "query")
        self._key_dense = _Projection(1, [self.num_heads, self.key_dim], self, "key")
        self._value_dense = _Projection(1, [self.num_heads, self.value_dim or self.key_dim], self, "value")
        self._output_dense = _Projection(
            2, self._output_sizes or [self._known_size(input_shape)], self, "attention_output"
        )

    def call(
        self,
        query: Tensor,
        value: Any,
        key: Any = None,
        attention_mask: Any = None,
        return_attention_scores: bool = False,
        training: Any = None,
        use_causal_mask: bool = False,
    ) -> Any:
        if query.ndim != 3:
            refuse(f"Attention for a query of shape {query.shape}", "Reshape the inputs to [batch, steps, width].")
        of_query, of_value, of_key = (getattr(x, "_keras_mask", None) for x in (query, value, key))
        masks = [mask[:, None, None, :] for mask in (of_value, of_key) if mask is not None]
        if of_query is not None:
            masks.append(of_query[:, None, :, None])
        if attention_mask is not None:
            given = convert_to_tensor(attention_mask)
            masks.append(given if given.ndim == 4 else core.expand_dims(given, -3))
        queries, keys = self._query_dense(query) * self.key_dim**-0.5, self._key_dense(value if key is None else key)
        weights = _weights(core.einsum("bqhd,bkhd->bhqk", [queries, keys]), masks, is_causal=use_causal_mask)
        mixed = core.einsum("bhqk,bkhd->bqhd", [dropout_if(training, weights, self.dropout), self._value_dense(value)])
        return (self._output_dense(mixed), weights) if return_attention_scores else self._output_dense(mixed)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "output_shape": self._output_sizes or None,
            "activity_regularizer": self._inner_activity_regularizer,
        }


class _DenseAttention(Layer):
    def _scores(self, query: Tensor, key: Tensor) -> Tensor:
        raise NotImplementedError

    def call(
        self,
        inputs: list[Tensor],
        mask: Any = None,
        training: Any = None,
        return_attention_scores: bool = False,
        use_causal_mask: bool = False,
    ) -> Any:
        if not isinstance(inputs, list) or len(inputs) not in (2, 3):
            raise ValueError(f"{self.name} needs a list [query, value] or [query, value, key].")
        of_query, of_value = (mask or [None, None])[:2]
        masks = [] if of_value is None else [convert_to_tensor(of_value)[..., None, :]]
        weights = dropout_if(
            training, _weights(self._scores(inputs[0], inputs[-1]), masks, is_causal=use_causal_mask), self.dropout
        )
        result = weights @ inputs[1]
        if of_query is not None:
            result *= as_scalar(of_query, result)[..., None]
        return (result, weights) if return_attention_scores else result

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return None if mask is None or mask[0] is None else convert_to_tensor(mask[0])


class Attention(_DenseAttention):
    def __init__(
        self, use_scale: bool = False, score_mode: str = "dot", *, dropout: float = 0.0, **kwargs: Any
    ) -> None:
        if score_mode != "dot":
            refuse(f"The score_mode {score_mode!r}", "Use AdditiveAttention.")
        super().__init__(**kwargs)
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        self.scale = self.add_weight("scale", (), initializer=initializers.Ones()) if self.use_scale else None

    def _scores(self, query: Tensor, key: Tensor) -> Tensor:
        scores = core.matmul(query, key, False, True)
        return scores if self.scale is None else scores * self.scale


class AdditiveAttention(_DenseAttention):
    def __init__(self, use_scale: bool = True, *, dropout: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        self.scale = self.add_weight("scale", [self._known_size(input_shape[1])]) if self.use_scale else None

    def _scores(self, query: Tensor, key: Tensor) -> Tensor:
        fit = core.tanh(query[..., :, None, :] + key[..., None, :, :])
        return core.reduce_sum(fit if self.scale is None else fit * self.scale, [-1], False)
