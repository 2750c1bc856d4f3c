"""tf.contrib.distributions."""

from typing import Any

import reckon as tf
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike
from reckon.compat.v1.distributions import Bernoulli, Categorical, Distribution, Normal, Uniform, kl_divergence

__all__ = ["Bernoulli", "Categorical", "Distribution", "MultivariateNormalDiag", "Normal", "Uniform", "kl_divergence"]


class MultivariateNormalDiag(Normal):
    """The last axis is that of one event."""

    def __init__(
        self,
        loc: TensorLike = None,
        scale_diag: TensorLike = None,
        *,
        name: str = "MultivariateNormalDiag",
        **checks: bool,
    ) -> None:
        super().__init__(0.0 if loc is None else loc, 1.0 if scale_diag is None else scale_diag, name=name, **checks)
        self.batch_shape, self.event_shape = self.loc.shape[:-1], self.loc.shape[-1:]

    def batch_shape_tensor(self, name: str | None = None) -> Any:
        return tf.shape(self.loc[..., 0], name=name)

    def _log_prob(self, x: Tensor) -> Any:
        return tf.reduce_sum(super()._log_prob(x), -1)

    def _entropy(self) -> Any:
        return tf.reduce_sum(super()._entropy(), -1)

    def _divergence(self, other: Normal) -> Any:
        return tf.reduce_sum(super()._divergence(other), -1)


namespace(__name__)
