"""What tf.contrib had for training."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import _reckon as core
import reckon as tf
from reckon import linalg, random
from reckon._framework import graph
from reckon._framework.graph import GraphKeys
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor
from reckon._framework.variable_scope import get_variable, variable_scope
from reckon._framework.variables import Variable
from reckon._training import v1_optimizers as v1
from reckon._training.dense import cast, identity
from reckon._training.optimizer import Pairs, current, with_gradients
from reckon._training.steps import get_global_step
from reckon._training.v1_optimizer import Optimizer

OPTIMIZER_CLS_NAMES: dict[str, Callable[[Any], Optimizer]] = {
    "Adagrad": v1.AdagradOptimizer,
    "Adam": v1.AdamOptimizer,
    "Ftrl": v1.FtrlOptimizer,
    "Momentum": lambda learning_rate: v1.MomentumOptimizer(learning_rate, momentum=0.9),
    "RMSProp": v1.RMSPropOptimizer,
    "SGD": v1.GradientDescentOptimizer,
}

OPTIMIZER_SUMMARIES = ["learning_rate", "loss", "gradients", "gradient_norm", "global_gradient_norm"]


def optimize_loss(
    loss: TensorLike,
    global_step: Variable | None,
    learning_rate: TensorLike,
    optimizer: Any,
    gradient_noise_scale: TensorLike = None,
    gradient_multipliers: Mapping[Any, TensorLike] | None = None,
    clip_gradients: float | Callable[[Pairs], Pairs] | None = None,
    learning_rate_decay_fn: Callable[[Any, Any], TensorLike] | None = None,
    update_ops: Iterable[Any] | None = None,
    variables: Sequence[Variable] | None = None,
    name: str | None = None,
    summaries: Sequence[str] | None = None,
    colocate_gradients_with_ops: bool = False,
    increment_global_step: bool = True,
) -> Tensor:
    """The loss, as a tensor that makes a step when it is run."""
    from reckon.compat.v1 import summary

    wanted = ["loss", "learning_rate", "global_gradient_norm"] if summaries is None else summaries
    if unknown := set(wanted) - set(OPTIMIZER_SUMMARIES):
        raise ValueError(f"There is no summary {unknown.pop()!r}. Choose from {OPTIMIZER_SUMMARIES}.")
    step = get_global_step() if global_step is None else global_step
    with variable_scope(name, "OptimizeLoss"):
        updates = graph.get_default_graph().get_collection(GraphKeys.UPDATE_OPS) if update_ops is None else update_ops
        rate = learning_rate
        if isinstance(rate, int | float):
            rate = get_variable("learning_rate", initializer=float(rate), trainable=False)
        if learning_rate_decay_fn is not None:
            rate = learning_rate_decay_fn(rate, step)
        if rate is not None and "learning_rate" in wanted:
            summary.scalar("learning_rate", rate)
        if "loss" in wanted:
            summary.scalar("loss", loss)

        instance = _instance(optimizer, rate)
        pairs = with_gradients(instance.compute_gradients(loss, variables))
        if gradient_noise_scale is not None:
            pairs = [(g + gradient_noise_scale * random.truncated_normal(v.shape), v) for g, v in pairs]
        if gradient_multipliers is not None:
            pairs = multiply_gradients(pairs, gradient_multipliers)
        if "global_gradient_norm" in wanted or "gradient_norm" in wanted:
            summary.scalar("global_norm/gradient_norm", linalg.global_norm([gradient for gradient, _ in pairs]))
        if callable(clip_gradients):
            pairs = with_gradients(clip_gradients(pairs))
        elif clip_gradients is not None:
            clipped = tf.clip_by_global_norm([gradient for gradient, _ in pairs], clip_gradients)[0]
            pairs = [(gradient, variable) for gradient, (_, variable) in zip(clipped, pairs, strict=True)]
        for gradient, variable in pairs:
            values, tag = gradient.values if isinstance(gradient, IndexedSlices) else gradient, variable.name
            if "gradients" in wanted:
                summary.histogram(f"gradients/{tag}", values)
            if "gradient_norm" in wanted:
                summary.scalar(f"gradient_norm/{tag}", linalg.global_norm([values]))

        update = instance.apply_gradients(pairs, global_step=step if increment_global_step else None, name="train")
        value = convert_to_tensor(loss)
        with tf.control_dependencies([update, *updates]):
            return identity(value)


def _instance(optimizer: Any, rate: TensorLike) -> Any:
    if isinstance(optimizer, Optimizer):
        return optimizer
    if isinstance(optimizer, str):
        if optimizer not in OPTIMIZER_CLS_NAMES:
            raise ValueError(f"There is no optimizer {optimizer!r}. Use one of {', '.join(OPTIMIZER_CLS_NAMES)}.")
        if rate is None:
            raise ValueError(f"The optimizer {optimizer!r} needs a learning_rate.")
        optimizer = OPTIMIZER_CLS_NAMES[optimizer]
    return optimizer() if rate is None else optimizer(rate)


def multiply_gradients(grads_and_vars: Pairs, gradient_multipliers: Mapping[Any, TensorLike]) -> Pairs:
    """The keys are variables or their names."""
    factors = {getattr(key, "name", key).removesuffix(":0"): value for key, value in gradient_multipliers.items()}

    def scaled(gradient: Any, factor: TensorLike) -> Any:
        if gradient is None or factor is None:
            return gradient
        if isinstance(gradient, IndexedSlices):
            return IndexedSlices(gradient.values * factor, gradient.indices, gradient.dense_shape)
        return gradient * factor

    return [(scaled(gradient, factors.get(variable.op.name)), variable) for gradient, variable in grads_and_vars]


class LazyAdamOptimizer(v1.AdamOptimizer):
    """A sparse step leaves alone the rows that the batch does not use."""

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        beta1, beta2, epsilon = self._settings
        return core.v1_lazy_adam(rate, beta1, beta2, epsilon, self._name)


class DecoupledWeightDecayExtension(Optimizer):
    """Before each step it takes the share `weight_decay` from the weights, whatever the learning rate is."""

    def __init__(self, weight_decay: TensorLike, *args: Any, **kwargs: Any) -> None:
        self._weight_decay = weight_decay
        self._decayed: Sequence[Variable] | None = None
        super().__init__(*args, **kwargs)

    def minimize(self, *args: Any, decay_var_list: Sequence[Variable] | None = None, **kwargs: Any) -> Operation | None:
        self._decayed = decay_var_list
        return super().minimize(*args, **kwargs)

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Variable]],
        global_step: Variable | None = None,
        name: str | None = None,
        decay_var_list: Sequence[Variable] | None = None,
    ) -> Operation | None:
        pairs, chosen = with_gradients(grads_and_vars), decay_var_list or self._decayed
        decays = [self._decay(*pair) for pair in pairs if not chosen or any(pair[1] is each for each in chosen)]
        with tf.control_dependencies(decays):
            return super().apply_gradients(pairs, global_step, name)

    def _decay(self, gradient: Any, variable: Variable) -> Any:
        share = cast(current(self._weight_decay), variable.dtype)
        if not isinstance(gradient, IndexedSlices):
            return variable.assign_sub(share * variable)
        return variable.scatter_sub(IndexedSlices(share * variable.sparse_read(gradient.indices), gradient.indices))


class AdamWOptimizer(DecoupledWeightDecayExtension, v1.AdamOptimizer):
    def __init__(
        self,
        weight_decay: TensorLike,
        learning_rate: Any = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        use_locking: bool = False,
        name: str = "AdamW",
    ) -> None:
        super().__init__(weight_decay, learning_rate, beta1, beta2, epsilon, use_locking, name)


class MomentumWOptimizer(DecoupledWeightDecayExtension, v1.MomentumOptimizer):
    def __init__(
        self,
        weight_decay: TensorLike,
        learning_rate: Any,
        momentum: float,
        use_locking: bool = False,
        name: str = "MomentumW",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(weight_decay, learning_rate, momentum, use_locking, name, use_nesterov)
