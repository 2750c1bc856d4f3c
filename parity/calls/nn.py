"""tf.nn, its recurrent cells, and the initializers."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1, within


def data(*shape, seed=0):
    return np.random.default_rng(seed + len(shape)).uniform(-1, 1, shape).astype(np.float32)


def patterned(shape, dtype=None, partition_info=None):
    return tf.constant(0.5 * data(*shape, seed=sum(shape)))


def case_activations():
    x, nn = 4 * data(3, 4), tf.nn
    plain = [nn.relu, nn.relu6, nn.elu, nn.selu, nn.softplus, nn.softsign, nn.sigmoid, nn.tanh, nn.leaky_relu, nn.gelu]
    plain += [nn.swish, nn.silu, nn.crelu, nn.softmax, nn.log_softmax, nn.l2_loss, nn.l2_normalize, v1.nn.crelu]
    return (
        [op(x) for op in plain],
        nn.relu([-1, 2]),
        nn.leaky_relu(x, 0.01),
        nn.gelu(x, True),
        nn.swish(x, 2.0),
        nn.softmax(x, 0),
        v1.nn.softmax(x, dim=0),
        v1.nn.log_softmax(x, 0),
        nn.zero_fraction(nn.relu(x)),
        nn.lrn(data(1, 2, 2, 6), 2, 1.0, 0.1, 0.75),
        list(nn.top_k(x, 2)),
        nn.in_top_k([0, 1, 2], x, 2),
        v1.nn.in_top_k(x, [0, 1, 2], 1),
    )


def case_dropout():
    x = tf.ones([200, 50])
    rows = tf.nn.dropout(x, 0.5, [200, 1]).numpy()
    return (
        np.unique(tf.nn.dropout(x, 0.2)),
        np.unique(v1.nn.dropout(x, 0.2)),
        np.unique(v1.nn.dropout(x, rate=tf.constant(0.5))),
        bool((rows == rows[:, :1]).all()),
        raises(ValueError, lambda: tf.nn.dropout(x, 1.5)),
        raises(ValueError, lambda: v1.nn.dropout(x)),
    )


def case_convolutions():
    nn, images, filters, steps = tf.nn, data(2, 6, 5, 4), data(3, 2, 4, 2, seed=1), data(2, 7, 3)
    return (
        nn.conv2d(images, filters, [1, 2, 1, 1], "SAME"),
        nn.conv2d(images, filters, 1, [[0, 0], [1, 2], [0, 1], [0, 0]]),
        v1.nn.conv2d(images, filter=filters, strides=[1, 1, 1, 1], padding="VALID"),
        nn.atrous_conv2d(images, filters, 2, "SAME"),
        nn.conv1d(steps, data(2, 3, 4), 2, "SAME"),
        v1.nn.conv1d(steps, data(2, 3, 4), 1, "VALID"),
        nn.convolution(steps, data(2, 3, 4), dilations=2),
        v1.nn.convolution(images, filters, "SAME"),
        nn.depthwise_conv2d(images, filters, [1, 2, 2, 1], "SAME"),
        v1.nn.depthwise_conv2d(images, filters, [1, 1, 1, 1], "VALID", rate=[2, 2]),
        v1.nn.depthwise_conv2d_native(images, filters, [1, 1, 1, 1], "VALID"),
        nn.separable_conv2d(images, filters, data(1, 1, 8, 3), [1, 1, 1, 1], "SAME"),
        v1.nn.separable_conv2d(images, filters, data(1, 1, 8, 3), [1, 1, 1, 1], "VALID"),
        nn.conv2d_transpose(images, data(3, 3, 2, 4), [2, 12, 9, 2], 2),
        v1.nn.conv2d_transpose(images, data(2, 2, 1, 4), tf.constant([2, 7, 6, 1]), [1, 1, 1, 1], "VALID"),
        nn.conv1d_transpose(steps, data(3, 2, 3), [2, 14, 2], 2),
    )


def case_poolings():
    nn, images, steps = tf.nn, data(2, 6, 4, 4), data(2, 7, 3)
    return (
        [
            op(images, 3, 2, "SAME")
            for op in (nn.max_pool, nn.avg_pool, nn.max_pool2d, nn.avg_pool2d, v1.nn.max_pool_v2)
        ],
        [op(steps, 2, 2, "VALID") for op in (nn.max_pool, nn.max_pool1d, nn.avg_pool1d, v1.nn.avg_pool_v2)],
        [op(images, [1, 2, 4, 1], [1, 1, 1, 1], "VALID") for op in (v1.nn.max_pool, v1.nn.avg_pool)],
        nn.pool(images, [2, 2], "AVG"),
        v1.nn.pool(steps, [3], "MAX", "SAME"),
        [op(images, 2) for op in (nn.space_to_depth, nn.depth_to_space, v1.nn.space_to_depth, v1.nn.depth_to_space)],
    )


def case_statistics():
    nn, x, images, vector = tf.nn, data(3, 4), data(2, 3, 3, 4), data(4)
    return (
        nn.moments(x, [0]),
        nn.moments(x, -1, keepdims=True),
        v1.nn.moments(x, [0, 1], keep_dims=True),
        nn.weighted_moments(x, [0], x**2),
        nn.batch_normalization(x, vector, vector**2, None, vector, 1e-1),
        v1.nn.fused_batch_norm(images, vector, vector),
        v1.nn.fused_batch_norm(images, vector, vector, vector, vector**2, is_training=False)[0],
        nn.bias_add(x, vector),
        nn.bias_add(images, data(3), "NCHW"),
        v1.nn.xw_plus_b(x, data(4, 4), vector),
        v1.nn.relu_layer(x, data(4, 4), vector),
    )


def case_losses():
    nn, logits, chances = tf.nn, 3 * data(3, 4), tf.nn.softmax(data(3, 4, seed=2))
    return (
        nn.sigmoid_cross_entropy_with_logits(chances, logits),
        nn.weighted_cross_entropy_with_logits(chances, logits, 3.0),
        v1.nn.weighted_cross_entropy_with_logits(targets=chances, logits=logits, pos_weight=data(4)),
        nn.softmax_cross_entropy_with_logits(chances, logits),
        nn.softmax_cross_entropy_with_logits(chances, logits, 0),
        v1.nn.softmax_cross_entropy_with_logits(labels=np.eye(3, 4, dtype=int), logits=logits),
        v1.nn.softmax_cross_entropy_with_logits_v2(chances, logits),
        nn.sparse_softmax_cross_entropy_with_logits([0, 3, 1], logits),
        nn.log_poisson_loss(8 * chances, logits, True),
        nn.compute_average_loss(logits[:, 0], global_batch_size=6),
        nn.scale_regularization_loss(logits),
    )


def case_sampled_losses():
    arguments = data(9, 4), data(9), np.int64([[1], [4], [7]]), data(3, 4), 3, 9
    drawn = np.int64([0, 4, 2]), np.float32([[0.5], [0.2], [0.1]]), np.float32([0.7, 0.2, 0.3])
    labels = np.int64([[1], [4]])
    unique = v1.nn.log_uniform_candidate_sampler(labels, 1, 6, True, 6)
    return (
        [
            op(*arguments, sampled_values=drawn)
            for op in (tf.nn.nce_loss, tf.nn.sampled_softmax_loss, v1.nn.nce_loss, v1.nn.sampled_softmax_loss)
        ],
        tf.nn.nce_loss(*arguments).shape,
        np.sort(unique[0]),
        v1.nn.log_uniform_candidate_sampler(labels, 1, 3, False, 9)[1],
        v1.nn.uniform_candidate_sampler(labels, 1, 3, False, 9)[1:],
    )


def case_embedding_lookup():
    table = tf.Variable(data(5, 3))
    with tf.GradientTape() as tape:
        rows = tf.nn.embedding_lookup(table, [[1, 3], [1, 0]])
    return (
        rows,
        isinstance(tape.gradient(rows, table), tf.IndexedSlices),
        tf.nn.embedding_lookup(table, [2, 4], 0.5),
        tf.nn.embedding_lookup(table, 2),
        v1.nn.embedding_lookup([data(5, 3)], [2, 4], max_norm=0.5),
        tf.nn.embedding_lookup(table, tf.ragged.constant([[1], [2, 3]])),
    )


def recurrent(cell, steps):
    """With `steps=None` the length is unknown, which takes a loop."""
    x = v1.placeholder_with_default(data(3, 4, 2), [None, steps, 2])
    outputs, state = v1.nn.dynamic_rnn(cell, x, [4, 2, 3], dtype=tf.float32)
    return (
        outputs,
        state,
        outputs.shape.as_list()[1:],
        tf.gradients(tf.square(outputs), [x, *v1.trainable_variables(v1.get_variable_scope().name)]),
    )


@in_graph
def case_dynamic_rnn():
    cells, results = v1.nn.rnn_cell, []
    makers = [
        lambda: cells.BasicRNNCell(3),
        lambda: cells.GRUCell(3),
        lambda: cells.LSTMCell(3, True, 0.3, num_proj=2),
        lambda: cells.ResidualWrapper(cells.BasicLSTMCell(2, state_is_tuple=False)),
        lambda: cells.MultiRNNCell([cells.DropoutWrapper(cells.BasicLSTMCell(n)) for n in (3, 2)]),
    ]
    for index, (make, steps) in enumerate([*((make, 4) for make in makers), (makers[1], None), (makers[4], None)]):
        with v1.variable_scope(f"s{index}", initializer=patterned):
            results.append(recurrent(make(), steps))
    return results, [v.name for v in v1.global_variables()]


@in_graph
def case_other_rnns():
    cells, x, lengths = v1.nn.rnn_cell, tf.constant(data(3, 4, 2)), [4, 2, 3]
    with v1.variable_scope("s", initializer=patterned):
        results = [
            v1.nn.static_rnn(cells.LSTMCell(2), tf.unstack(x, axis=1), dtype=tf.float32, sequence_length=lengths),
            v1.nn.bidirectional_dynamic_rnn(cells.GRUCell(2), cells.GRUCell(3), x, lengths, dtype=tf.float32),
            v1.nn.static_bidirectional_rnn(
                cells.BasicRNNCell(2), cells.BasicRNNCell(2), tf.unstack(x, axis=1), dtype=tf.float32
            ),
        ]
        cell = cells.BasicLSTMCell(2)
        results.append(
            v1.nn.dynamic_rnn(cell, x, [3, 1, 2, 2], cell.zero_state(4, tf.float32), time_major=True, scope="other")
        )
    return results, [v.name for v in v1.global_variables()]


def case_fixed_initializers():
    k = tf.keras.initializers
    square = k.Orthogonal(2.0)([2, 2, 6]).numpy().reshape(4, 6)
    return (
        [
            kind()([2, 3])
            for kind in (
                tf.zeros_initializer,
                tf.ones_initializer,
                v1.zeros_initializer,
                k.Ones,
                k.Identity,
                v1.initializers.identity,
            )
        ],
        tf.constant_initializer([1.0, 2, 3, 4])([2, 2]),
        v1.constant_initializer(3)([2], tf.int64),
        k.Constant(0.5)([2]),
        k.get("ones")([1]),
        np.round(square @ square.T, 3) + 0,
        k.serialize(k.HeNormal(3))["config"],
        raises(ValueError, lambda: k.get("nothing")),
    )


@within(0.05)
def case_random_initializers():
    names = "glorot_uniform glorot_normal he_uniform he_normal lecun_uniform lecun_normal"
    names += " random_normal random_uniform truncated_normal orthogonal"
    kinds = [
        getattr(space, name)
        for space in (tf.keras.initializers, tf.initializers, v1.initializers, v1.keras.initializers)
        for name in names.split()
    ]
    kinds += [
        tf.initializers.VarianceScaling,
        tf.random_normal_initializer,
        tf.random_uniform_initializer,
        v1.random_normal_initializer,
        v1.random_uniform_initializer,
        v1.truncated_normal_initializer,
    ]
    kinds += [
        v1.glorot_uniform_initializer,
        v1.glorot_normal_initializer,
        v1.variance_scaling_initializer,
        v1.uniform_unit_scaling_initializer,
        v1.orthogonal_initializer,
    ]
    samples = [kind()([3, 100, 200]).numpy() for kind in kinds]
    return [[float(sample.mean()), float(np.log(sample.std()))] for sample in samples]
