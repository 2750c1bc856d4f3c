"""tf.compat.v1.distributions: those that autoencoders, mixture models and policies use."""

import math
from collections.abc import Iterable
from typing import Any

import reckon as tf
from reckon._framework.namespace import namespace
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, first_dense_in, named

__all__ = ["Bernoulli", "Categorical", "Distribution", "Normal", "Uniform", "kl_divergence"]


def _floats(*values: TensorLike) -> list[Any]:
    """Of one dtype and shape."""
    dtype = getattr(first_dense_in(values), "dtype", None)
    tensors = [convert_to_tensor(x, dtype, None if hasattr(x, "dtype") else tf.float32) for x in values]
    return [x + tf.zeros_like(sum(tensors)) for x in tensors] if len(tensors) > 1 else tensors


def _one_of(logits: TensorLike, probs: TensorLike) -> Any:
    if (logits is None) == (probs is None):
        raise ValueError("Give either logits or probs.")
    return _floats(probs if logits is None else logits)[0]


class Distribution:
    """A subclass has `_sample`, `_log_prob` and such of `_mean`, `_variance`, `_mode` and `_entropy` as it can.

    Those are always defined here, so `allow_nan_stats` changes nothing.
    """

    def __init__(self, dtype: Any, batch: Tensor, validate_args: bool, name: str) -> None:
        refuse_if_set(name, "Check the parameters with tf.debugging.", validate_args=validate_args)
        self.dtype, self.name, self._batch = tf.as_dtype(dtype), name, batch
        self.batch_shape, self.event_shape = batch.shape, tf.TensorShape([])

    def batch_shape_tensor(self, name: str | None = None) -> Any:
        return tf.shape(self._batch, name=name)

    def sample(self, sample_shape: Any = (), seed: int | None = None, name: str | None = None) -> Tensor:
        front = (
            list(sample_shape) if isinstance(sample_shape, Iterable) and len(tf.shape(sample_shape)) else [sample_shape]
        )
        sizes = self._batch.shape.as_list()
        batch = [tf.shape(self._batch)[axis] if size is None else size for axis, size in enumerate(sizes)]
        return named(tf.cast(self._sample(front, batch, seed), self.dtype), name)

    def log_prob(self, value: TensorLike, name: str | None = None) -> Tensor:
        return named(self._log_prob(convert_to_tensor(value, dtype_hint=self._batch.dtype)), name)

    def prob(self, value: TensorLike, name: str | None = None) -> Any:
        return tf.exp(self.log_prob(value), name=name)

    def mean(self, name: str | None = None) -> Tensor:
        return named(self._mean(), name)

    def mode(self, name: str | None = None) -> Tensor:
        return named(tf.cast(self._mode(), self.dtype), name)

    def variance(self, name: str | None = None) -> Tensor:
        return named(self._variance(), name)

    def stddev(self, name: str | None = None) -> Any:
        return tf.sqrt(self.variance(), name=name)

    def entropy(self, name: str | None = None) -> Tensor:
        return named(self._entropy(), name)

    def kl_divergence(self, other: "Distribution", name: str | None = None) -> Tensor:
        if type(other) is not type(self) or not hasattr(self, "_divergence"):
            refuse(f"The divergence of a {self.name} from a {other.name}", "Estimate it from log_prob of samples.")
        return named(self._divergence(other), name)

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name.removeprefix("_"))


class Normal(Distribution):
    def __init__(
        self,
        loc: TensorLike,
        scale: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Normal",
    ) -> None:
        self.loc, self.scale = _floats(loc, scale)
        super().__init__(self.loc.dtype, self.loc, validate_args, name)

    def _sample(self, front: list[Any], batch: list[Any], seed: int | None) -> Any:
        return self.loc + self.scale * tf.random.normal(front + batch, dtype=self.dtype, seed=seed)

    def _log_prob(self, x: Tensor) -> Any:
        return -0.5 * (tf.square((x - self.loc) / self.scale) + math.log(math.tau)) - tf.math.log(self.scale)

    def cdf(self, value: TensorLike, name: str | None = None) -> Tensor:
        return named(0.5 * tf.math.erfc((self.loc - value) / (self.scale * math.sqrt(2))), name)

    def _mean(self) -> Any:
        return self.loc

    _mode = _mean

    def _variance(self) -> Any:
        return tf.square(self.scale)

    def _entropy(self) -> Any:
        return 0.5 * math.log(math.tau * math.e) + tf.math.log(self.scale)

    def _divergence(self, other: "Normal") -> Any:
        ratio = self.scale / other.scale
        return 0.5 * (tf.square((self.loc - other.loc) / other.scale) + tf.square(ratio) - 1) - tf.math.log(ratio)


