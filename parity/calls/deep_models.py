"""What models of images, speech and text use beyond the common layers."""

import io
import wave

import numpy as np
import tensorflow as tf
from tensorflow.python.training import moving_averages

from calls.harness import in_graph, raises, v1, within


def numbers(*shape):
    return np.random.default_rng(len(shape)).normal(size=shape).astype(np.float32)


def unknown(x):
    """The same, with only its rank and last size known."""
    return v1.placeholder_with_default(x, [None] * (x.ndim - 1) + [x.shape[-1]])


def sparse(*rows):
    return tf.ragged.constant(rows, tf.int32).to_sparse()


@within(1e-4)
@in_graph
def case_ctc():
    logits, steps, labels = unknown(numbers(7, 3, 4)), [7, 5, 2], sparse([0, 0, 2], [1, 2], [1])
    loss = v1.nn.ctc_loss(labels, logits, steps)
    (decoded,), scores = tf.nn.ctc_greedy_decoder(logits, steps)
    return (
        loss,
        tf.gradients(loss, logits),
        v1.nn.ctc_loss(labels, logits, [2, 5, 2], ignore_longer_outputs_than_inputs=True),
        tf.nn.ctc_loss(tf.constant([[1, 1], [3, 0], [2, 0]]), logits, tf.constant([2, 1, 1]), tf.constant(steps)),
        decoded,
        scores,
        tf.edit_distance(tf.cast(decoded, tf.int32), sparse([0, 0, 2], [1, 2], [1])),
        tf.edit_distance(sparse([1, 2, 3, 4], [], [5]), sparse([2, 4, 4, 1, 1], [1], [5]), normalize=False),
    )


@within(1e-4)
@in_graph
def case_volumes():
    x, filters = numbers(2, 5, 4, 6, 3), numbers(2, 3, 2, 3, 2)
    return [
        (
            tf.nn.conv3d(given, filters, [1, 2, 1, 2, 1], padding),
            tf.nn.max_pool3d(given, [3, 2, 2], 2, padding),
            tf.nn.avg_pool3d(given, 3, [1, 2, 1, 2, 1], padding),
            v1.layers.conv3d(given, 2, 2, padding=padding, kernel_initializer=v1.ones_initializer()),
            tf.keras.layers.GlobalAveragePooling3D()(tf.keras.layers.MaxPool3D()(given)),
        )
        for given, padding in ((tf.constant(x), "SAME"), (unknown(x), "VALID"), (unknown(x), "SAME"))
    ]


@within(1e-4)
@in_graph
def case_image_measures():
    x = np.abs(numbers(2, 12, 13, 2)) / 4
    boxes = np.float32([[0, 0, 1, 1], [0.1, 0.2, 0.9, 1.3], [0.8, 0.7, 0.1, 0.3], [0, 0.1, 1, 1]])
    return (
        tf.image.ssim(unknown(x), tf.constant(x[::-1] * x), 1.0),
        tf.image.ssim(tf.constant(x[0]), tf.constant(x[1]), 2.0, filter_size=4),
        tf.image.sobel_edges(tf.constant(x)),
        tf.image.image_gradients(tf.constant(x)),
        tf.image.extract_patches(unknown(x), [1, 3, 2, 1], [1, 4, 5, 1], [1, 1, 2, 1], "SAME"),
        v1.extract_image_patches(x, [1, 2, 2, 1], [1, 5, 5, 1], [1, 1, 1, 1], "VALID"),
        tf.image.crop_and_resize(x, boxes, [0, 1, 1, 0], [3, 4], extrapolation_value=9),
        tf.image.crop_and_resize(x, boxes[1:3], [0, 1], [1, 3], "nearest"),
        tf.image.non_max_suppression(boxes, [0.2, 0.9, 0.5, 0.7], 3, 0.6),
        v1.depth_to_space(v1.space_to_depth(x[:, :4, :4], 2) + 1, 2),
        tf.keras.layers.Resizing(3, 3)(tf.keras.layers.RandomFlip()(x, training=False)),
    )


def case_stateless_augmentation():
    x, seed, image = np.abs(numbers(4, 5, 3)) / 4, (1, 2), tf.image
    changes = (
        lambda: image.stateless_random_flip_left_right(x, seed),
        lambda: image.stateless_random_flip_up_down(x[None], seed),
        lambda: image.stateless_random_crop(x, [2, 2, 3], seed),
        lambda: image.stateless_random_brightness(x, 0.2, seed),
        lambda: image.stateless_random_contrast(x, 0.5, 1.5, seed),
        lambda: image.stateless_random_saturation(x, 0.5, 1.5, seed),
        lambda: image.stateless_random_hue(x, 0.2, seed),
    )
    return [(change().shape, np.array_equal(change(), change())) for change in changes]


