"""TF 1's names for what is now in tf.io, tf.strings, tf.sparse and tf.image."""

from reckon._image.augmentation import random_crop
from reckon._io.feature_specs import FixedLenFeature, FixedLenSequenceFeature, SparseFeature, VarLenFeature
from reckon._io.parsing import (
    decode_base64,
    encode_base64,
    matching_files,
    parse_single_sequence_example,
    parse_tensor,
    read_file,
    serialize_tensor,
    write_file,
)
from reckon._io.parsing_v1 import decode_csv, decode_raw, parse_example, parse_single_example
from reckon.compat.v1.sparse import add as sparse_add
from reckon.compat.v1.sparse import concat as sparse_concat
from reckon.compat.v1.sparse import merge as sparse_merge
from reckon.compat.v1.sparse import reduce_max as sparse_reduce_max
from reckon.compat.v1.sparse import reduce_max_sparse as sparse_reduce_max_sparse
from reckon.compat.v1.sparse import reduce_sum as sparse_reduce_sum
from reckon.compat.v1.sparse import reduce_sum_sparse as sparse_reduce_sum_sparse
from reckon.compat.v1.sparse import segment_mean as sparse_segment_mean
from reckon.compat.v1.sparse import segment_sqrt_n as sparse_segment_sqrt_n
from reckon.compat.v1.sparse import segment_sum as sparse_segment_sum
from reckon.compat.v1.sparse import sparse_to_dense
from reckon.compat.v1.sparse import split as sparse_split
from reckon.compat.v1.strings import reduce_join, string_split, substr
from reckon.compat.v1.strings import to_hash_bucket as string_to_hash_bucket
from reckon.compat.v1.strings import to_number as string_to_number
from reckon.sparse import fill_empty_rows as sparse_fill_empty_rows
from reckon.sparse import maximum as sparse_maximum
from reckon.sparse import minimum as sparse_minimum
from reckon.sparse import reorder as sparse_reorder
from reckon.sparse import reset_shape as sparse_reset_shape
from reckon.sparse import reshape as sparse_reshape
from reckon.sparse import retain as sparse_retain
from reckon.sparse import slice as sparse_slice
from reckon.sparse import softmax as sparse_softmax
from reckon.sparse import sparse_dense_matmul as sparse_tensor_dense_matmul
from reckon.sparse import to_dense as sparse_tensor_to_dense
from reckon.sparse import to_indicator as sparse_to_indicator
from reckon.sparse import transpose as sparse_transpose
from reckon.strings import join as string_join
from reckon.strings import regex_replace
from reckon.strings import strip as string_strip
from reckon.strings import to_hash_bucket_fast as string_to_hash_bucket_fast

__all__ = [
    "FixedLenFeature",
    "FixedLenSequenceFeature",
    "SparseFeature",
    "VarLenFeature",
    "decode_base64",
    "decode_csv",
    "decode_raw",
    "encode_base64",
    "matching_files",
    "parse_example",
    "parse_single_example",
    "parse_single_sequence_example",
    "parse_tensor",
    "random_crop",
    "read_file",
    "reduce_join",
    "regex_replace",
    "serialize_tensor",
    "sparse_add",
    "sparse_concat",
    "sparse_fill_empty_rows",
    "sparse_maximum",
    "sparse_merge",
    "sparse_minimum",
    "sparse_reduce_max",
    "sparse_reduce_max_sparse",
    "sparse_reduce_sum",
    "sparse_reduce_sum_sparse",
    "sparse_reorder",
    "sparse_reset_shape",
    "sparse_reshape",
    "sparse_retain",
    "sparse_segment_mean",
    "sparse_segment_sqrt_n",
    "sparse_segment_sum",
    "sparse_slice",
    "sparse_softmax",
    "sparse_split",
    "sparse_tensor_dense_matmul",
    "sparse_tensor_to_dense",
    "sparse_to_dense",
    "sparse_to_indicator",
    "sparse_transpose",
    "string_join",
    "string_split",
    "string_strip",
    "string_to_hash_bucket",
    "string_to_hash_bucket_fast",
    "string_to_number",
    "substr",
    "write_file",
]
