"""tf.contrib.gan, used as TF-GAN's scripts use it."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import reckon.compat.v1 as tf

tfgan, layers = tf.contrib.gan, tf.contrib.layers


def two_numbers(folder, **changes):
    """Generates g from the input 1, and scores x as d * x."""
    options = {
        "generator_fn": lambda ones: tf.get_variable("w", initializer=1.0, regularizer=tf.square) * ones,
        "discriminator_fn": lambda data, _: tf.get_variable("w", initializer=0.5) * data,
        "generator_loss_fn": tfgan.losses.least_squares_generator_loss,
        "discriminator_loss_fn": tfgan.losses.least_squares_discriminator_loss,
        "generator_optimizer": tf.train.GradientDescentOptimizer(0.2),
        "discriminator_optimizer": lambda: tf.keras.optimizers.SGD(0.05),
    }
    return tfgan.estimator.GANEstimator(folder, **options | changes)


def one_and_three():
    return tf.ones([4, 1]), tf.fill([4, 1], 3.0)


def test_each_turn_sees_the_turns_before_it(tmp_path):
    g, d = 1.0, 0.5
    for _ in range(2):
        for _ in range(3):
            d -= 0.05 * ((3 * d - 1) * 3 + d * g * g)
        g -= 0.2 * ((d * g - 1) * d + 2 * g)
    gan = two_numbers(tmp_path, get_hooks_fn=tfgan.get_sequential_train_hooks(tfgan.GANTrainSteps(1, 3)))
    gan.train(one_and_three, steps=1).train(one_and_three, steps=1)
    assert [gan.get_variable_value(f"{name}/w") for name in ("Generator", "Discriminator")] == pytest.approx([g, d])
    assert gan.evaluate(one_and_three, steps=1)["generator_loss"] == pytest.approx((d * g - 1) ** 2 / 2 + g * g)


def test_a_conditional_convolutional_gan_trains_evaluates_predicts_and_exports(tmp_path):
    def generator(inputs, mode):
        with tf.contrib.framework.arg_scope(
            [layers.fully_connected, layers.conv2d_transpose],
            normalizer_fn=layers.batch_norm,
            normalizer_params={"is_training": mode == tf.estimator.ModeKeys.TRAIN},
            weights_regularizer=layers.l2_regularizer(1e-5),
        ):
            net = tfgan.features.condition_tensor_from_onehot(layers.fully_connected(inputs["noise"], 32), inputs["y"])
            net = layers.conv2d_transpose(tf.reshape(net, [-1, 4, 4, 2]), 4, 4, stride=2)
        return tf.keras.layers.Conv2D(1, 3, padding="same", activation="tanh")(net)

    def discriminator(images, inputs):
        net = layers.conv2d(images, 4, 4, stride=2, activation_fn=tf.nn.leaky_relu)
        net = layers.fully_connected(layers.flatten(net), 8, normalizer_fn=layers.layer_norm)
        return layers.linear(tfgan.features.condition_tensor(net, inputs["y"]), 1)

    def penalized(model, add_summaries):
        penalty = tfgan.losses.wasserstein_gradient_penalty(model, add_summaries=add_summaries)
        return tfgan.losses.wasserstein_discriminator_loss(model) + 10 * penalty

    def inputs():
        return {"noise": tf.random_normal([6, 4]), "y": tf.one_hot([0, 1, 2, 0, 1, 2], 3)}

    gan = tfgan.estimator.GANEstimator(
        tmp_path,
        generator,
        discriminator,
        tfgan.losses.wasserstein_generator_loss,
        penalized,
        tf.train.AdamOptimizer(0.001, 0.5),
        tf.keras.optimizers.Adam(0.001, 0.5),
        get_hooks_fn=tfgan.get_sequential_train_hooks(tfgan.GANTrainSteps(1, 2)),
        get_eval_metric_ops_fn=lambda model: {"brightness": tf.metrics.mean(model.real_data)},
        add_summaries=[tfgan.estimator.SummaryType.IMAGES, tfgan.estimator.SummaryType.VARIABLES],
    )
    for steps in (2, 1):
        gan.train(lambda: (inputs(), tf.ones([6, 8, 8, 1])), steps=steps)
    assert gan.get_variable_value("Generator/fully_connected/BatchNorm/moving_mean").any()
    assert gan.get_variable_value("Adam/iter") == 6
    events = [event for path in tmp_path.glob("events*") for event in tf.train.summary_iterator(str(path))]
    tags = {value.tag for event in events for value in event.summary.value}
    assert {"generated_data/image", "real_data/image", "generator_loss", "discriminator_loss"} <= tags

    assert gan.evaluate(lambda: (inputs(), tf.ones([6, 8, 8, 1])), steps=1)["brightness"] == 1
    given = {"noise": np.ones([2, 4], np.float32), "y": np.eye(2, 3, dtype=np.float32)}
    predicted = np.stack(list(gan.predict(lambda: tf.data.Dataset.from_tensors(given))))

    def receiver():
        fed = {key: tf.placeholder(tf.float32, [None, value.shape[1]]) for key, value in given.items()}
        return tf.estimator.export.ServingInputReceiver(fed, fed)

    exported = tf.contrib.predictor.from_saved_model(gan.export_saved_model(tmp_path / "export", receiver))
    assert predicted.shape == (2, 8, 8, 1)
    np.testing.assert_allclose(exported(given)["output"], predicted, atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "generator", "discriminator"),
    [
        ("minimax", -0.8246, 1.0464),
        ("modified", 1.7613, 1.0464),
        ("least_squares", 4.0625, 2.8125),
        ("wasserstein", 1.25, -2.25),
        ("wasserstein_hinge", 1.25, 1.25),
    ],
)
def test_the_losses_have_the_papers_values(kind, generator, discriminator):
    real, generated, wargs = [2.0, 0.0], [-3.0, 0.5], tfgan.losses.wargs
    assert getattr(wargs, f"{kind}_generator_loss")(generated).numpy() == pytest.approx(generator, abs=1e-4)
    assert getattr(wargs, f"{kind}_discriminator_loss")(real, generated).numpy() == pytest.approx(
        discriminator, abs=1e-4
    )


def test_grids_go_row_by_row():
    images = np.arange(8.0).reshape(4, 1, 2, 1)
    assert tfgan.eval.image_grid(images.reshape(4, 2), (2, 2), (1, 2), 1).numpy().squeeze().tolist() == [
        [0, 1, 2, 3],
        [4, 5, 6, 7],
    ]
    assert tfgan.eval.image_reshaper(tf.unstack(images), num_cols=3).shape == [1, 2, 6, 1]
    with pytest.raises(ValueError, match=r"needs images of shape \[4, 32, 32, 3\]"):
        tfgan.eval.image_grid(images, (2, 2))


def test_mistakes_are_named(tmp_path):
    with pytest.raises(NotImplementedError, match="get_sequential_train_hooks"):
        two_numbers(tmp_path, get_hooks_fn=lambda train_ops: [])
    with pytest.raises(TypeError, match="each of train_steps"):
        tfgan.get_joint_train_hooks(tfgan.GANTrainSteps(1.5, 1))
    for changes, words in [
        ({"generator_optimizer": None}, "needs a generator_optimizer"),
        ({"discriminator_fn": lambda data, _: tf.keras.layers.Dense(1)(data)}, "in a later call"),
    ]:
        with pytest.raises(ValueError, match=words):
            two_numbers(tmp_path, **changes).train(one_and_three, steps=1)


def test_the_pages_script_prints_what_it_says(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).resolve().parents[2] / "docs/gan.md").read_text()
    (script,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "script.py").write_text(script)
    monkeypatch.chdir(tmp_path)
    runpy.run_path("script.py")
    assert capsys.readouterr().out == script.rpartition("# ")[2]
