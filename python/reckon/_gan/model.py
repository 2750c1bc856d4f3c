"""The values that TF-GAN's functions pass to each other."""

from typing import Any, NamedTuple

from reckon._estimator.calling import Function
from reckon._framework.arguments import static_int
from reckon._framework.tensor import Tensor
from reckon._framework.variable_scope import VariableScope
from reckon._framework.variables import Variable


class GANModel(NamedTuple):
    """One batch, as the two networks have seen it."""

    generator_inputs: Any
    generated_data: Tensor
    generator_variables: list[Variable]
    generator_scope: VariableScope
    generator_fn: Function
    real_data: Tensor
    discriminator_real_outputs: Tensor
    discriminator_gen_outputs: Tensor
    discriminator_variables: list[Variable]
    discriminator_scope: VariableScope
    discriminator_fn: Function


class GANTrainSteps(NamedTuple):
    """Each player's steps in one global step."""

    generator_train_steps: int
    discriminator_train_steps: int


ONE_EACH = GANTrainSteps(1, 1)


class Turns(NamedTuple):
    """Stands where TF-GAN has hooks, since here the turns are part of the graph."""

    steps: GANTrainSteps
    jointly: bool


def _checked(train_steps: GANTrainSteps) -> GANTrainSteps:
    return GANTrainSteps(*(static_int(steps, "each of train_steps") for steps in train_steps))


def get_sequential_train_hooks(train_steps: GANTrainSteps = ONE_EACH) -> Turns:
    """The discriminator takes its steps, and then the generator."""
    return Turns(_checked(train_steps), jointly=False)


def get_joint_train_hooks(train_steps: GANTrainSteps = ONE_EACH) -> Turns:
    """While both players have steps left, they take them at once."""
    return Turns(_checked(train_steps), jointly=True)
