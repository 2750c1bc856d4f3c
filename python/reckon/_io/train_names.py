"""The messages of tf.train."""

from reckon._io.example import Example, FeatureList, FeatureLists, Features, SequenceExample
from reckon._io.feature import BytesList, Feature, FloatList, Int64List
from reckon._io.parsing import matching_files as match_filenames_once

__all__ = [
    "BytesList",
    "Example",
    "Feature",
    "FeatureList",
    "FeatureLists",
    "Features",
    "FloatList",
    "Int64List",
    "SequenceExample",
    "match_filenames_once",
]
