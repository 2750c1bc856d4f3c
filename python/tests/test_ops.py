"""What the array and math ops print and refuse. parity/calls/ has their results."""

import sys

import numpy as np
import pytest

import reckon as tf
import reckon.compat.v1 as v1


def test_print_shows_nests_and_the_ends_of_long_axes(capfd):
    tf.print("x:", tf.range(10), {"a": [tf.constant(0.5), "b"]}, tf.constant([["p"], ["q"]]))
    tf.print(tf.range(7), True, summarize=-1, sep="|", end="", output_stream=sys.stdout)
    out, err = capfd.readouterr()
    assert err == """x: [0 1 2 ... 7 8 9] {'a': [0.5, 'b']} [["p"]\n ["q"]]\n"""
    assert out == "[0 1 2 3 4 5 6]|True"


def test_the_old_print_passes_its_input_on_and_stops_after_first_n(capfd):
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [])
        y = v1.Print(x, [x, [x, 1]], "Now ", first_n=2)
        assert [session.run(y, {x: value}) for value in (1, 2, 3)] == [1, 2, 3]
    assert capfd.readouterr().err == "Now [1][1 1]\nNow [2][2 1]\n"


def test_an_assertion_shows_its_message_and_the_values():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"Too large x < y .* x = \[1 5\] y = 3"):
        tf.debugging.assert_less([1, 5], 3, "Too large")


def test_a_size_that_is_known_stays_known():
    with tf.Graph().as_default():
        x = v1.placeholder(tf.float32, [None, 3, 4])
        assert tf.range(tf.shape(x)[1] * 2).shape == [6]


def test_a_gamma_draw_is_never_zero():
    assert np.all(tf.random.gamma([1000], 0.01) > 0)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tf.cast("1", tf.int32), "tf.strings.to_number"),
        (lambda: tf.cast(1, tf.float16), "tf.float32"),
        (lambda: tf.norm(tf.eye(2), 2, (0, 1)), "matrix norm of order 2"),
        (lambda: tf.linalg.diag_part(tf.eye(2), k=(0, 1)), "range of diagonals"),
        (lambda: tf.print(1, output_stream="file:///log"), "sys.stderr"),
        (lambda: tf.shape(tf.ragged.constant([[1]])), "bounding_shape"),
        (lambda: tf.linalg.svd, "np.linalg"),
    ],
)
def test_what_is_missing_has_a_remedy(call, words):
    with pytest.raises((NotImplementedError, AttributeError), match=words):
        call()


def test_an_axis_must_be_known_as_the_graph_is_built():
    with tf.Graph().as_default(), pytest.raises(NotImplementedError, match="axis of a reduction"):
        tf.reduce_sum([1], v1.placeholder(tf.int32, []))
