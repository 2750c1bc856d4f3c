"""tf.contrib.feature_column, where the sequence columns began."""

from typing import Any

from reckon._columns.dense_features import SequenceFeatures
from reckon._framework import graph
from reckon._framework.namespace import namespace
from reckon.feature_column import (
    sequence_categorical_column_with_hash_bucket,
    sequence_categorical_column_with_identity,
    sequence_categorical_column_with_vocabulary_file,
    sequence_categorical_column_with_vocabulary_list,
    sequence_numeric_column,
)

__all__ = [
    "sequence_categorical_column_with_hash_bucket",
    "sequence_categorical_column_with_identity",
    "sequence_categorical_column_with_vocabulary_file",
    "sequence_categorical_column_with_vocabulary_list",
    "sequence_input_layer",
    "sequence_numeric_column",
]


def sequence_input_layer(
    features: Any, feature_columns: Any, weight_collections: Any = None, trainable: bool = True
) -> Any:
    layer = SequenceFeatures(feature_columns, trainable, "sequence_input_layer")
    steps_and_lengths = layer(features)
    keys = set(weight_collections or ()) - {graph.GraphKeys.GLOBAL_VARIABLES, graph.GraphKeys.TRAINABLE_VARIABLES}
    for variable in layer.weights:
        graph.get_default_graph().add_to_collections(keys, variable)
    return steps_and_lengths


namespace(__name__)
