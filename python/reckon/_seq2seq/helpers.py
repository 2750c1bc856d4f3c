"""Helpers choose a decoder's symbol at each step, and its next input."""

from collections.abc import Callable
from typing import Any

import reckon as tf
from reckon._framework import nest
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, TensorLike


def as_lookup(embedding: Any) -> Any:
    return embedding if callable(embedding) else lambda ids: tf.nn.embedding_lookup(embedding, ids)


def draw(logits: Tensor, seed: int | None) -> Any:
    return tf.random.categorical(logits, 1, tf.int32, seed)[:, 0]


class Helper:
    """`initialize` gives (finished, inputs), `sample` ids, and `next_inputs` (finished, inputs, state)."""

    batch_size: Any
    sample_ids_shape = TensorShape([])
    sample_ids_dtype = tf.int32

    def initialize(self, name: str | None = None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method `initialize`.")

    def sample(self, time: Tensor, outputs: Any, state: Any, name: str | None = None) -> Any:
        return tf.argmax(outputs, -1, tf.int32)

    def next_inputs(self, time: Tensor, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method `next_inputs`.")


class CustomHelper(Helper):
    def __init__(
        self,
        initialize_fn: Callable[[], Any],
        sample_fn: Callable[..., Any],
        next_inputs_fn: Callable[..., Any],
        sample_ids_shape: Any = None,
        sample_ids_dtype: Any = None,
    ) -> None:
        self._initialize, self._sample, self._next_inputs = initialize_fn, sample_fn, next_inputs_fn
        self.sample_ids_shape, self.sample_ids_dtype = TensorShape(sample_ids_shape or []), sample_ids_dtype or tf.int32

    def initialize(self, name: str | None = None) -> Any:
        finished, inputs = self._initialize()
        self.batch_size = tf.size(finished)
        return finished, inputs

    def sample(self, time: Tensor, outputs: Any, state: Any, name: str | None = None) -> Any:
        return self._sample(time=time, outputs=outputs, state=state)

    def next_inputs(self, time: Tensor, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        return self._next_inputs(time=time, outputs=outputs, state=state, sample_ids=sample_ids)


class TrainingHelper(Helper):
    """Feeds the true sequence."""

    def __init__(
        self, inputs: Any, sequence_length: TensorLike, time_major: bool = False, name: str | None = None
    ) -> None:
        self.inputs, self._axis = nest.map_structure(tf.convert_to_tensor, inputs), 0 if time_major else 1
        self.sequence_length = tf.cast(sequence_length, tf.int32)
        self.batch_size = tf.size(self.sequence_length)

    def _at(self, time: TensorLike) -> tuple[Tensor, Any]:
        finished = self.sequence_length <= time
        place = tf.where(tf.reduce_all(finished), 0, time)
        return finished, nest.map_structure(lambda x: tf.gather(x, place, axis=self._axis), self.inputs)

    def initialize(self, name: str | None = None) -> Any:
        return self._at(0)

    def next_inputs(self, time: Tensor, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        return *self._at(time + 1), state


class ScheduledEmbeddingTrainingHelper(TrainingHelper):
    """Now and then feeds a symbol drawn from the outputs. The id of any other step is -1."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: TensorLike,
        embedding: Any,
        sampling_probability: TensorLike,
        time_major: bool = False,
        seed: int | None = None,
        scheduling_seed: int | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(inputs, sequence_length, time_major)
        self._embed, self._probability = as_lookup(embedding), sampling_probability
        self._seed, self._scheduling_seed = seed, scheduling_seed

    def sample(self, time: Tensor, outputs: Any, state: Any, name: str | None = None) -> Any:
        draws = tf.random.uniform([self.batch_size], seed=self._scheduling_seed) < self._probability
        return tf.where(draws, draw(outputs, self._seed), -1)

    def next_inputs(self, time: Tensor, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        finished, true = self._at(time + 1)
        return finished, tf.where(sample_ids[:, None] < 0, true, self._embed(tf.maximum(sample_ids, 0))), state


class GreedyEmbeddingHelper(Helper):
    """Feeds the likeliest symbol."""

    def __init__(self, embedding: Any, start_tokens: TensorLike, end_token: TensorLike) -> None:
        self._embed, self._end_token = as_lookup(embedding), tf.cast(end_token, tf.int32)
        self._start_inputs, self.batch_size = self._embed(tf.cast(start_tokens, tf.int32)), tf.size(start_tokens)

    def initialize(self, name: str | None = None) -> Any:
        return tf.fill([self.batch_size], False), self._start_inputs

    def next_inputs(self, time: Tensor, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        return tf.equal(sample_ids, self._end_token), self._embed(sample_ids), state


class SampleEmbeddingHelper(GreedyEmbeddingHelper):
    def __init__(
        self,
        embedding: Any,
        start_tokens: TensorLike,
        end_token: TensorLike,
        softmax_temperature: TensorLike = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(embedding, start_tokens, end_token)
        self._temperature, self._seed = softmax_temperature, seed

    def sample(self, time: Tensor, outputs: Any, state: Any, name: str | None = None) -> Any:
        return draw(outputs if self._temperature is None else outputs / self._temperature, self._seed)
