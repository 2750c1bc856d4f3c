"""tf.feature_column, and the layers that read columns."""

import copy
import pickle
from pathlib import Path

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1

fc = tf.feature_column


def counting(shape, dtype=None, partition_info=None):
    return tf.reshape(tf.range(float(np.prod(shape))), shape)


def features():
    return {
        "age": tf.constant([10, 30, 70]),
        "size": np.array([[1.0, 2], [3, 4], [5, 6]]),
        "job": [["a"], [""], ["z"]],
        "id": tf.constant([[0, 2], [-1, -1], [1, 1]]),
        "tags": tf.SparseTensor([[0, 0], [0, 1], [2, 0]], ["a", "b", "b"], [3, 2]),
        "worth": tf.SparseTensor([[0, 0], [0, 1], [2, 0]], [1.0, 2.0, 3.0], [3, 2]),
    }


def categorical():
    Path("tags.txt").write_text("a\nb\n")
    ages = fc.bucketized_column(fc.numeric_column("age"), [20, 50])
    tags = fc.categorical_column_with_vocabulary_file("tags", "tags.txt", num_oov_buckets=1)
    return [
        ages,
        tags,
        fc.categorical_column_with_vocabulary_list("job", np.array(["a", "b"]), default_value=1),
        fc.categorical_column_with_identity("id", 3),
        fc.crossed_column([ages, "job"], 5),
        fc.weighted_categorical_column(tags, "worth"),
    ]


def dense():
    size = fc.numeric_column("size", 2, default_value=0.5, normalizer_fn=lambda x: x / 2)
    hashed = fc.categorical_column_with_hash_bucket("job", 4)
    embedded = [fc.embedding_column(column, 2, "sqrtn", counting) for column in (hashed, categorical()[-1])]
    return [size, categorical()[0], *embedded, *map(fc.indicator_column, categorical()[1:])]


def names(variables):
    return sorted(variable.name for variable in variables)


def case_attributes():
    spec = fc.make_parse_example_spec(dense())
    column = dense()[2]
    plain = fc.indicator_column(categorical()[4])
    return (
        [(each.name, each.num_buckets) for each in categorical()],
        [(each.name, each.variable_shape, list(each.parse_example_spec)) for each in dense()],
        {key: (type(value).__name__, value.dtype, getattr(value, "shape", None)) for key, value in spec.items()},
        (column.dimension, column.combiner, column.categorical_column.key, column.categorical_column.hash_bucket_size),
        (
            categorical()[0].boundaries,
            categorical()[1].vocabulary_size,
            dense()[0].default_value,
            repr(fc.numeric_column("x")),
        ),
        (
            pickle.loads(pickle.dumps(plain)) == plain,
            copy.deepcopy(plain) == plain,
            len({*categorical(), *categorical()}),
        ),
    )


def case_refusals():
    return [
        raises(ValueError, lambda: fc.bucketized_column(fc.numeric_column("x"), [2, 1])),
        raises(ValueError, lambda: fc.categorical_column_with_vocabulary_list("x", [])),
        raises(ValueError, lambda: fc.categorical_column_with_vocabulary_list("x", [0.5])),
        raises(ValueError, lambda: fc.categorical_column_with_vocabulary_file("x", "none.txt")),
        raises(ValueError, lambda: tf.keras.layers.DenseFeatures(categorical()[1:2])),
        raises(ValueError, lambda: fc.make_parse_example_spec([fc.numeric_column("x"), fc.numeric_column("x", 2)])),
    ]


@in_graph
def case_input_layer():
    columns, used, parts = dense(), {}, {}
    first = v1.feature_column.input_layer(features(), columns, cols_to_vars=used, cols_to_output_tensors=parts)
    second = v1.feature_column.input_layer(features(), columns[2:3], ["mine"], trainable=False)
    for reuse in (False, True):
        with v1.variable_scope("tower", reuse=reuse):
            v1.feature_column.input_layer(features(), columns[2])
    lists = v1.global_variables(), v1.trainable_variables(), v1.get_collection("mine"), used[columns[2]]
    return first, second, parts[columns[0]], [names(each) for each in lists]


@in_graph
def case_linear_model():
    used = {}
    sums = v1.feature_column.linear_model(features(), [*categorical(), dense()[0]], 2, cols_to_vars=used)
    return sums, names(v1.trainable_variables()), names(used["bias"]), used[categorical()[3]][0].shape


@in_graph
def case_shared_embeddings():
    sources = [fc.categorical_column_with_hash_bucket(key, 4) for key in ("tags", "job")]
    old = v1.feature_column.shared_embedding_columns(sources, 2, initializer=counting)
    new = fc.shared_embeddings(sources, 3, initializer=counting, shared_embedding_collection_name="both")
    results = v1.feature_column.input_layer(features(), old), tf.keras.layers.DenseFeatures(new, name="d")(features())
    return results, names(v1.global_variables()), [column.name for column in old + new]


def case_dense_features_eagerly():
    layer, given = tf.keras.layers.DenseFeatures(dense(), name="inputs"), features()
    given["job"] = tf.constant(given["job"])
    layer(given)
    layer.weights[0].assign_add(tf.ones_like(layer.weights[0]))
    with tf.GradientTape() as tape:
        outputs = layer(given)
    gradients = [tf.convert_to_tensor(each) for each in tape.gradient(outputs, layer.trainable_weights)]
    return outputs, names(layer.weights), gradients


@in_graph
def case_dense_features_in_a_graph():
    with v1.variable_scope("model"):
        layer = tf.keras.layers.DenseFeatures(dense())
        return layer(features()), layer(features()), names(v1.trainable_variables())


def case_sequences():
    words = fc.sequence_categorical_column_with_vocabulary_list("tags", ["a", "b"])
    ids = fc.sequence_categorical_column_with_identity("id", 3)
    hashed = fc.sequence_categorical_column_with_hash_bucket("tags", 3)
    columns = [
        fc.embedding_column(words, 2, initializer=counting),
        fc.indicator_column(ids),
        fc.indicator_column(hashed),
    ]
    layer = tf.keras.experimental.SequenceFeatures(
        [*columns, fc.sequence_numeric_column("worth", default_value=9.0)], name="s"
    )
    steps = {"tags": features()["tags"], "worth": features()["worth"], "id": tf.constant([[0, 2], [-1, -1], [1, -1]])}
    return layer(steps), names(layer.weights)
