"""tf.contrib's decoders and conditional random fields, which TensorFlow 2 cannot run."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import reckon.compat.v1 as tf

seq2seq, crf = tf.contrib.seq2seq, tf.contrib.crf
END = 1


def numbers(*shape):
    return np.random.default_rng(len(shape)).normal(size=shape).astype(np.float32)


@pytest.fixture
def session():
    with tf.Graph().as_default(), tf.Session() as opened:
        yield opened


def test_a_crf_agrees_with_trying_every_path(session):
    scores, moves, lengths = numbers(3, 4, 3), numbers(3, 3), [4, 2, 1]
    tags = np.array([[0, 2, 1, 1], [1, 0, 0, 0], [2, 0, 0, 0]])
    given = tf.placeholder_with_default(scores, [None, None, 3])
    likelihood, (best, top) = session.run(
        [crf.crf_log_likelihood(given, tags, lengths, moves)[0], crf.crf_decode(given, moves, lengths)]
    )
    for row, length in enumerate(lengths):
        paths = {
            path: scores[row, range(length), path].sum() + sum(moves[pair] for pair in itertools.pairwise(path))
            for path in itertools.product(range(3), repeat=length)
        }
        winner = max(paths, key=paths.get)
        total = np.logaddexp.reduce(list(paths.values()))
        assert likelihood[row] == pytest.approx(paths[tuple(tags[row, :length])] - total, abs=1e-5)
        assert list(best[row]) == [*winner, *[0] * (4 - length)]
        assert top[row] == pytest.approx(paths[winner], abs=1e-5)
        assert tuple(crf.viterbi_decode(scores[row, :length], moves)[0]) == winner


def test_a_wide_beam_finds_the_likeliest_sequences(session):
    class Chain(tf.nn.rnn_cell.RNNCell):
        """Its logits depend on all symbols so far."""

        state_size = output_size = 3

        def call(self, inputs, state):
            return state / 2 + inputs, state / 2 + inputs

    table, start = numbers(3, 3), numbers(2, 3)[::-1].copy()

    def log_prob(state, path):
        total = 0
        for last, symbol in itertools.pairwise((0, *path)):
            if last == END:
                total -= 0 if symbol == END else np.inf
                continue
            state = state / 2 + table[last]
            total += state[symbol] - np.logaddexp.reduce(state)
        return total

    decoder = seq2seq.BeamSearchDecoder(Chain(), table, [0, 0], END, seq2seq.tile_batch(start, 9), 9)
    outputs, state, _ = session.run(seq2seq.dynamic_decode(decoder, maximum_iterations=3))
    for row in range(2):
        ranked = sorted((-log_prob(start[row], path), path) for path in itertools.product(range(3), repeat=3))[:4]
        assert outputs.predicted_ids[row].T[:4].tolist() == [list(path) for _, path in ranked]
        np.testing.assert_allclose(-state.log_probs[row, :4], [cost for cost, _ in ranked], rtol=1e-5)


@pytest.mark.parametrize(
    ("attention", "option"), [(seq2seq.LuongAttention, "scale"), (seq2seq.BahdanauAttention, "normalize")]
)
def test_a_decoder_with_attention_learns_to_copy(session, attention, option):
    tf.set_random_seed(1)
    rows = np.int32([[2, 3, 4, END], [4, 2, END, END], [3, END, END, END]])
    ids, lengths = tf.placeholder_with_default(rows, [None, None]), tf.placeholder_with_default([4, 3, 2], [None])
    table, starts = tf.get_variable("table", [5, 8]), tf.zeros_like(lengths)
    memory, summary = tf.nn.dynamic_rnn(tf.nn.rnn_cell.LSTMCell(8), tf.gather(table, ids), lengths, dtype=tf.float32)

    def decode(helper=None, width=1):
        with tf.variable_scope("decode", reuse=tf.AUTO_REUSE):
            mechanism = attention(8, *seq2seq.tile_batch((memory, lengths), width), **{option: True})
            cell = seq2seq.AttentionWrapper(tf.nn.rnn_cell.LSTMCell(8), mechanism, 8, alignment_history=width == 1)
            state = cell.zero_state(tf.size(starts) * width, tf.float32)
            state, last = state.clone(cell_state=seq2seq.tile_batch(summary, width)), tf.layers.Dense(5)
            if helper is None:
                decoder = seq2seq.BeamSearchDecoder(cell, table, starts, END, state, width, last, 0.6)
            else:
                decoder = seq2seq.BasicDecoder(cell, helper, state, last)
            return seq2seq.dynamic_decode(decoder, impute_finished=width == 1, maximum_iterations=6)

    shifted = tf.gather(table, tf.pad(ids, [[0, 0], [1, 0]]))
    logits = decode(seq2seq.ScheduledEmbeddingTrainingHelper(shifted, lengths, table, 0.1))[0].rnn_output
    count = len(tf.trainable_variables())
    greedy, state, found_lengths = decode(seq2seq.GreedyEmbeddingHelper(table, starts, END))
    drawn = decode(seq2seq.SampleEmbeddingHelper(table, starts, END, 0.01))[0].sample_id
    beams = decode(width=2)[0].predicted_ids
    assert len(tf.trainable_variables()) == count
    loss = seq2seq.sequence_loss(logits, ids, tf.sequence_mask(lengths, dtype=tf.float32))
    step = tf.train.AdamOptimizer(0.03).minimize(loss)
    session.run(tf.global_variables_initializer())
    for _ in range(100):
        session.run(step)
    assert greedy.sample_id.eval().tolist() == drawn.eval().tolist() == [[2, 3, 4, 1], [4, 2, 1, 0], [3, 1, 0, 0]]
    assert found_lengths.eval().tolist() == [4, 3, 2]
    assert beams.eval()[:, :4, 0].tolist() == rows.tolist()
    alignments = state.alignment_history.stack().eval()
    assert alignments.shape == (4, 3, 4)
    assert not alignments[:, 2, 2:].any()


def test_the_first_decoder_and_its_loss(session):
    legacy = tf.contrib.legacy_seq2seq
    inputs = [tf.ones([2, 3])] * 2
    outputs, _ = legacy.rnn_decoder(inputs, tf.zeros([2, 3]), tf.nn.rnn_cell.GRUCell(3), lambda last, _: last)
    loss = legacy.sequence_loss([y * 0 for y in outputs], [[0, 1]] * 2, [tf.ones([2])] * 2)
    session.run(tf.global_variables_initializer())
    assert loss.eval() == pytest.approx(np.log(3))


def test_bytes_as_ids():
    processor = tf.contrib.learn.preprocessing.ByteProcessor(3)
    ids = list(processor.fit_transform(["a", "bcde"]))
    assert np.array(ids).tolist() == [[97, 0, 0], [98, 99, 100]]
    assert list(processor.reverse(ids)) == ["a", "bcd"]


def test_the_projector_is_told_of_embeddings(tmp_path):
    projector = tf.contrib.tensorboard.plugins.projector
    config = projector.ProjectorConfig()
    config.embeddings.add().tensor_name = "words:0"
    projector.visualize_embeddings(tf.summary.FileWriter(str(tmp_path)), config)
    assert Path(tmp_path, "projector_config.pbtxt").read_text() == 'embeddings {\ntensor_name: "words:0"\n}\n'


def test_gradient_functions():
    eager, weight = tf.contrib.eager, tf.Variable(3.0)
    ((gradient, variable),) = eager.implicit_gradients(lambda x: weight * x)(2.0)
    assert (float(gradient), variable is weight) == (2, True)
    assert float(eager.gradients_function(lambda x, y: x * x * y, [0])(3.0, 2.0)[0]) == 12


def test_instance_norm_and_restoring_what_a_checkpoint_has(session, tmp_path):
    y = tf.contrib.layers.instance_norm(numbers(2, 3, 3, 2))
    session.run(tf.global_variables_initializer())
    np.testing.assert_allclose(y.eval().std((1, 2)), 1, rtol=1e-4)
    path = tf.train.Saver().save(session, str(tmp_path / "model"))
    gamma, _ = tf.global_variables()[1], tf.get_variable("new", [])
    gamma.load([5.0, 5.0])
    tf.contrib.slim.assign_from_checkpoint_fn(path, tf.global_variables(), ignore_missing_vars=True)(session)
    assert gamma.eval().tolist() == [1, 1]


def test_slim_trains_a_normalized_cell_and_goes_on_from_its_checkpoint(tmp_path):
    def train(steps):
        with tf.Graph().as_default():
            cell, slim = tf.contrib.rnn.LayerNormBasicLSTMCell(4), tf.contrib.slim
            outputs, _ = tf.nn.dynamic_rnn(cell, numbers(2, 3, 2), dtype=tf.float32)
            loss = slim.losses.mean_squared_error(outputs, tf.fill([2, 3, 4], 0.3))
            step = slim.learning.create_train_op(loss, tf.train.AdamOptimizer(0.02), clip_gradient_norm=1)
            return slim.learning.train(step, str(tmp_path), number_of_steps=steps)

    assert train(2) > 2 * train(40)
    assert tf.train.latest_checkpoint(str(tmp_path)).endswith("-40")


def test_metric_learning():
    losses, points = tf.contrib.losses.metric_learning, [[0.0], [1.0], [0.5], [3.0]]
    # The pairs' squared distances are 1 and 6.25, and their negatives' 9, 4, 0.25 and 9.
    assert float(losses.triplet_semihard_loss([0, 0, 1, 1], points, 4)) == pytest.approx((0 + 1 + 10 + 1.25) / 4)
    assert float(losses.contrastive_loss([1, 0], [[0.0], [0.0]], [[2.0], [0.5]])) == pytest.approx(4.25 / 2)


def test_turning_and_moving_images():
    image = np.arange(9, dtype=np.uint8).reshape(3, 3)
    assert tf.contrib.image.rotate(image, np.pi / 2).numpy().tolist() == np.rot90(image).tolist()
    assert tf.contrib.image.translate(image, [1, 2]).numpy().tolist() == [[0, 0, 0], [0, 0, 0], [0, 0, 1]]


def test_a_diagonal_normal_sums_over_its_last_axis():
    normal = tf.contrib.distributions.MultivariateNormalDiag(np.zeros((3, 2), np.float32), [1.0, 1.0])
    assert normal.sample(4).shape == (4, 3, 2)
    np.testing.assert_allclose(normal.log_prob([0.0, 0.0]), [-np.log(2 * np.pi)] * 3, rtol=1e-6)


def test_a_spectrum_says_how_to_get_numbers_from_it():
    with pytest.raises(tf.errors.UnimplementedError, match=r"Take tf\.abs"):
        tf.square(tf.signal.rfft([1.0, 2.0]))