class Uniform(Distribution):
    def __init__(
        self,
        low: TensorLike = 0.0,
        high: TensorLike = 1.0,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Uniform",
    ) -> None:
        self.low, self.high = _floats(low, high)
        self._width = self.high - self.low
        super().__init__(self.low.dtype, self.low, validate_args, name)

    def _sample(self, front: list[Any], batch: list[Any], seed: int | None) -> Any:
        return self.low + self._width * tf.random.uniform(front + batch, dtype=self.dtype, seed=seed)

    def _log_prob(self, x: Tensor) -> Any:
        return tf.where((x >= self.low) & (x < self.high), -self._entropy(), -math.inf)

    def _mean(self) -> Any:
        return (self.low + self.high) / 2

    def _variance(self) -> Any:
        return tf.square(self._width) / 12

    def _entropy(self) -> Any:
        return tf.math.log(self._width)


class Bernoulli(Distribution):
    def __init__(
        self,
        logits: TensorLike = None,
        probs: TensorLike = None,
        dtype: Any = tf.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Bernoulli",
    ) -> None:
        given = _one_of(logits, probs)
        self.logits = given if probs is None else tf.math.log(given) - tf.math.log1p(-given)
        self.probs = tf.sigmoid(given) if probs is None else given
        super().__init__(dtype, given, validate_args, name)

    def _sample(self, front: list[Any], batch: list[Any], seed: int | None) -> Any:
        return tf.random.uniform(front + batch, dtype=self.probs.dtype, seed=seed) < self.probs

    def _log_prob(self, x: Tensor) -> Any:
        ones = tf.cast(x, self.logits.dtype)
        return -ones * tf.nn.softplus(-self.logits) - (1 - ones) * tf.nn.softplus(self.logits)

    def _mean(self) -> Any:
        return self.probs

    def _mode(self) -> Any:
        return self.probs > 0.5

    def _variance(self) -> Any:
        return self.probs * (1 - self.probs)

    def _entropy(self) -> Any:
        return -self._log_prob(self.probs)

    def _divergence(self, other: "Bernoulli") -> Any:
        return self._log_prob(self.probs) - other._log_prob(self.probs)


class Categorical(Distribution):
    def __init__(
        self,
        logits: TensorLike = None,
        probs: TensorLike = None,
        dtype: Any = tf.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Categorical",
    ) -> None:
        given = _one_of(logits, probs)
        self.logits = given if probs is None else tf.math.log(given)
        self.probs = tf.nn.softmax(given) if probs is None else given
        self._log_probs, self.event_size = tf.nn.log_softmax(self.logits), tf.shape(given)[-1]
        super().__init__(dtype, given[..., 0], validate_args, name)

    def _sample(self, front: list[Any], batch: list[Any], seed: int | None) -> Any:
        draws = tf.random.categorical(tf.reshape(self.logits, [-1, self.event_size]), math.prod(front), seed=seed)
        return tf.reshape(tf.transpose(draws), front + batch)

    def _log_prob(self, x: Tensor) -> Any:
        is_chosen = tf.equal(tf.cast(x, tf.int32)[..., None], tf.range(self.event_size))
        return tf.reduce_sum(tf.where(is_chosen, self._log_probs, 0), -1)

    def _mode(self) -> Any:
        return tf.argmax(self.logits, -1)

    def _expected(self, values: Tensor) -> Any:
        return tf.reduce_sum(tf.math.multiply_no_nan(values, tf.exp(self._log_probs)), -1)

    def _entropy(self) -> Any:
        return -self._expected(self._log_probs)

    def _divergence(self, other: "Categorical") -> Any:
        return self._expected(self._log_probs - other._log_probs)


def kl_divergence(
    distribution_a: Distribution, distribution_b: Distribution, allow_nan_stats: bool = True, name: str | None = None
) -> Tensor:
    return distribution_a.kl_divergence(distribution_b, name)


namespace(__name__)
