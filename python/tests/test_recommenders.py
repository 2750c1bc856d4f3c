"""DeepFM and DCN-v2."""

import numpy as np
import pytest

import reckon as tf

columns = tf.feature_column
COLUMNS = [
    columns.categorical_column_with_identity("user", 10),
    columns.embedding_column(columns.categorical_column_with_identity("item", 10), 4),
    columns.numeric_column("price"),
]
CONFIG = tf.estimator.RunConfig(tf_random_seed=1)


def pairs():
    """The label depends on the two ids together, and on neither alone."""
    user, item, price = np.random.default_rng(1).integers(0, [[10], [10], [10**6]], (3, 1000))
    features = {"user": user, "item": item, "price": price}
    return tf.data.Dataset.from_tensor_slices((features, (user + item) % 2)).batch(50).repeat(15)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("DeepFMClassifier", {}),
        ("DeepFMRegressor", {"embedding_dimension": 6}),
        ("DCNClassifier", {"structure": "stacked", "optimizer": tf.keras.optimizers.Adam(0.01)}),
        ("DCNRegressor", {"cross_layers": 1, "projection_dim": 4}),
    ],
)
def test_a_pair_of_ids_is_learned(tmp_path, kind, options):
    model = getattr(tf.estimator, kind)([16], COLUMNS, tmp_path, config=CONFIG, **options)
    assert model.train(pairs).evaluate(pairs, steps=20)["average_loss"] < 0.05
    table = model.get_variable_value("dnn/input_from_feature_columns/input_layer/user_embedding/embedding_weights")
    assert table.shape == (10, options.get("embedding_dimension", 4))


def test_mistakes_are_named(tmp_path):
    with pytest.raises(ValueError, match='"parallel" or "stacked"'):
        tf.estimator.DCNClassifier([4], COLUMNS, tmp_path, structure="deep")
    with pytest.raises(ValueError, match="cross_layers is 0"):
        tf.estimator.DCNClassifier([4], COLUMNS, tmp_path, cross_layers=0).train(pairs)
    for option in ("embedding_dimension", "cross_layers", "projection_dim"):
        with pytest.raises(TypeError, match=f"An integer is needed as {option}"):
            tf.estimator.DCNClassifier([4], COLUMNS, tmp_path, **{option: 2.5})
