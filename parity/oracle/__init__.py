"""A job, as a real tf.estimator. Nothing here calls Reckon or shares code with it."""

from oracle.estimator import Oracle

__all__ = ["Oracle"]
