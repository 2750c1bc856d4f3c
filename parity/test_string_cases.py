"""Strings. The twins of cases/string.cc."""

import tensorflow as tf

from twins import family

TWINS = {
    "string_split": lambda x: tf.compat.v1.string_split(x, " ", result_type="RaggedTensor"),
    "string_split_set": lambda x: tf.compat.v1.string_split(x, ", ", result_type="RaggedTensor"),
    "string_split_keeping_empty": lambda x: tf.compat.v1.string_split(
        x, ",", skip_empty=False, result_type="RaggedTensor"
    ),
    "string_split_bytes": lambda x: tf.compat.v1.string_split(x, "", result_type="RaggedTensor"),
    "string_split_v2": lambda x: tf.strings.split(x, ", "),
    "string_split_v2_spaces": tf.strings.split,
    "string_split_v2_limited": lambda x: [
        tf.strings.split(x, ",", 1),
        tf.strings.split(x, maxsplit=1),
        tf.strings.split(x, maxsplit=0),
    ],
    "string_join": lambda x: tf.strings.join([x, "and", x], ", "),
    "string_length": lambda x: [tf.strings.length(x), tf.strings.length(x, "UTF8_CHAR")],
    "substr": lambda x: [tf.strings.substr(x, *part) for part in ((1, 2), (-3, 2), (3, 9), (1, -1))],
    "substr_characters": lambda x: [tf.strings.substr(x, *part, unit="UTF8_CHAR") for part in ((1, 2), (-2, 5))],
    "lower": tf.strings.lower,
    "lower_characters": lambda x: tf.strings.lower(x, encoding="utf-8"),
    "upper": tf.strings.upper,
    "strip": tf.strings.strip,
    "regex_replace": lambda x: tf.strings.regex_replace(x, r"(\w),\s*", r"<\1\0>"),
    "regex_replace_literal": lambda x: [
        tf.strings.regex_replace(x, ", ", ","),
        tf.strings.regex_replace(x, ",", ",,", False),
    ],
    "regex_replace_nothing": lambda x: [
        tf.strings.regex_replace(x, "", "-"),
        tf.strings.regex_replace(x, "b*", "-", False),
    ],
    "regex_full_match": lambda x: tf.strings.regex_full_match(x, "[a-z].{2}"),
    "string_to_number": tf.strings.to_number,
    "string_to_integer": lambda x: tf.strings.to_number(x, tf.int64),
    "as_string": lambda *tensors: [tf.strings.as_string(x) for x in tensors],
    "as_string_floats": lambda x: [tf.strings.as_string(x, 2, True), tf.strings.as_string(x, shortest=True, width=9)],
    "as_string_filled": lambda x: tf.strings.as_string(x, width=4, fill="0"),
    "join_rows": lambda x: tf.strings.regex_replace(x, ",", "-"),
    "substr_each": lambda x: [
        tf.strings.substr(x, tf.ones([2, 2], tf.int32), tf.strings.length(x) - 2),
        tf.strings.substr(x, [[-2, 1]] * 2, [[99, 1]] * 2, "UTF8_CHAR"),
    ],
    "cross_hashed": lambda x: tf.ragged.cross_hashed(
        [tf.compat.v1.string_split(x, at, result_type="RaggedTensor") for at in " ,"], 1000
    ),
    "base64": lambda x: [tf.io.encode_base64(x), tf.io.encode_base64(x, pad=True), x],
    "serialize_tensor": lambda x, y: [tf.io.serialize_tensor(x), tf.io.serialize_tensor(y), x],
    "string_to_hash_bucket": lambda x: tf.strings.to_hash_bucket(x, 1000),
    "string_to_hash_bucket_fast": lambda x: tf.strings.to_hash_bucket_fast(x, 1000),
}

TestString = family("string", TWINS)
