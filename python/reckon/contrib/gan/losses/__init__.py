"""tf.contrib.gan.losses. Each takes a GANModel, and the keywords of its namesake in `wargs`."""

from reckon._framework.namespace import namespace
from reckon._gan.losses import of_model as _of_model
from reckon.contrib.gan.losses import wargs as wargs

least_squares_discriminator_loss = _of_model(wargs.least_squares_discriminator_loss)
least_squares_generator_loss = _of_model(wargs.least_squares_generator_loss)
minimax_discriminator_loss = _of_model(wargs.minimax_discriminator_loss)
minimax_generator_loss = _of_model(wargs.minimax_generator_loss)
modified_discriminator_loss = _of_model(wargs.modified_discriminator_loss)
modified_generator_loss = _of_model(wargs.modified_generator_loss)
wasserstein_discriminator_loss = _of_model(wargs.wasserstein_discriminator_loss)
wasserstein_generator_loss = _of_model(wargs.wasserstein_generator_loss)
wasserstein_gradient_penalty = _of_model(wargs.wasserstein_gradient_penalty)
wasserstein_hinge_discriminator_loss = _of_model(wargs.wasserstein_hinge_discriminator_loss)
wasserstein_hinge_generator_loss = _of_model(wargs.wasserstein_hinge_generator_loss)

namespace(__name__)
