"""tf.contrib.lookup."""

from reckon._framework.namespace import namespace
from reckon._lookup import (
    HashTable,
    KeyValueTensorInitializer,
    TextFileIndex,
    TextFileInitializer,
    index_table_from_file,
    index_table_from_tensor,
    index_to_string_table_from_file,
    index_to_string_table_from_tensor,
)
from reckon._lookup import index_table_from_file as string_to_index_table_from_file
from reckon._lookup import index_table_from_tensor as string_to_index_table_from_tensor

__all__ = [
    "HashTable",
    "KeyValueTensorInitializer",
    "TextFileIndex",
    "TextFileInitializer",
    "index_table_from_file",
    "index_table_from_tensor",
    "index_to_string_table_from_file",
    "index_to_string_table_from_tensor",
    "string_to_index_table_from_file",
    "string_to_index_table_from_tensor",
]

namespace(__name__)
