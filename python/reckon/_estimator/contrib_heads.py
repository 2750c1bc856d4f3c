"""The heads under their names in tf.contrib.estimator."""

from typing import Any

from reckon._estimator.heads import MEAN_OF_BATCH, PoissonRegressionHead, RegressionHead


def regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = MEAN_OF_BATCH,
    loss_fn: Any = None,
    inverse_link_fn: Any = None,
    name: str | None = None,
) -> RegressionHead:
    return RegressionHead(label_dimension, weight_column, loss_reduction, loss_fn, inverse_link_fn, name)


def poisson_regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = MEAN_OF_BATCH,
    compute_full_loss: bool = True,
    name: str | None = None,
) -> PoissonRegressionHead:
    return PoissonRegressionHead(label_dimension, weight_column, loss_reduction, compute_full_loss, name)
