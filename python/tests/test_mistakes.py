"""Misspelt names, copies, and the forms that a path takes."""

import copy
import os
import pickle

import numpy as np
import pandas as pd
import pytest

import reckon as tf
import reckon.compat.v1 as v1


@pytest.mark.parametrize(
    ("mistake", "nearest"),
    [
        (lambda: tf.keras.layers.Dense(2, activaton="relu"), "activation"),
        (lambda: tf.keras.layers.LSTM(2, return_sequence=True), "return_sequences"),
        (lambda: v1.layers.dense([[1.0]], 2, use_bais=False), "use_bias"),
        (lambda: tf.keras.optimizers.SGD(momentun=0.9), "momentum"),
        (lambda: tf.function(jit_compil=True), "jit_compile"),
    ],
)
def test_a_misspelt_keyword_gives_the_nearest(mistake, nearest):
    with pytest.raises(TypeError, match=f"has no argument .*The nearest: {nearest}"):
        mistake()


def test_a_missing_method_gives_the_nearest(tmp_path):
    with pytest.raises(AttributeError, match=r"fit is not supported\. Use train"):
        tf.estimator.BaselineRegressor(tmp_path).fit()
    with pytest.raises(AttributeError, match="The nearest: assign_add"):
        tf.Variable([1]).assign_ad(1)


def test_an_error_inside_a_property_is_not_taken_for_a_missing_name():
    class Forgetful(tf.estimator.Estimator):
        def __init__(self):
            pass

    with pytest.raises(AttributeError, match="has no attribute '_model_dir'"):
        print(Forgetful().model_dir)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_a_variable_is_another_variable(clone):
    original = tf.Variable([1], trainable=False, name="count", dtype=tf.int64)
    other = clone(original)
    other.assign_add([1])
    assert (other.name, other.dtype, other.trainable) == ("count:0", tf.int64, False)
    assert (original.numpy(), other.numpy()) == (1, 2)
    with tf.Graph().as_default(), pytest.raises(TypeError, match="belongs to a graph"):
        clone(tf.Variable(1))


@pytest.mark.parametrize("is_functional", [False, True])
def test_a_deep_copy_of_a_model_has_its_own_weights_and_penalties(is_functional):
    dense = tf.keras.layers.Dense(1, kernel_initializer="ones", kernel_regularizer=tf.keras.regularizers.L1(1))
    inputs = tf.keras.Input([1])
    model = tf.keras.Model(inputs, dense(inputs)) if is_functional else tf.keras.Sequential([inputs, dense])
    other = copy.deepcopy(model)
    other.weights[0].assign([[3.0]])
    x = np.ones([1, 1], np.float32)
    assert [(float(each(x)), float(sum(each.losses))) for each in (model, other)] == [(1, 1), (3, 3)]


def test_a_config_with_a_strategy_and_a_head_can_be_copied():
    config = copy.deepcopy(tf.estimator.RunConfig(train_distribute=tf.distribute.MirroredStrategy(["cpu:0", "cpu:1"])))
    assert config.train_distribute.num_replicas_in_sync == 2
    assert copy.deepcopy(tf.estimator.MultiClassHead(3)).logits_dimension == 3


def test_paths_may_be_bytes_or_mixed(tmp_path):
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=[1])])
    model.save_weights(os.fsencode(tmp_path / "weights"))
    assert (tmp_path / "weights.index").exists()
    model.load_weights(os.fsencode(tmp_path / "weights"))
    assert tf.constant(["a", tmp_path]).numpy().tolist() == [b"a", os.fsencode(tmp_path)]


def test_a_series_times_a_tensor_is_a_tensor():
    assert (pd.Series([1.0, 2.0]) * tf.constant([3.0, 4.0])).numpy().tolist() == [3, 8]


def test_a_graphs_seed_can_be_set_as_an_attribute():
    def draw(seed):
        graph = tf.Graph()
        graph.seed = seed
        with graph.as_default():
            assert graph.seed == seed
            return v1.Session().run(tf.random.normal([]))

    assert draw(3) == draw(3) != draw(4)