@in_graph
def case_distributions():
    kinds, x = v1.distributions, numbers(2, 3)
    pairs = (
        (kinds.Normal(x, [1.0, 2.0, 3.0]), kinds.Normal(0.0, 2.0), x * 2),
        (kinds.Bernoulli(logits=x), kinds.Bernoulli(probs=[0.1, 0.5, 0.7]), [1, 0, 1]),
        (kinds.Categorical(x), kinds.Categorical(probs=[0.2, 0.3, 0.5]), [2, 0]),
    )
    uniform = kinds.Uniform([0.0, 1.0], 3.0)
    return (
        [
            (p.log_prob(at), p.prob(at), p.entropy(), p.mode(), kinds.kl_divergence(p, q), p.batch_shape)
            for p, q, at in pairs
        ],
        [(p.sample().shape, p.sample(4).shape, p.sample([4, 1]).dtype) for p, _, _ in pairs],
        [(p.mean(), p.stddev()) for p in (pairs[0][0], pairs[1][0], uniform)],
        (uniform.prob(0.5), pairs[0][0].cdf(0.3)),
    )


def run_steps(build, count=3):
    with tf.Graph().as_default(), v1.Session() as session:
        step, results = build()
        session.run(v1.global_variables_initializer())
        for _ in range(count):
            session.run(
                step, options=v1.RunOptions(report_tensor_allocations_upon_oom=True), run_metadata=v1.RunMetadata()
            )
        return session.run(results)


def case_moving_averages():
    def build():
        plain, unbiased = (v1.get_variable(name, initializer=[0.0, 0.0]) for name in ("plain", "unbiased"))
        steps = [
            moving_averages.assign_moving_average(plain, [1.0, 2.0], 0.9, zero_debias=False),
            moving_averages.assign_moving_average(unbiased, [1.0, 2.0], 0.9),
        ]
        return steps, {each.op.name.rpartition("/")[2]: each for each in v1.global_variables()}

    return run_steps(build)


def case_gradient_of_a_branch_that_updates_averages():
    def build():
        weights, averages = tf.Variable([1.0, 3.0]), tf.train.ExponentialMovingAverage(0.5)
        mean = tf.reduce_mean(weights)

        def updating():
            with tf.control_dependencies([averages.apply([mean])]):
                return tf.identity(mean)

        chosen = tf.cond(v1.placeholder_with_default(True, []), updating, lambda: averages.average(mean) + 0)
        return v1.train.GradientDescentOptimizer(0.1).minimize(chosen**2), (weights, averages.average(mean))

    return run_steps(build)


@in_graph
def case_scatters():
    ops = v1.scatter_mul, v1.scatter_div, v1.scatter_max, v1.scatter_min
    return [tf.identity(op(tf.Variable([1.0, 4.0, 9.0]), [2, 0, 2], [2.0, 3.0, 12.0])) for op in ops]


@in_graph
def case_devices_and_scopes():
    spec = tf.DeviceSpec.from_string("/job:ps/task:1").make_merged_spec(
        tf.DeviceSpec(device_type="CPU", device_index=0)
    )
    with v1.device(lambda op: "/cpu:0"), v1.op_scope([], None, "inner") as scope:
        x = v1.convert_to_tensor_or_sparse_tensor([1.0])
        y = tf.gradients(x * x, x, aggregation_method=tf.AggregationMethod.EXPERIMENTAL_TREE)
    return spec.to_string(), scope, y, raises(v1.OpError, lambda: tf.io.gfile.listdir("missing"))


def case_supervisor():
    def count_up():
        with tf.Graph().as_default():
            advance = v1.train.get_or_create_global_step().assign_add(1)
            supervisor = v1.train.Supervisor(logdir="logs", save_model_secs=0)
            with supervisor.managed_session(start_standard_services=False) as session:
                step = session.run(advance)
                supervisor.saver.save(session, supervisor.save_path, supervisor.global_step)
                return step, supervisor.should_stop()

    return count_up(), count_up()


