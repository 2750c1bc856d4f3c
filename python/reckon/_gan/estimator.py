"""tf.contrib.gan.estimator.GANEstimator."""

import enum
import functools
from collections.abc import Callable, Sequence
from typing import Any

import _reckon as core
import reckon.compat.v1 as tf
from reckon._estimator.calling import Function, PathLike, parameters_of
from reckon._estimator.estimator import Estimator
from reckon._estimator.run_config import RunConfig
from reckon._estimator.spec import EstimatorSpec, ModeKeys, checked_metrics
from reckon._estimator.warm_start import WarmStartSettings
from reckon._framework import graph
from reckon._framework.effects import as_effects, as_result
from reckon._framework.gradients import from_core
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Tensor, convert_to_tensor, is_dense
from reckon._framework.variable_scope import VariableScope, _GraphVariables
from reckon._framework.variables import wrap_variable
from reckon._gan import pictures
from reckon._gan.model import GANModel, Turns, get_sequential_train_hooks
from reckon._training.library import from_library_metrics, optimizer_instance, to_library_metrics


class SummaryType(enum.IntEnum):
    NONE = 0
    VARIABLES = 1
    IMAGES = 2
    IMAGE_COMPARISON = 3


_SUMMARIZERS: dict[int, Callable[[GANModel], None]] = {
    SummaryType.NONE: lambda model: None,
    SummaryType.VARIABLES: pictures.add_gan_model_summaries,
    SummaryType.IMAGES: functools.partial(pictures.add_gan_model_image_summaries, model_summaries=False),
    SummaryType.IMAGE_COMPARISON: pictures.add_image_comparison_summaries,
}


def _offered(function: Function, **offers: Any) -> Function:
    """With those of `offers` that it has parameters for."""
    return functools.partial(function, **{name: offers[name] for name in parameters_of(function) if name in offers})


class _Player:
    """One of the two, in the graph that is being built."""

    def __init__(self, name: str, network: Function, loss_fn: Function, optimizer: Any, *, summarizes: bool) -> None:
        self.network, self.scope = network, VariableScope()
        self._name, self._loss_fn, self._summarizes = name, loss_fn, summarizes
        self._optimizer = functools.cache(lambda: optimizer_instance(optimizer, v1=True))

    def __call__(self, *arguments: Any) -> Tensor:
        # The library has opened the name scope.
        with tf.variable_scope(self._name, reuse=bool(self.scope.name), auxiliary_name_scope=False) as self.scope:
            output = self.network(*arguments)
        if not is_dense(output):
            raise TypeError(f"The {self._name.lower()}_fn must return one tensor, not {output!r:.100}.")
        return convert_to_tensor(output)

    def finds_its_variables(self) -> bool:
        """Those of `get_variable` are found again, and those of a new Keras layer are not."""
        findable = {id(variable) for variable in graph.current_data().local(_GraphVariables).values()}
        return all(id(variable) in findable for variable in self.scope.trainable_variables())

    def loss(self, model: GANModel) -> Tensor:
        loss = convert_to_tensor(_offered(self._loss_fn, add_summaries=self._summarizes)(model))
        self._summarizes = False  # The first turn's summaries stand for all.
        return core.add(loss, tf.cast(tf.losses.get_regularization_loss(self._name + "/"), loss.dtype))

    def optimizer(self) -> core.Optimizer:
        def apply(gradients: list[core.Gradient], global_step: core.Variable | None) -> Tensor:
            pairs = [(from_core(gradient), wrap_variable(gradient.variable)) for gradient in gradients]
            return core.group(as_effects(self._optimizer().apply_gradients(pairs)))

        return core.delegating_optimizer(apply)


