"""TF-GAN's losses, of the discriminator's outputs."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import _reckon as core
import reckon.compat.v1 as tf
from reckon._estimator.calling import Function
from reckon._framework.graph import GraphKeys
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._gan.model import GANModel
from reckon.compat.v1.losses import Reduction, add_loss, compute_weighted_loss

_MEAN = Reduction.SUM_BY_NONZERO_WEIGHTS


def _floats(values: TensorLike) -> Tensor:
    tensor = convert_to_tensor(values)
    return tensor if tensor.dtype.is_floating else tf.cast(tensor, tf.float32)


def _cross_entropies(label: float, logits: TensorLike) -> Tensor:
    logits = _floats(logits)
    return tf.nn.sigmoid_cross_entropy_with_logits(labels=tf.ones_like(logits) * label, logits=logits)


def _total(
    name: str,
    terms: list[tuple[Tensor, TensorLike]],
    scope: str | None,
    collection: str | None,
    reduction: str,
    add_summaries: bool,
) -> Tensor:
    """Of losses with their weights."""
    with tf.name_scope(scope, name):
        loss: Tensor = tf.add_n(
            [compute_weighted_loss(losses, weights, None, None, reduction) for losses, weights in terms]
        )
        add_loss(loss, collection)
        if add_summaries:
            tf.summary.scalar(name, loss)
    return loss


def minimax_discriminator_loss(
    discriminator_real_outputs: TensorLike,
    discriminator_gen_outputs: TensorLike,
    label_smoothing: float = 0.25,
    real_weights: TensorLike = 1.0,
    generated_weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = _MEAN,
    add_summaries: bool = False,
) -> Tensor:
    terms = [
        (_cross_entropies(1 - label_smoothing / 2, discriminator_real_outputs), real_weights),
        (_cross_entropies(0, discriminator_gen_outputs), generated_weights),
    ]
    return _total("discriminator_minimax_loss", terms, scope, loss_collection, reduction, add_summaries)


def minimax_generator_loss(
    discriminator_gen_outputs: TensorLike,
    label_smoothing: float = 0.0,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = _MEAN,
    add_summaries: bool = False,
) -> Tensor:
    """The discriminator's loss negated, where as in TF-GAN a logit of 1 stands for the real data."""
    outputs = _floats(discriminator_gen_outputs)
    losses = _cross_entropies(1 - label_smoothing / 2, tf.ones_like(outputs)) + _cross_entropies(0, outputs)
    return _total("generator_minimax_loss", [(-losses, weights)], scope, loss_collection, reduction, add_summaries)


modified_discriminator_loss = minimax_discriminator_loss


def modified_generator_loss(
    discriminator_gen_outputs: TensorLike,
    label_smoothing: float = 0.0,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = _MEAN,
    add_summaries: bool = False,
) -> Tensor:
    """The non-saturating loss."""
    terms = [(_cross_entropies(1 - label_smoothing / 2, discriminator_gen_outputs), weights)]
    return _total("generator_modified_loss", terms, scope, loss_collection, reduction, add_summaries)


def least_squares_discriminator_loss(
    discriminator_real_outputs: TensorLike,
    discriminator_gen_outputs: TensorLike,
    real_label: float = 1,
    fake_label: float = 0,
    real_weights: TensorLike = 1.0,
    generated_weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = _MEAN,
    add_summaries: bool = False,
) -> Tensor:
    terms = [
        (tf.square(_floats(discriminator_real_outputs) - real_label) / 2, real_weights),
        (tf.square(_floats(discriminator_gen_outputs) - fake_label) / 2, generated_weights),
    ]
    return _total("discriminator_lsq_loss", terms, scope, loss_collection, reduction, add_summaries)


def least_squares_generator_loss(
    discriminator_gen_outputs: TensorLike,
    real_label: float = 1,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = _MEAN,
    add_summaries: bool = False,
) -> Tensor:
    terms = [(tf.square(_floats(discriminator_gen_outputs) - real_label) / 2, weights)]
    return _total("generator_lsq_loss", terms, scope, loss_collection, reduction, add_summaries)


def wasserstein_discriminator_loss(
    discriminator_real_outputs: TensorLike,
    discriminator_gen_outputs: TensorLike,
    real_weights: TensorLike = 1.0,
    generated_weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = _MEAN,
    add_summaries: bool = False,
) -> Tensor:
    terms = [
        (-_floats(discriminator_real_outputs), real_weights),
        (_floats(discriminator_gen_outputs), generated_weights),
    ]
    return _total("discriminator_wass_loss", terms, scope, loss_collection, reduction, add_summaries)


def wasserstein_generator_loss(
    discriminator_gen_outputs: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = _MEAN,
    add_summaries: bool = False,
) -> Tensor:
    terms = [(-_floats(discriminator_gen_outputs), weights)]
    return _total("generator_wass_loss", terms, scope, loss_collection, reduction, add_summaries)


def wasserstein_hinge_discriminator_loss(
    discriminator_real_outputs: TensorLike,
    discriminator_gen_outputs: TensorLike,
    real_weights: TensorLike = 1.0,
    generated_weights: TensorLike = 1.0,
    real_hinge: float = 1.0,
    generated_hinge: float = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = _MEAN,
    add_summaries: bool = False,
) -> Tensor:
    terms = [
        (tf.nn.relu(real_hinge - _floats(discriminator_real_outputs)), real_weights),
        (tf.nn.relu(generated_hinge + _floats(discriminator_gen_outputs)), generated_weights),
    ]
    return _total("discriminator_wass_hinge_loss", terms, scope, loss_collection, reduction, add_summaries)


wasserstein_hinge_generator_loss = wasserstein_generator_loss


def wasserstein_gradient_penalty(
    real_data: TensorLike,
    generated_data: TensorLike,
    generator_inputs: Any,
    discriminator_fn: Function,
    discriminator_scope: Any,
    epsilon: float = 1e-10,
    target: float = 1.0,
    one_sided: bool = False,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = _MEAN,
    add_summaries: bool = False,
) -> Tensor:
    def discriminate(data: Tensor) -> Tensor:
        with tf.variable_scope(discriminator_scope, reuse=tf.AUTO_REUSE):
            outputs = discriminator_fn(data, generator_inputs)
        return convert_to_tensor(outputs[0] if isinstance(outputs, tuple) else outputs)

    real, generated = _floats(real_data), _floats(generated_data)
    terms = [(core.gradient_penalties(real, generated, discriminate, target, bool(one_sided), epsilon), weights)]
    return _total("gradient_penalty_loss", terms, scope, loss_collection, reduction, add_summaries)


def of_model(loss: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """The same loss, taking from a GANModel the arguments that it holds."""
    fields = [name for name in inspect.signature(loss).parameters if name in GANModel._fields]

    @functools.wraps(loss, assigned=("__module__", "__name__", "__doc__"))
    def loss_of_model(gan_model: GANModel, *, add_summaries: bool = False, **options: Any) -> Tensor:
        return loss(**{name: getattr(gan_model, name) for name in fields}, add_summaries=add_summaries, **options)

    del loss_of_model.__wrapped__  # It has a signature of its own.
    return loss_of_model
