"""tf.keras.preprocessing.text: words to ids, in Python."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reckon._framework.namespace import namespace
from reckon._framework.nearest import explain_missing_member

__all__ = ["Tokenizer", "text_to_word_sequence"]

_PUNCTUATION = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n'


def text_to_word_sequence(
    input_text: str, filters: str = _PUNCTUATION, lower: bool = True, split: str = " "
) -> list[str]:
    text = input_text.lower() if lower else input_text
    return [word for word in text.translate(dict.fromkeys(map(ord, filters), split)).split(split) if word]


class Tokenizer:
    """Numbers words from 1, the most frequent first. Only ids below `num_words` are given out."""

    def __init__(
        self,
        num_words: int | None = None,
        filters: str = _PUNCTUATION,
        lower: bool = True,
        split: str = " ",
        char_level: bool = False,
        oov_token: str | None = None,
        analyzer: Callable[[str], list[str]] | None = None,
    ) -> None:
        self.num_words, self.filters, self.lower, self.split = num_words, filters, lower, split
        self.char_level, self.oov_token, self.analyzer = char_level, oov_token, analyzer
        self.document_count = 0
        self.word_counts: Counter[str] = Counter()
        self.word_docs: Counter[str] = Counter()
        self.word_index: dict[str, int] = {}
        self.index_word: dict[int, str] = {}

    def _words(self, text: str | list[str]) -> list[str]:
        if isinstance(text, list):
            return [word.lower() for word in text] if self.lower else text
        if self.char_level:
            return list(text.lower() if self.lower else text)
        return (
            self.analyzer(text) if self.analyzer else text_to_word_sequence(text, self.filters, self.lower, self.split)
        )

    def fit_on_texts(self, texts: Iterable[Any]) -> None:
        for words in map(self._words, texts):
            self.document_count += 1
            self.word_counts.update(words)
            self.word_docs.update(set(words))
        ranked = [word for word, _ in self.word_counts.most_common()]
        self.word_index = {
            word: i for i, word in enumerate(ranked if self.oov_token is None else [self.oov_token, *ranked], 1)
        }
        self.index_word = {i: word for word, i in self.word_index.items()}

    def _usable(self, ids: Iterable[int | None]) -> list[int]:
        other = None if self.oov_token is None else self.word_index.get(self.oov_token)
        chosen = (i if i in self.index_word and i is not None and i < (self.num_words or i + 1) else other for i in ids)
        return [i for i in chosen if i is not None]

    def texts_to_sequences_generator(self, texts: Iterable[Any]) -> Iterator[list[int]]:
        return (self._usable(map(self.word_index.get, self._words(text))) for text in texts)

    def texts_to_sequences(self, texts: Iterable[Any]) -> list[list[int]]:
        return list(self.texts_to_sequences_generator(texts))

    def sequences_to_texts(self, sequences: Iterable[Iterable[int]]) -> list[str]:
        return [" ".join(self.index_word[i] for i in self._usable(ids)) for ids in sequences]

    def texts_to_matrix(self, texts: Iterable[Any], mode: str = "binary") -> NDArray[np.float64]:
        return self.sequences_to_matrix(self.texts_to_sequences(texts), mode)

    def sequences_to_matrix(self, sequences: Any, mode: str = "binary") -> NDArray[np.float64]:
        if mode not in ("binary", "count", "freq", "tfidf"):
            raise ValueError(f'The mode must be "binary", "count", "freq" or "tfidf", not {mode!r}.')
        if not self.num_words and not self.word_index:
            raise ValueError("The matrix needs a width. Give num_words, or call fit_on_texts first.")
        matrix = np.zeros((len(sequences), self.num_words or len(self.word_index) + 1))
        for row, ids in zip(matrix, sequences, strict=True):
            for i, count in Counter(i for i in ids if i < len(row)).items():
                if mode == "tfidf":
                    documents = self.word_docs[self.index_word.get(i, "")]
                    row[i] = (1 + np.log(count)) * np.log1p(self.document_count / (1 + documents))
                else:
                    row[i] = {"binary": 1, "count": count, "freq": count / len(ids)}[mode]
        return matrix

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


namespace(__name__)
