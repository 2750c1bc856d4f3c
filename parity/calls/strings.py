"""tf.strings and tf.lookup."""

from pathlib import Path

import tensorflow as tf

from calls.harness import in_graph, raises, v1

LINES = ["a, b,,c ", "", " x \t y", "né,e"]
GRID = [["a", "", "c"], ["", "e", "ff"]]


def open_ended(value):
    """With a first size that is known only when the graph runs."""
    tensor = tf.constant(value)
    return tensor if tf.executing_eagerly() else v1.placeholder_with_default(tensor, [None, *tensor.shape[1:]])


def elementwise():
    x, s = open_ended(LINES), tf.strings
    return [
        *(function(x) for function in (s.lower, s.upper, s.strip, s.length, v1.string_strip)),
        s.lower("ÉA", "utf-8"),
        s.length(x, "UTF8_CHAR"),
        v1.strings.length(x, None, "UTF8_CHAR"),
        s.regex_replace(x, r"(\w),", r"<\1>"),
        v1.regex_replace(x, ",", tf.constant(";"), replace_global=False),
        s.regex_full_match(x, ".*,.*"),
        s.to_number(["1.5", " 2"]),
        v1.string_to_number(string_tensor=["7"], out_type=tf.int64),
        tf.as_string([1.5, 2], precision=2),
        s.as_string([3], width=3, fill="0"),
        s.to_hash_bucket([*LINES, "exactly8", "a longer piece of text"], 1000),
        v1.string_to_hash_bucket(x, 10),
        v1.string_to_hash_bucket_fast(x, 1000),
        s.to_hash_bucket_fast(x, 7),
        s.join([x, "!", x], "-"),
        v1.string_join(["a", "b"]),
    ]


def case_elementwise():
    return elementwise(), in_graph(elementwise)()


def case_substr():
    words = tf.constant(["hello", "añb"])
    return [
        tf.strings.substr(words, 1, 2),
        tf.strings.substr(words, -2, 5, "UTF8_CHAR"),
        v1.substr(words, [0, 1], [2, 1]),
        tf.strings.substr("thirteen", [1, 5], [3, 2]),
        tf.strings.substr(words, [0, 0], tf.strings.length(words) - 1),
        raises(tf.errors.InvalidArgumentError, lambda: tf.strings.substr(words, [9, 0], [1, 1])),
    ]


def splitting():
    x = open_ended(LINES)
    return [
        tf.strings.split(x),
        tf.strings.split(x, ",", 1),
        tf.strings.split("a b"),
        tf.strings.split(tf.strings.split(x, ",")),
        tf.strings.split([["a b", "c"], ["", "d e f"]]),
        tf.strings.bytes_split(x),
        tf.strings.unicode_split(x, "UTF-8"),
        tf.strings.unicode_decode(["aé東𐐀", ""], "UTF-8"),
        v1.string_split(x),
        v1.string_split(x, delimiter=", ", skip_empty=False),
        v1.string_split(x, "", result_type="RaggedTensor"),
        v1.strings.split(x, ","),
        v1.strings.split("a b"),
        v1.sparse_tensor_to_dense(v1.string_split(x), default_value="<pad>"),
    ]


def case_splitting():
    return splitting(), in_graph(splitting)()


def joining():
    grid, words = open_ended(GRID), tf.strings.split(open_ended(LINES))
    return [
        *(tf.strings.reduce_join(grid, axis, separator="-") for axis in (None, 0, -1, [0, 1], [1, 0], [])),
        tf.strings.reduce_join(grid, 1, keepdims=True),
        v1.reduce_join(grid, reduction_indices=0, keep_dims=True),
        tf.strings.reduce_join(words, 1, separator="+"),
        tf.strings.join([words, words], "/"),
        tf.strings.unsorted_segment_join([["a", "b"], ["c", "d"], ["e", "f"]], [2, 0, 2], 3, ":"),
        tf.strings.ngrams(words, 2),
        tf.strings.ngrams(words, [1, 3], "_", pad_values=("<", ">")),
        tf.strings.ngrams(words, 3, preserve_short_sequences=True),
        tf.strings.ngrams(["a", "b", "c"], 3, pad_values="#", padding_width=1),
        tf.strings.ngrams([["a", "b", "c"]], 2),
    ]


def case_joining():
    return joining(), in_graph(joining)()


def case_format():
    return [
        tf.strings.format("{} of {}: {} {}", (1, 2.5, "x", True)),
        tf.strings.format("%: %", [tf.range(10), tf.constant(["a", "b"])], "%"),
        tf.strings.format("{}", tf.reshape(tf.range(60.0), [2, 6, 5]) / 3, summarize=2),
        tf.strings.format("{}", tf.range(10), summarize=-1),
    ]


def tables():
    Path("words.txt").write_text("tea\t5\njam\t7\n")
    lookup, index = tf.lookup, tf.lookup.TextFileIndex
    make = v1.lookup.StaticHashTable
    pairs = lookup.KeyValueTensorInitializer(["tea", "jam"], [1, 0], value_dtype=tf.int64)
    table, words = make(pairs, -1), tf.constant(["jam", "rum"])
    buckets = v1.lookup.StaticVocabularyTable(
        lookup.TextFileInitializer("words.txt", tf.string, 0, tf.int64, index.LINE_NUMBER), 3
    )
    backward = make(lookup.TextFileInitializer("words.txt", tf.int64, 1, tf.string, index.WHOLE_LINE), "?")
    numbers = make(lookup.KeyValueTensorInitializer(tf.range(3), tf.constant([0.5, 1.5, 2.5])), 0)
    return [
        table.lookup(words),
        table[words],
        table.size(),
        table.key_dtype,
        table.lookup(v1.string_split(["jam tea", "rum"])),
        table.lookup(tf.strings.split(["jam tea", ""])),
        buckets.lookup(words),
        buckets.size(),
        backward.lookup(tf.constant([7, 1], tf.int64)),
        numbers.lookup(tf.constant([2, 9])),
    ]


def case_tables():
    return tables(), in_graph(tables)()
