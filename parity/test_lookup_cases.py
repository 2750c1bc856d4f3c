"""Look-up tables. The twins of cases/lookup.cc."""

from pathlib import Path

import numpy as np
import tensorflow as tf

from twins import family

table, pairs = tf.lookup.StaticHashTable, tf.lookup.KeyValueTensorInitializer
LINE, NUMBER = tf.lookup.TextFileIndex.WHOLE_LINE, tf.lookup.TextFileIndex.LINE_NUMBER


def text_file(text, *arguments, **keywords):
    path = Path("table.txt").resolve()
    path.write_bytes(text.encode())
    return tf.lookup.TextFileInitializer(str(path), *arguments, **keywords)


def with_size(lookup_table, keys):
    return lookup_table.lookup(keys), lookup_table.size()


TWINS = {
    "strings_to_floats": lambda x: table(pairs(["tea", "", "jam", "tea"], [1.5, 2, 3, 1.5]), -1).lookup(x),
    "integers_to_strings": lambda x: with_size(table(pairs(np.int64([-2, 7]), ["a", "b"]), "?"), x),
    "ragged": lambda x: table(pairs(["jam", "tea"], [5, 6]), 0).lookup(tf.strings.split(x)),
    "file_of_lines": lambda x: with_size(
        table(text_file("jam\ntea\ngreen tea", tf.string, LINE, tf.int64, NUMBER), -1), x
    ),
    "file_cut_and_offset": lambda x: table(
        text_file("jam\r\ntea\r\ngreen tea\r\n", tf.string, LINE, tf.int64, NUMBER, 2, value_index_offset=10), -1
    ).lookup(x),
    "file_of_columns": lambda x: table(
        text_file("1.5,jam\n-2,tea\n", tf.string, 1, tf.float32, 0, delimiter=","), 0
    ).lookup(x),
    "file_inverted": lambda x: table(text_file("a\tb\nc\n", tf.int64, NUMBER, tf.string, LINE), "?").lookup(x),
    "vocabulary": lambda x: with_size(tf.lookup.StaticVocabularyTable(pairs(["jam", "tea"], np.int64([1, 0])), 50), x),
    "vocabulary_of_integers": lambda x: tf.lookup.StaticVocabularyTable(
        pairs(np.int64([100]), np.int64([0])), 50
    ).lookup(x),
}

TestLookup = family("lookup", TWINS)
