"""Optimizers around another."""

from collections.abc import Callable, Iterable
from typing import Any

from reckon._training.v1_optimizer import Optimizer


class _Wrapper(Optimizer):
    def __init__(self, optimizer: Any, name: str, change: Callable[[list[Any]], list[Any]] = list) -> None:
        if not hasattr(optimizer, "apply_gradients"):
            raise TypeError(f"{name} needs an optimizer, not {optimizer!r:.100}.")
        super().__init__(False, name)
        self._opt, self._change = optimizer, change

    def apply_gradients(self, grads_and_vars: Iterable[Any], global_step: Any = None, name: str | None = None) -> Any:
        pairs = list(grads_and_vars)
        changed = zip(
            self._change([gradient for gradient, _ in pairs]), [variable for _, variable in pairs], strict=True
        )
        return self._opt.apply_gradients(list(changed), global_step=global_step, name=name)

    def get_slot(self, var: Any, name: str) -> Any:
        return self._opt.get_slot(var, name)

    def get_slot_names(self) -> Any:
        return self._opt.get_slot_names()

    def variables(self) -> Any:
        return self._opt.variables()


class CrossShardOptimizer(_Wrapper):
    """Without a TPU there is one shard, so it trains just as `opt` does."""

    def __init__(
        self,
        opt: Any,
        reduction: str = "weighted_mean",
        name: str = "CrossShardOptimizer",
        group_assignment: object = None,
    ) -> None:
        if reduction not in ("weighted_mean", "weighted_sum"):
            raise ValueError(f"reduction is {reduction!r}; it must be tf.losses.Reduction.MEAN or SUM.")
        super().__init__(opt, name)


class TowerOptimizer(_Wrapper):
    """The replicas' gradients meet before any optimizer sees them, so it does just what the one inside does."""

    def __init__(self, optimizer_or_optimizer_fn: Any) -> None:
        given = optimizer_or_optimizer_fn
        super().__init__(given() if callable(given) else given, "TowerOptimizer")


def clip_gradients_by_norm(optimizer: Any, clip_norm: Any) -> Optimizer:
    """An optimizer that first clips the gradients by their global norm."""
    import reckon as tf

    return _Wrapper(optimizer, "ClipByNorm", lambda gradients: list(tf.clip_by_global_norm(gradients, clip_norm)[0]))
