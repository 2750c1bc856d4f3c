"""What TensorFlow 2 cannot run of feature columns."""

import numpy as np
import pytest

import reckon as tf
from reckon._columns import contrib

v1 = tf.compat.v1
fc = tf.feature_column


def test_contribs_columns():
    colour = contrib.sparse_column_with_keys("colour", ["red", "blue"])
    town = contrib.sparse_column_with_hash_bucket("town", 10)
    rooms = contrib.sparse_column_with_integerized_feature("rooms", 3)
    size = contrib.real_valued_column("", dimension=2)
    wide = [contrib.crossed_column([colour, town], 7), contrib.bucketized_column(size, [1.5])]
    ones = contrib.embedding_column(town, 1, initializer=tf.ones)
    deep = [size, contrib.one_hot_column(colour), contrib.one_hot_column(rooms), ones]
    features = {"": [[1.0, 2.0]], "colour": ["blue"], "town": ["Ely"], "rooms": [2]}
    with tf.Graph().as_default(), v1.Session() as session:
        inputs = contrib.input_from_feature_columns(features, deep)
        sums, weights, bias = contrib.weighted_sum_from_feature_columns(features, wide, 3)
        session.run(v1.global_variables_initializer())
        assert session.run(inputs).tolist() == [[1, 2, 0, 1, 0, 0, 1, 1]]
        assert session.run(sums).shape == (1, 3)
        assert (weights[wide[0]][0].shape, bias.shape) == ([7, 3], [3])
        assert v1.global_variables()[0].name == "input_from_feature_columns/town_embedding/embedding_weights:0"
    assert contrib.infer_real_valued_columns(np.zeros((5, 2), np.float32)) == [size]
    assert list(contrib.create_feature_spec_for_parsing(wide[:1])) == ["colour", "town"]


def test_a_scopes_regularizer_applies_to_a_linear_model():
    with tf.Graph().as_default(), v1.variable_scope("wide", regularizer=tf.reduce_sum):
        v1.feature_column.linear_model({"x": [[1.0]]}, [fc.numeric_column("x")])
        assert len(v1.get_collection(v1.GraphKeys.REGULARIZATION_LOSSES)) == 2


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="nan"):
        fc.categorical_column_with_vocabulary_list("deck", ["A", np.nan])
    with pytest.raises(ValueError, match="age"):
        v1.feature_column.input_layer({"age": [1]}, [fc.numeric_column("aeg")])
    with pytest.raises(ValueError, match="SequenceFeatures"):
        v1.feature_column.input_layer({}, [fc.sequence_numeric_column("steps")])
