"""tf.contrib.learn.preprocessing."""

from reckon._estimator.learn.data import ByteProcessor, CategoricalVocabulary, VocabularyProcessor, tokenizer
from reckon._framework.namespace import namespace

__all__ = ["ByteProcessor", "CategoricalVocabulary", "VocabularyProcessor", "tokenizer"]

namespace(__name__)