@within(2e-4)
@in_graph
def case_spectrograms():
    signal, sound = tf.signal, v1.placeholder_with_default(numbers(2, 100), [None, None])
    spectrum = signal.stft(sound, 30, 20)
    weights = signal.linear_to_mel_weight_matrix(6, spectrum.shape[-1], 8000, 80.0, 3800.0)
    mel = tf.tensordot(tf.abs(spectrum), weights, 1)
    return (
        signal.mfccs_from_log_mel_spectrograms(tf.math.log(mel + 1e-6)),
        tf.gradients(mel, sound),
        tf.math.real(spectrum * tf.math.conj(spectrum)),
        tf.math.angle(spectrum[..., 1:-1]),
        tf.math.imag(signal.stft(numbers(20), 9, 4, 8, signal.hamming_window, pad_end=True)),
        [signal.hann_window(size, periodic) for size in (1, 4, 5) for periodic in (True, False)],
    )


def case_wav():
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((2, 2, 16000, 0, "NONE", ""))
        writer.writeframes(np.int16([0, -1, 32767, -32768, 300, 5]).tobytes())
    decode, files = tf.audio.decode_wav, tf.data.Dataset.from_tensors(file.getvalue())
    return (
        decode(file.getvalue()),
        list(files.map(lambda x: (decode(x, 1, 5).audio, decode(x, 3, 2).audio))),
        raises(tf.errors.InvalidArgumentError, lambda: decode(b"some text that is long enough")),
    )


@within(1e-4)
def case_warping_layers():
    layers, x = tf.keras.layers, numbers(2, 5, 6, 2)
    return (
        [layers.RandomRotation((0.1, 0.1), mode)(x, training=True) for mode in ("reflect", "constant", "nearest")],
        layers.RandomTranslation((0.4, 0.4), (-0.5, -0.5), "wrap", "nearest")(x, training=True),
        layers.experimental.preprocessing.RandomZoom((0.3, 0.3))(x[0], training=True),
        layers.CenterCrop(2, 3)(x),
    )


@within(1e-4)
@in_graph
def case_small_conveniences():
    backend, x = tf.keras.backend, tf.constant(numbers(2, 4, 3))
    tf.keras.utils.get_custom_objects()["doubling"] = lambda x: x * 2
    return (
        tf.keras.layers.Activation("doubling")(x),
        tf.keras.layers.Layer(activity_regularizer=tf.reduce_sum)._activity_regularizer(x),
        backend.reverse(backend.reshape(x=x, shape=[2, -1]), axes=1),
        backend.one_hot([1], num_classes=2),
        backend.conv1d(x, tf.constant(numbers(2, 3, 1)), padding="same"),
        backend.pool2d(x[None], (2, 2), pool_mode="avg"),
        backend.ctc_batch_cost(
            tf.constant([[0, 1], [1, 0]]), tf.nn.softmax(x), tf.constant([[4], [3]]), tf.constant([[2], [1]])
        ),
        backend.gradients(tf.grad_pass_through(tf.round)(x) ** 2, [x]),
        tf.linalg.LinearOperatorLowerTriangular(x[:, :3]).to_dense(),
        tf.TensorArray(tf.float32, 2).scatter([1, 0], x).stack(),
    )


@within(2e-4)
@in_graph
def case_residual_block_large_enough_for_the_tuned_kernels():
    x, filters = unknown(numbers(3, 11, 10, 16)), tf.constant(numbers(3, 3, 16, 16) / 12)
    y = x
    for stride in (1, 2):
        convolved = tf.nn.conv2d(y, filters, stride, "SAME")
        y = tf.tanh(v1.layers.batch_normalization(convolved, training=True)) + y[:, ::stride, ::stride]
    return y, tf.gradients(tf.reduce_sum(tf.sin(y)) / 10, [x, filters, *v1.trainable_variables()])


@within(2e-4)
@in_graph
def case_attention_large_enough_for_fused_loops():
    x, gamma = unknown(numbers(3, 40, 48)), tf.constant(numbers(48))
    shares = tf.nn.softmax(tf.einsum("bqw,bkw->bqk", x, x) / 20 + numbers(3, 1, 40))
    y = x + tf.nn.gelu(shares @ x) + 0.5 * x * (1 + tf.tanh(0.8 * (x + 0.04 * tf.pow(x, 3))))
    mean, variance = tf.nn.moments(y, [2], keepdims=True)
    y = tf.nn.log_softmax(tf.nn.batch_normalization(y, mean, variance, None, gamma, 1e-6))
    return y, tf.gradients(tf.reduce_sum(tf.sin(y)) / 10, [x, gamma])
