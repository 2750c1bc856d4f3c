"""TF 1's tf.feature_column."""

from reckon._columns import functions
from reckon._columns.first_layers import input_layer as input_layer
from reckon._columns.first_layers import linear_model as linear_model
from reckon._columns.functions import shared_embedding_columns as shared_embedding_columns
from reckon._framework.namespace import namespace
from reckon.feature_column import *

categorical_column_with_vocabulary_file = functions.categorical_column_with_vocabulary_file_v1  # type: ignore[assignment]

namespace(__name__)