class GANEstimator(Estimator):
    """The input's features are the generator's inputs, such as noise, and its labels are the real data.

    `generator_fn(generator_inputs)` and `discriminator_fn(data, generator_inputs)` also get `mode` and `params` if they
    have such parameters. A loss function takes a GANModel.
    """

    def __init__(
        self,
        model_dir: PathLike | None = None,
        generator_fn: Function | None = None,
        discriminator_fn: Function | None = None,
        generator_loss_fn: Function | None = None,
        discriminator_loss_fn: Function | None = None,
        generator_optimizer: Any = None,
        discriminator_optimizer: Any = None,
        get_hooks_fn: Turns | None = None,
        get_eval_metric_ops_fn: Function | None = None,
        add_summaries: int | Sequence[int] | None = None,
        use_loss_summaries: bool = True,
        config: RunConfig | None = None,
        warm_start_from: WarmStartSettings | PathLike | None = None,
        is_chief: bool = True,  # Only TF's SyncReplicasOptimizer needs it.
        params: Any = None,
    ) -> None:
        if not (generator_fn and discriminator_fn and generator_loss_fn and discriminator_loss_fn):
            raise ValueError(
                "A GANEstimator needs a generator_fn, a discriminator_fn, a generator_loss_fn and a "
                "discriminator_loss_fn."
            )
        turns = get_hooks_fn or get_sequential_train_hooks()
        if not isinstance(turns, Turns):
            refuse("A get_hooks_fn of your own", "Use get_sequential_train_hooks(...) or get_joint_train_hooks(...).")
        kinds = [add_summaries or 0] if not isinstance(add_summaries, Sequence) else add_summaries
        summarizers = [_SUMMARIZERS[SummaryType(kind)] for kind in kinds]

        def model_fn(features: Any, labels: Any, mode: str, params: Any) -> EstimatorSpec:
            def player(name: str, network: Function, loss_fn: Function, optimizer: Any) -> _Player:
                if optimizer is None and mode == ModeKeys.TRAIN:
                    raise ValueError(f"To train, a GANEstimator needs a {name.lower()}_optimizer.")
                network = _offered(network, mode=mode, params=params)
                return _Player(name, network, loss_fn, optimizer, summarizes=use_loss_summaries)

            generator = player("Generator", generator_fn, generator_loss_fn, generator_optimizer)
            discriminator = player("Discriminator", discriminator_fn, discriminator_loss_fn, discriminator_optimizer)
            models: list[GANModel] = []

            first_batch = functools.cache(lambda: generator(features))

            def generate() -> Tensor:
                """One that cannot be called again, and takes one step, has not changed when it is asked again."""
                is_called_once = turns.steps.generator_train_steps == 1 and not generator.finds_its_variables()
                return generator(features) if generator.scope.name and not is_called_once else first_batch()

            def model_of(generated: Tensor, real: Tensor, real_outputs: Tensor, gen_outputs: Tensor) -> GANModel:
                first, second = [
                    (p.scope.trainable_variables(), p.scope, p.network) for p in (generator, discriminator)
                ]
                models.append(GANModel(features, generated, *first, real, real_outputs, gen_outputs, *second))
                return models[-1]

            def own_metrics(*tensors: Tensor) -> dict[str, core.Metric]:
                found = get_eval_metric_ops_fn(model_of(*tensors)) if get_eval_metric_ops_fn else {}
                return to_library_metrics(checked_metrics(found))

            generated, loss, train_op, metrics = core.build_gan(
                convert_to_tensor(labels) if is_dense(labels) else None,
                core.Mode[mode],
                generate,
                lambda data: discriminator(data, features),
                lambda *tensors: generator.loss(model_of(*tensors)),
                lambda *tensors: discriminator.loss(model_of(*tensors)),
                generator.optimizer(),
                discriminator.optimizer(),
                (*turns.steps, turns.jointly),
                own_metrics,
                bool(use_loss_summaries),
            )
            if mode != ModeKeys.TRAIN:
                return EstimatorSpec(mode, generated, loss, eval_metric_ops=from_library_metrics(metrics))
            for summarize in summarizers:
                summarize(models[0])
            return EstimatorSpec(mode, generated, loss, as_result(train_op))

        super().__init__(model_fn, model_dir, config, params, warm_start_from)
