"""tf.contrib.learn.preprocessing."""

from reckon._estimator.learn.data import CategoricalVocabulary, VocabularyProcessor, tokenizer
from reckon._framework.namespace import namespace

__all__ = ["CategoricalVocabulary", "VocabularyProcessor", "tokenizer"]

namespace(__name__)
