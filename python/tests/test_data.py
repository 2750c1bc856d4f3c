"""What TensorFlow cannot run of tf.data, or does differently."""

import os
import signal
import threading
import time
import traceback

import numpy as np
import pandas as pd
import pytest

import reckon as tf

v1 = tf.compat.v1
Dataset = tf.data.Dataset


def plain(dataset):
    return [element.tolist() for element in dataset.as_numpy_iterator()]


def fail_at_two(number):
    if number == 2:
        raise KeyError("two")
    return number


def mapped(function, calls=None):
    return Dataset.range(4).map(lambda x: tf.numpy_function(function, [x], tf.int64), calls)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Dataset.from_generator(lambda: map(fail_at_two, range(4)), tf.int64),
        lambda: mapped(fail_at_two, calls=2).prefetch(2),
    ],
)
def test_a_users_exception_arrives_with_its_traceback_at_each_read(make):
    with tf.Graph().as_default(), v1.Session() as session:
        number = make().make_one_shot_iterator().get_next()
        assert [session.run(number), session.run(number)] == [0, 1]
        for _ in range(2):
            with pytest.raises(KeyError, match="two") as caught:
                session.run(number)
            assert traceback.extract_tb(caught.tb)[-1].name == "fail_at_two"


def test_ignore_errors_passes_over_exceptions_but_not_over_ctrl_c():
    def interrupt(_):
        raise KeyboardInterrupt

    assert plain(mapped(fail_at_two).ignore_errors()) == [0, 1, 3]
    with pytest.raises(KeyboardInterrupt):
        plain(mapped(interrupt).ignore_errors())


def test_ctrl_c_ends_the_wait_for_a_generator():
    def stalled():
        yield 0
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
        time.sleep(30)

    with tf.Graph().as_default(), v1.Session() as session:
        number = Dataset.from_generator(stalled, tf.int32).make_one_shot_iterator().get_next()
        session.run(number)
        with pytest.raises(KeyboardInterrupt):
            session.run(number)


def test_a_generator_is_not_read_ahead_without_prefetch():
    question = [0]
    with tf.Graph().as_default(), v1.Session() as session:
        questions = Dataset.from_generator(lambda: iter(lambda: question[0], None), tf.int32).batch(1)
        answer = questions.make_one_shot_iterator().get_next() * 2
        for question[0] in range(3):
            assert session.run(answer) == 2 * question[0]
            time.sleep(0.02)


def test_a_one_shot_iterator_draws_a_random_table_once():
    with tf.Graph().as_default(), v1.Session() as session:
        rows = Dataset.from_tensor_slices(tf.random.uniform([3])).batch(3).repeat().make_one_shot_iterator().get_next()
        np.testing.assert_array_equal(session.run(rows), session.run(rows))


def test_each_initialization_shuffles_anew():
    with tf.Graph().as_default(), v1.Session() as session:
        iterator = Dataset.range(50).shuffle(50).batch(50).make_initializable_iterator()
        batch, orders = iterator.get_next(), set()
        for _ in range(2):
            iterator.initializer.run()
            orders.add(tuple(session.run(batch)))
        assert len(orders) == 2


def test_an_estimators_hook_feeds_its_input():
    class Feeder(tf.estimator.SessionRunHook):
        def input_fn(self):
            self.rows = v1.placeholder(tf.float32, [None])
            dataset = Dataset.from_tensor_slices(({"x": self.rows}, self.rows * 2)).batch(2)
            self.iterator = dataset.make_initializable_iterator()
            return self.iterator.get_next()

        def after_create_session(self, session, coord):
            session.run(self.iterator.initializer, {self.rows: np.arange(5)})

    feeder, model = Feeder(), tf.estimator.LinearRegressor([tf.feature_column.numeric_column("x")])
    model.train(feeder.input_fn, hooks=[feeder])
    scores = model.evaluate(feeder.input_fn, hooks=[feeder])
    assert (scores["global_step"], scores["label/mean"]) == (3, 4)
    assert len(list(model.predict(feeder.input_fn, hooks=[feeder]))) == 5


def test_string_columns_of_pandas():
    frame = pd.DataFrame({"name": pd.array(["a", "é"], dtype="string"), "city": ["x", "y"]})
    rows = list(Dataset.from_tensor_slices(dict(frame)).as_numpy_iterator())
    assert rows == [{"name": b"a", "city": b"x"}, {"name": "é".encode(), "city": b"y"}]
    with pytest.raises(ValueError, match="fillna"):
        Dataset.from_tensor_slices(pd.Series(["a", None]))


def test_contribs_transformations():
    numbers, contrib = tf.contrib.data.Dataset.range(5), tf.contrib.data
    assert plain(numbers.apply(contrib.batch_and_drop_remainder(2))) == [[0, 1], [2, 3]]
    assert plain(numbers.apply(contrib.sliding_window_batch(3, window_shift=2))) == [[0, 1, 2], [2, 3, 4]]
    padded = numbers.map(tf.range).apply(contrib.padded_batch_and_drop_remainder(3, [None]))
    assert plain(padded) == [[[0, 0], [0, 0], [0, 1]]]


@pytest.mark.parametrize(
    ("action", "remedy"),
    [
        (lambda: Dataset.range(1).cache("rows.tmp"), "in memory"),
        (lambda: Dataset.range(1).map(Dataset.range), "flat_map"),
        (lambda: Dataset.range(4).window(2).batch(2), "flat_map"),
        (lambda: Dataset.from_tensors(tf.ragged.constant([[[1]]])).batch(2), "padded_batch"),
        (lambda: Dataset.range(1).snapshot, "TFRecordWriter"),
    ],
)
def test_refusals_give_a_remedy(action, remedy):
    with pytest.raises((tf.errors.UnimplementedError, AttributeError), match=remedy):
        action()


def read_table(tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    batches = tf.data.experimental.make_csv_dataset(
        tmp_path / "table.csv", 9, label_name="y", num_epochs=1, shuffle=False
    )
    return next(batches.as_numpy_iterator())


def test_a_table_may_have_blank_lines(tmp_path):
    features, labels = read_table(tmp_path, "x,y\n1,0\n\n2,1\n  \n\n")
    assert (features["x"].tolist(), labels.tolist()) == ([1, 2], [0, 1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x;y\n1;0\n", "field_delim=';'"),
        ("x, y\n1, 0\n", "Spaces are part of a name"),
        ("Report,,\nx,z,y\n", "no title above it"),
        ("x,y\n1,0\n1,2,3\n", "table.csv, row 3"),
    ],
)
def test_a_table_that_cannot_be_read_gives_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(tmp_path, text)


def test_numbers_that_are_read_as_strings_get_a_warning(tmp_path, caplog):
    features, _ = read_table(tmp_path, "x,y\n1,0\n2,0\nn/a,1\n")
    assert features["x"].tolist() == [b"1", b"2", b"n/a"]
    assert "'x' is read as strings, because of 'n/a'" in caplog.text
